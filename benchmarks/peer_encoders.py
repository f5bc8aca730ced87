"""Encodes the lines of a file: `peer_encoders.py onnx|plain MODEL TEXTS VECTORS`. It prints its seconds as JSON.

`onnx` is ONNX Runtime with int8 weights, on batches of texts of like length. `plain` is the forward pass in
32-bit floats with NumPy, as the reference. Loading the model is not timed; cutting the texts is.
"""

import json
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from scipy.special import erf, softmax
from tokenizers import Tokenizer, Truncation

THREADS = 2
# Of 256, 768 and 2,048, this was the fastest.
BATCH_TOKENS = 768
ONNX_COPIES = {"sentence-transformers/all-MiniLM-L6-v2": "Xenova/all-MiniLM-L6-v2"}
Tokens = list[list[int]]


def settings(model: str, name: str) -> Any:
    return json.loads(Path(hf_hub_download(model, name)).read_text())


def batches(texts: Tokens) -> Iterator[list[int]]:
    batch: list[int] = []
    for index in sorted(range(len(texts)), key=lambda index: len(texts[index])):
        batch.append(index)
        if len(batch) * len(texts[index]) >= BATCH_TOKENS:
            yield batch
            batch = []
    if batch:
        yield batch


def onnx(model: str) -> Callable[[Tokens], Any]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = THREADS
    session = onnxruntime.InferenceSession(hf_hub_download(ONNX_COPIES[model], "onnx/model_quantized.onnx"), options)

    def encode(texts: Tokens) -> Any:
        vectors: dict[int, Any] = {}
        for batch in batches(texts):
            ids = np.zeros((len(batch), len(texts[batch[-1]])), np.int64)
            mask = np.zeros_like(ids)
            for row, index in enumerate(batch):
                ids[row, : len(texts[index])] = texts[index]
                mask[row, : len(texts[index])] = 1
            inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
            sums = mask[:, None, :].astype(np.float32) @ session.run(None, inputs)[0]
            vectors.update(zip(batch, sums[:, 0], strict=True))
        return np.stack([vectors[index] for index in range(len(texts))])

    return encode


def plain(model: str) -> Callable[[Tokens], Any]:
    config = settings(model, "config.json")
    weights = load_file(hf_hub_download(model, "model.safetensors"))

    def linear(name: str, rows: Any) -> Any:
        return rows @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(name: str, rows: Any) -> Any:
        spread = np.sqrt(rows.var(1, keepdims=True) + config["layer_norm_eps"])
        standard = (rows - rows.mean(1, keepdims=True)) / spread
        return standard * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    def layer(name: str, states: Any) -> Any:
        def by_head(part: str) -> Any:
            rows = linear(f"{name}.attention.self.{part}", states)
            return rows.reshape(len(states), config["num_attention_heads"], -1).transpose(1, 0, 2)

        queries, keys, values = map(by_head, ("query", "key", "value"))
        attention = softmax(queries @ keys.transpose(0, 2, 1) / queries.shape[-1] ** 0.5, axis=-1)
        attended = (attention @ values).transpose(1, 0, 2).reshape(states.shape)
        states = norm(f"{name}.attention.output", states + linear(f"{name}.attention.output.dense", attended))
        inner = linear(f"{name}.intermediate.dense", states)
        return norm(f"{name}.output", states + linear(f"{name}.output.dense", inner * (1 + erf(inner / 2**0.5)) / 2))

    def encode_one(ids: list[int]) -> Any:
        states = weights["embeddings.word_embeddings.weight"][ids]
        states = states + weights["embeddings.position_embeddings.weight"][: len(ids)]
        states = norm("embeddings", states + weights["embeddings.token_type_embeddings.weight"][0])
        for index in range(config["num_hidden_layers"]):
            states = layer(f"encoder.layer.{index}", states)
        return states.mean(0)

    return lambda texts: np.stack([encode_one(ids) for ids in texts])


def main(way: str, model: str, texts: str, output: str) -> None:
    encode = {"onnx": onnx, "plain": plain}[way](model)
    tokenizer = Tokenizer.from_file(hf_hub_download(model, "tokenizer.json")).compile()
    truncation = Truncation(settings(model, "sentence_bert_config.json")["max_seq_length"])
    lines = Path(texts).read_text(encoding="utf-8").removesuffix("\n").split("\n")
    start = time.perf_counter()
    tokens = [list(encoding.ids) for encoding in tokenizer.encode_batch(lines, padding=None, truncation=truncation)]
    vectors = encode(tokens)
    seconds = time.perf_counter() - start
    vectors.astype(np.float32).tofile(output)
    print(json.dumps({"seconds": seconds, "tokens": sum(map(len, tokens))}))


if __name__ == "__main__":
    main(*sys.argv[1:])
