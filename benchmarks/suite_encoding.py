"""The encoder's speed beside ONNX Runtime, and its vectors beside those of 32-bit floats.

ENCODE names the program that `cargo build --release -p labelprune-encoders --example encode` makes, and
ENCODER_PYTHON a Python that has the peers. Without them, both are made.
"""

import os
import subprocess
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from harness import HERE, Bench, DataSet, Run, environment, run, table

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
PEERS = ("onnxruntime", "tokenizers", "safetensors", "huggingface_hub", "scipy")
# The texts that are timed: about as many tokens of titles as of abstracts.
TIMED = {"gutenberg-small": 10_000, "tib-small": 800}
COMPARED = 200


def own_program() -> Path:
    if given := os.environ.get("ENCODE"):
        return Path(given)
    build = ["cargo", "build", "--release", "--quiet", "-p", "labelprune-encoders", "--example", "encode"]
    subprocess.run(build, cwd=HERE.parent, check=True)
    return HERE.parent / "target" / "release" / "examples" / "encode"


def peer_python() -> Path:
    if given := os.environ.get("ENCODER_PYTHON"):
        return Path(given)
    return [environment("encoders", peer) for peer in PEERS][-1] / "python"


def sample(data: DataSet, count: int) -> Path:
    """Distinct texts, since labelprune would encode a repeated one only once."""
    rows = data.file("texts.tsv").read_text(encoding="utf-8").split("\n")[1:]
    texts = dict.fromkeys(text for row in rows if (text := row.partition("\t")[2].strip()))
    path = data.work / f"texts-{count}.txt"
    path.write_text("".join(f"{text}\n" for text in list(texts)[:count]), encoding="utf-8")
    return path


def ours(program: Path, model: str, texts: Path) -> Run:
    done = run([program, model, texts, texts.with_suffix(".ours")])
    return replace(done, seconds=float(done.output))


def peer(python: Path, way: str, model: str, texts: Path) -> Run:
    done = run([python, HERE / "peer_encoders.py", way, model, texts, texts.with_suffix(f".{way}")])
    return replace(done, seconds=done.json()["seconds"])


def cosines(texts: Path, way: str) -> str:
    """The least and the mean cosine with the reference."""
    found, reference = (np.fromfile(texts.with_suffix(f".{each}"), np.float32) for each in (way, "plain"))
    found, reference = found.reshape(COMPARED, -1), reference.reshape(COMPARED, -1)
    each = (found * reference).sum(1) / np.linalg.norm(found, axis=1) / np.linalg.norm(reference, axis=1)
    return f"{each.min():.4f} / {each.mean():.4f}"


def encoding(bench: Bench) -> None:
    program = own_program()
    python = peer_python()

    def lines(data: DataSet) -> Iterator[list[str]]:
        compared = sample(data, COMPARED)
        timed = sample(data, TIMED[data.name])
        for model in (ENGLISH, MULTILINGUAL):
            peer(python, "plain", model, compared)
            ours(program, model, compared)
            contenders = {"ours": partial(ours, program, model, timed)}
            if model == ENGLISH:
                peer(python, "onnx", model, compared)
                contenders["onnx"] = partial(peer, python, "onnx", model, timed)
            runs = bench.in_turn(contenders)
            row = [data.name, model.partition("/")[2], f"{TIMED[data.name] / runs['ours'].seconds:,.0f}"]
            row.append(cosines(compared, "ours"))
            if onnx := runs.get("onnx"):
                speed_up = onnx.seconds / runs["ours"].seconds
                row += [f"{TIMED[data.name] / onnx.seconds:,.0f}", cosines(compared, "onnx"), f"{speed_up:.2f}×"]
            yield row

    header = ["Set", "Encoder", "Texts a second", "Cosine, least / mean", "ONNX Runtime's", "Its cosine", "Speed-up"]
    table("Encoding", header, (line for data in bench.sets if data.name in TIMED for line in lines(data)))
