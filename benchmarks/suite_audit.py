"""Audits of spoiled labels, beside two baselines; and a simulated review.

LABELPRUNE_RELEASED names the released binary. CLEANLAB_PYTHON names a Python that has cleanlab; without it,
one is installed.
"""

import os
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from harness import GAMMAS, HERE, LABELPRUNE, THREADS, Bench, DataSet, environment, labelprune, percent, run, table
from suite_vocabulary import read, write

SETS = ("gutenberg-lcsh", "citeulike-t", "tib-small")
HIDDEN = 0.05
PLANTED = 0.02
FIRST = 500
FOLDS = 5
LEAST = 0.0005
PAIR = ["item", "label"]


@dataclass(frozen=True)
class Collection:
    data: DataSet

    @property
    def truth(self) -> pl.DataFrame:
        return read(self.data.file("train.tsv")).drop_nulls().unique(maintain_order=True)

    @property
    def inputs(self) -> list[object]:
        files = {"--graph": "edges.tsv", "--texts": "texts.tsv"}
        return [word for flag, name in files.items() if self.data.has(name) for word in (flag, self.data.file(name))]

    def learning(self, labels: pl.DataFrame) -> list[object]:
        names = ["--names", self.data.file("names.tsv")] if self.data.has("names.tsv") else []
        return ["--labels", write(labels, self.data.work / "spoiled.tsv"), *self.inputs, *names]

    def scores(
        self, known: pl.DataFrame, asked: pl.DataFrame, *options: object, binary: Path = LABELPRUNE
    ) -> pl.DataFrame:
        """What a model that learned from the `known` labels says of the items of `asked`."""
        model, out = self.data.work / "audit.lp", self.data.work / "scores.tsv"
        items = write(asked.select("item").unique(maintain_order=True), self.data.work / "asked.tsv")
        common = ["--threads", THREADS, "--quiet"]
        run([binary, "train", *self.learning(known), *options, *common, "-o", model])
        cut = ["--top", 40] if options[:1] == ("--rule",) else ["--gamma", LEAST]
        run([binary, "predict", model, *self.inputs, "--items", items, *cut, *common, "-o", out])
        return scored(out)

    def out_of_fold(self, known: pl.DataFrame, *options: object) -> pl.DataFrame:
        fold = pl.col("item").hash(1) % FOLDS
        return pl.concat(self.scores(known.filter(fold != k), known.filter(fold == k), *options) for k in range(FOLDS))

    def audit(self, known: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame, float]:
        out = self.data.work / "audited"
        seconds = labelprune("audit", *self.learning(known), "-o", out).seconds
        return scored(out / "missing.tsv"), scored(out / "doubtful.tsv"), seconds

    def wrong_labels(self, by_similarity: bool) -> pl.DataFrame:
        """Labels of random examples, or those of an item's neighbours, by their votes."""
        truth = self.truth
        count = int(PLANTED * len(truth))
        if not by_similarity:
            items = truth["item"].unique(maintain_order=True).sample(count, with_replacement=True, seed=1)
            drawn = pl.DataFrame({"item": items, "label": truth["label"].sample(count, seed=2)})
            return drawn.unique(maintain_order=True).join(truth, on=PAIR, how="anti")
        votes = self.out_of_fold(truth, "--rule", "none", "--sources", "neighbours").join(truth, on=PAIR, how="anti")
        race = np.random.default_rng(1).exponential(size=len(votes)) / votes["score"].to_numpy()
        drawn = votes.with_columns(race=race).sort("race").unique("item", keep="first", maintain_order=True)
        return drawn.select(PAIR).sample(count, seed=3)


def scored(path: Path) -> pl.DataFrame:
    return read(path).select(*PAIR, pl.col("score").cast(pl.Float64))


def precision(ranked: pl.DataFrame, right: pl.DataFrame) -> float:
    return len(ranked.head(FIRST).join(right, on=PAIR, how="semi")) / FIRST


def with_known(scores: pl.DataFrame, known: pl.DataFrame) -> pl.DataFrame:
    """Every scored or known pair, shuffled so that no order of ties is favoured."""
    pairs = scores.join(known.with_columns(is_known=True), on=PAIR, how="full", coalesce=True).sort(PAIR)
    return pairs.with_columns(pl.col("score").fill_null(0), pl.col("is_known").fill_null(False)).sample(
        fraction=1, shuffle=True, seed=0
    )


def by_cleanlab(pairs: pl.DataFrame, work: Path) -> pl.DataFrame:
    """The pairs, by cleanlab's quality of their being known or not, the worst first."""
    np.savez(work / "pairs.npz", is_known=pairs["is_known"].to_numpy(), probability=pairs["score"].to_numpy())
    python = os.environ.get("CLEANLAB_PYTHON") or environment("cleanlab", "cleanlab") / "python"
    run([python, HERE / "peer_cleanlab.py", work / "pairs.npz", work / "quality.npy"])
    return pairs.with_columns(quality=np.load(work / "quality.npy")).sort("quality", maintain_order=True)


def gain(scores: pl.DataFrame, truth: pl.DataFrame, *, best_thresholds: bool = False) -> float:
    pairs = scores.join(truth.with_columns(hit=1.0), on=PAIR, how="left").fill_null(0).sort("score", descending=True)

    def at(gamma: float) -> float:
        savings = (pairs["hit"] - gamma).cum_sum().to_numpy()
        saved = savings.max() if best_thresholds else savings[int((pairs["score"] >= gamma).sum()) - 1]
        return max(float(saved) / (1 - gamma) / len(truth), 1e-9)

    return statistics.geometric_mean(map(at, GAMMAS))


def collections(bench: Bench) -> Iterator[Collection]:
    return (Collection(data) for data in bench.sets if data.name in SETS)


def lists(bench: Bench) -> None:
    released = Path(os.environ["LABELPRUNE_RELEASED"])

    def line(collection: Collection, by_similarity: bool) -> list[str]:
        hidden = collection.truth.sample(fraction=HIDDEN, seed=0)
        planted = collection.wrong_labels(by_similarity)
        known = pl.concat([collection.truth.join(hidden, on=PAIR, how="anti", maintain_order="left"), planted])
        missing, doubtful, seconds = collection.audit(known)
        training = labelprune("train", *collection.learning(known), "-o", collection.data.work / "audit.lp").seconds
        own = with_known(collection.scores(known, known, binary=released), known)
        own = own.sort((pl.col("score") - pl.col("is_known")).abs(), descending=True, maintain_order=True)
        cleanlab = by_cleanlab(with_known(collection.out_of_fold(known), known), collection.data.work)
        gaps = [missing, *(pairs.filter(~pl.col("is_known")) for pairs in (own, cleanlab))]
        doubts = [doubtful, *(pairs.filter("is_known") for pairs in (own, cleanlab))]
        cells = [
            " / ".join(f"{precision(each, right):.2f}" for each in all_three)
            for all_three, right in ((gaps, hidden), (doubts, planted))
        ]
        kind = "similar items" if by_similarity else "frequency"
        return [collection.data.name, kind, *cells, f"{seconds:.1f} ({seconds / training:.1f}×)"]

    header = ["Set", "Wrong labels by", "Missing: ours / released / cleanlab", "Doubtful", "Seconds (against `train`)"]
    lines = (line(each, by_similarity) for each in collections(bench) for by_similarity in (False, True))
    table(f"Precision among the first {FIRST}", header, lines)


def hidden_fifth(bench: Bench) -> None:
    """The plain model is fitted out of fold. It is told the known labels only to leave them out."""

    def line(collection: Collection) -> list[str]:
        hidden = collection.truth.sample(fraction=0.2, seed=0)
        known = collection.truth.join(hidden, on=PAIR, how="anti", maintain_order="left")
        plain = collection.out_of_fold(known).join(known, on=PAIR, how="anti")
        hidden = hidden.join(known, on="item", how="semi")
        ours, _, _ = collection.audit(known)
        without = gain(plain, hidden, best_thresholds=True)
        gains = [gain(ours, hidden), gain(ours, hidden, best_thresholds=True)]
        return [collection.data.name, percent(without), *(f"{percent(each)} ({each / without:.2f}×)" for each in gains)]

    header = ["Set", "Without the known labels", "`audit`, at each gamma", "At its best thresholds"]
    table("Gain on a hidden fifth of the labels", header, map(line, collections(bench)))


def review(bench: Bench) -> None:
    def line(collection: Collection) -> list[str]:
        work = collection.data.work
        answers = read(collection.data.file("test.tsv")).drop_nulls().unique()
        is_reviewed = pl.col("item").hash(1) % 2 == 0
        others = answers.filter(~is_reviewed)
        before = collection.scores(collection.truth, others)
        items = write(answers.filter(is_reviewed), work / "reviewed.tsv")
        labelprune(
            "predict", work / "audit.lp", *collection.inputs, "--items", items, "--review", 3, "-o", work / "queue.tsv"
        )
        decided = read(work / "queue.tsv").join(answers.with_columns(decision=pl.lit("accept")), on=PAIR, how="left")
        decided = decided.with_columns(pl.col("decision").fill_null("reject"))
        after = collection.scores(collection.truth, answers, "--feedback", write(decided, work / "feedback.tsv"))
        returned = len(after.join(decided.filter(decision="reject"), on=PAIR, how="semi"))
        gains = (100 * gain(scores.filter(~is_reviewed), others) for scores in (before, after))
        return [collection.data.name, f"{len(decided):,}", str(returned), *(f"{each:.2f}" for each in gains)]

    header = ["Set", "Decisions", "Rejected pairs that return", "Gain on the other half, before", "After"]
    table("Review of half the test items", header, map(line, collections(bench)))
