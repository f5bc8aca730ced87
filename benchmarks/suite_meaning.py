"""The default model beside the released one, with an encoder and without; and dense search.

LABELPRUNE_RELEASED names the released binary. Times are for a warm cache; the suite `encoding` has the rest.
"""

import os
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from harness import GAMMAS, LABELPRUNE, THREADS, WORK, Bench, DataSet, evaluate, fresh, labelprune, percent, run, table
from suite_encoding import ENGLISH, MULTILINGUAL, own_program
from suite_vocabulary import calibration_error, read, write

ENCODERS = {"gutenberg-small": ENGLISH, "tib-small": MULTILINGUAL, "tib-sid": MULTILINGUAL}
INPUTS = {"--graph": "edges.tsv", "--texts": "texts.tsv"}
RANKED = 20
SIZES = (100_000, 1_000_000)
LENGTH = 128
ASKED = 10_000


@dataclass(frozen=True)
class Quality:
    gain: float
    cells: list[str]


def ndcg(truth: pl.DataFrame, ranked: pl.DataFrame, places: int) -> float:
    """The mean over items, with binary relevance."""
    discount = 1 / (pl.int_range(pl.len()).over("item") + 2).log(2)

    def total(pairs: pl.DataFrame, worth: pl.Expr) -> pl.DataFrame:
        return pairs.select("item", worth=worth * discount).group_by("item").agg(pl.col("worth").head(places).sum())

    both = total(truth, pl.lit(1)).join(total(ranked, pl.col("hit")), on="item", how="left")
    return float(both.select((pl.col("worth_right").fill_null(0) / pl.col("worth")).mean()).item())


def measure(binary: Path, data: DataSet, inputs: list[object], *options: object) -> Quality:
    model = fresh(data.work / "meaning.lp")
    out = data.work / "meaning.tsv"
    test = data.file("test.tsv")
    common = [*inputs, "--threads", THREADS, "--quiet"]
    names = [
        word for name in ("names.tsv", "vocabulary.tsv") if data.has(name) for word in ("--names", data.file(name))
    ]
    trained = run([binary, "train", "--labels", data.file("train.tsv"), *names[-2:], *common, *options, "-o", model])
    predicted = run([binary, "predict", model, *common, "--items", test, "--gamma", 0.0001, "-o", out])

    truth = read(test).drop_nulls().unique()
    pairs = read(out).cast({"score": pl.Float64})
    pairs = pairs.join(truth.with_columns(hit=1), on=["item", "label"], how="left", maintain_order="left")
    pairs = pairs.with_columns(pl.col("hit").fill_null(0))
    emitted = pairs.filter(pl.col("score") >= min(GAMMAS))
    write(emitted.select("item", "label", "score"), out)
    gains = [evaluate(test, out, "--gamma", gamma, "--threshold", gamma)["gain"] for gamma in GAMMAS]
    cells = [" / ".join(map(percent, gains)), *(f"{ndcg(truth, pairs, places):.4f}" for places in (5, RANKED))]
    cells += [calibration_error(emitted).split()[0], f"{trained.seconds:.1f} / {predicted.seconds:.1f}"]
    return Quality(statistics.geometric_mean(gains), cells)


def against_released(bench: Bench) -> None:
    released = Path(os.environ["LABELPRUNE_RELEASED"])

    def compare(name: str, data: DataSet, flags: list[str]) -> Iterator[list[str]]:
        inputs: list[object] = [word for flag in flags for word in (flag, data.file(INPUTS[flag]))]
        old = measure(released, data, inputs)
        yield [name, "released", "", *old.cells]
        new = measure(LABELPRUNE, data, inputs)
        yield ["", "now", f"{new.gain / old.gain:.3f}×", *new.cells]
        if encoder := ENCODERS.get(name):
            new = measure(LABELPRUNE, data, inputs, "--encoder", encoder)
            yield ["", "`--encoder`", f"{new.gain / old.gain:.3f}×", *new.cells]

    def lines() -> Iterator[list[str]]:
        for data in bench.having("train.tsv", "test.tsv"):
            yield from compare(data.name, data, [flag for flag, name in INPUTS.items() if data.has(name)])
            if data.name == "wiki10-wikispeedia":
                yield from compare("The same, from the graph alone", data, ["--graph"])

    header = ["Set", "Version", "Gain", "At 0.1 / 0.3 / 0.5", "nDCG@5", f"nDCG@{RANKED}", "Calibration error"]
    table("Beside the released version", [*header, "Train / predict, s"], lines())


def neighbours(bench: Bench) -> None:
    """P@1 of `neighbours` on an encoder's vectors, beside the same vote among exactly the nearest."""

    def line(data: DataSet) -> list[str]:
        texts = read(data.file("texts.tsv")).with_row_index()
        write(texts.select("text"), data.work / "lines.txt", header=False)
        run([own_program(), ENCODERS[data.name], data.work / "lines.txt", data.work / "lines.f32"])
        vectors = np.fromfile(data.work / "lines.f32", np.float32).reshape(len(texts), -1)
        texts.select("item", vector=vectors).write_parquet(data.work / "vectors.parquet")
        alone = ["--sources", "neighbours", "--rule", "none", "--top", 1, "--features", data.work / "vectors.parquet"]
        labelprune("tag", "--labels", data.file("train.tsv"), *alone, "-o", data.work / "dense")
        ours = evaluate(data.file("test.tsv"), data.work / "dense" / "predictions.tsv")["precision_at"]["1"]

        known, asked = (
            read(data.file(name)).join(texts, on="item").group_by("index").agg("label")
            for name in ("train.tsv", "test.tsv")
        )
        labels = known["label"].to_list()
        hits = 0
        for cosines, truth in zip(vectors[asked["index"]] @ vectors[known["index"]].T, asked["label"], strict=True):
            votes: dict[str, float] = {}
            for example in np.argpartition(-cosines, 40)[:40]:
                for label in labels[example]:
                    votes[label] = votes.get(label, 0) + np.exp(12 * cosines[example])
            hits += max(votes, key=votes.__getitem__) in truth
        return [data.name, percent(ours), percent(hits / len(asked))]

    sets = [data for data in bench.sets if data.name in ENCODERS and data.name.endswith("-small")]
    table("Dense neighbours", ["Set", "P@1", "By exact search"], map(line, sets))


def scale(_: Bench) -> None:
    """Synthetic vectors: as many labels as examples, in topics, and each item near its label."""

    def line(size: int) -> list[str]:
        folder = DataSet(WORK / f"dense-{size}").work
        chance = np.random.default_rng(0)

        def around(centres: np.ndarray, count: int, spread: float) -> tuple[np.ndarray, np.ndarray]:
            chosen = chance.integers(len(centres), size=count)
            return chosen, centres[chosen] + spread * chance.standard_normal((count, LENGTH), np.float32)

        _, of_labels = around(chance.standard_normal((size // 200, LENGTH), np.float32), size, 1)
        truth, of_items = around(of_labels, size + ASKED, 1)
        np.save(folder / "labels.npy", of_labels)
        np.save(folder / "items.npy", of_items)
        pairs = pl.DataFrame({"item": np.arange(len(truth)), "label": truth})
        inputs = ["--features", folder / "items.npy", "--label-features", folder / "labels.npy", "--sources", "meaning"]
        labels = write(pairs.head(size), folder / "train.tsv")
        done = labelprune("tag", "--labels", labels, *inputs, "--top", 1, "-o", folder / "out")
        found = evaluate(write(pairs.tail(ASKED), folder / "test.tsv"), folder / "out" / "predictions.tsv")
        return [f"{size:,}", f"{done.seconds:.0f}", f"{done.megabytes:,.0f}", percent(found["precision_at"]["1"])]

    table("`tag --sources meaning` by size", ["Examples, and labels", "Seconds", "MB", "P@1"], map(line, SIZES))
