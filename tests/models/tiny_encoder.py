"""Writes a sentence-transformers model that is small enough for tests, and knows only which words are synonyms."""

import json
import random
import struct
from collections.abc import Sequence
from pathlib import Path
from typing import Any

LENGTH = 64
INNER = 96
POSITIONS = 24
SPECIAL = ["[PAD]", "[UNK]", "[CLS]", "[SEP]"]
Matrix = list[list[float]]


def write_json(path: Path, content: Any) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))


def write_tensors(path: Path, tensors: dict[str, Matrix]) -> None:
    header = {}
    data = b""
    for name, rows in tensors.items():
        numbers = [number for row in rows for number in row]
        shape = [len(rows), len(rows[0])] if len(rows) > 1 else [len(numbers)]
        header[name] = {"dtype": "F32", "shape": shape, "data_offsets": [len(data), len(data) + 4 * len(numbers)]}
        data += struct.pack(f"<{len(numbers)}f", *numbers)
    head = json.dumps(header).encode()
    path.write_bytes(struct.pack("<Q", len(head)) + head + data)


def tokenizer(words: list[str]) -> dict[str, Any]:
    return {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 2], "sep": ["[SEP]", 3]},
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": {word: number for number, word in enumerate(words)},
        },
    }


def weights(synonyms: Sequence[Sequence[str]]) -> dict[str, Matrix]:
    chance = random.Random(1)

    def noise(rows: int, columns: int, spread: float) -> Matrix:
        return [[chance.gauss(0, spread) for _ in range(columns)] for _ in range(rows)]

    meanings = zip(synonyms, noise(len(synonyms), LENGTH, 1), strict=True)
    tokens = noise(1, LENGTH, 1) * len(SPECIAL) + [meaning for words, meaning in meanings for _ in words]
    tensors = {
        "embeddings.word_embeddings.weight": tokens,
        "embeddings.position_embeddings.weight": noise(POSITIONS, LENGTH, 0.05),
        "embeddings.token_type_embeddings.weight": noise(2, LENGTH, 0.05),
    }
    shapes = {f"attention.self.{part}": (LENGTH, LENGTH) for part in ("query", "key", "value")}
    shapes["attention.output.dense"] = (LENGTH, LENGTH)
    shapes |= {"intermediate.dense": (INNER, LENGTH), "output.dense": (LENGTH, INNER)}
    for name, (outputs, inputs) in shapes.items():
        tensors[f"encoder.layer.0.{name}.weight"] = noise(outputs, inputs, 0.05)
        tensors[f"encoder.layer.0.{name}.bias"] = noise(1, outputs, 0.05)
    for owner in ("embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output"):
        tensors[f"{owner}.LayerNorm.weight"] = [[1.0] * LENGTH]
        tensors[f"{owner}.LayerNorm.bias"] = noise(1, LENGTH, 0.05)
    return tensors


def write(folder: Path, synonyms: Sequence[Sequence[str]]) -> Path:
    """Each group of `synonyms` holds distinct words in lower case."""
    config = {
        "model_type": "bert",
        "hidden_size": LENGTH,
        "intermediate_size": INNER,
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
        "max_position_embeddings": POSITIONS,
    }
    modules = [{"type": f"sentence_transformers.models.{name}"} for name in ("Transformer", "Pooling")]
    write_json(folder / "config.json", config)
    write_json(folder / "modules.json", modules)
    write_json(folder / "1_Pooling" / "config.json", {"pooling_mode_mean_tokens": True})
    write_json(folder / "sentence_bert_config.json", {"max_seq_length": 16})
    write_json(folder / "tokenizer.json", tokenizer(SPECIAL + [word for words in synonyms for word in words]))
    write_tensors(folder / "model.safetensors", weights(synonyms))
    return folder
