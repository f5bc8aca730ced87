"""The default model: its gain, the truth of its probabilities, and its cost."""

import random
import statistics
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from harness import GAMMAS, Bench, Contenders, DataSet, Run, evaluate, fresh, labelprune, mean_ratio, percent, table
from matrices import prepare, read
from scipy import sparse
from suite_tree import PEERS, megabytes, peer, peer_predictions, raw_inputs

SOURCES = ("graph", "tree", "neighbours", "names", "substitution")
GAINS = [f"Gain at {gamma}" for gamma in GAMMAS]


def labelled_sets(bench: Bench) -> list[DataSet]:
    return bench.having("train.tsv", "test.tsv")


def train(data: DataSet, *options: object) -> Run:
    names = ["--names", data.file("names.tsv")] if data.has("names.tsv") else []
    files = ["--labels", data.file("train.tsv"), *raw_inputs(data), *names]
    return labelprune("train", *files, *options, "-o", fresh(data.work / "default.lp"))


def predict(data: DataSet, *options: object) -> Path:
    out = fresh(data.work / "default.tsv")
    labelprune("predict", data.work / "default.lp", *options, "--items", data.file("test.tsv"), "-o", out)
    return out


def gains(truth: Path, probabilities: Path) -> list[float]:
    return [evaluate(truth, probabilities, "--gamma", gamma, "--threshold", gamma)["gain"] for gamma in GAMMAS]


def judged(truth: pl.DataFrame, predictions: Path) -> pl.DataFrame:
    pairs = read(predictions).with_columns(pl.col("score").cast(pl.Float64))
    return pairs.join(truth.unique().with_columns(hit=True), on=["item", "label"], how="left").fill_null(False)


def best_threshold_gains(truth: pl.DataFrame, predictions: Path) -> list[float]:
    """The gains at the thresholds that are best on these very items, which flatters the predictions."""
    hits = judged(truth, predictions).sort("score", descending=True)["hit"].to_numpy()
    return [max(0, np.cumsum(np.where(hits, 1, -gamma / (1 - gamma))).max()) / len(truth) for gamma in GAMMAS]


def calibration_error(truth: Path, probabilities: Path) -> float:
    """The mean gap between stated and real precision, over tenths of probability."""
    pairs = judged(read(truth), probabilities)
    tenths = pairs.group_by((pl.col("score") * 10).floor().clip(0, 9).alias("tenth"))
    return float(tenths.agg((pl.col("score").sum() - pl.col("hit").sum()).abs())["score"].sum()) / len(pairs)


def numbered_truth(data: DataSet, part: str) -> pl.DataFrame:
    truth = sparse.load_npz(prepare(data) / f"Y.{part}.npz").tocoo()
    return pl.DataFrame({"item": truth.row, "label": truth.col}).cast(pl.String)


def quality(bench: Bench) -> None:
    def rows() -> Iterator[list[object]]:
        ratios = []
        for data in labelled_sets(bench):
            truth, test = numbered_truth(data, "test"), data.file("test.tsv")
            best = np.max([best_threshold_gains(truth, peer_predictions(name, data)) for name in PEERS], axis=0)
            train(data)
            at = evaluate(test, predict(data, *raw_inputs(data), "--top", 5))["precision_at"]
            probabilities = predict(data, *raw_inputs(data), "--gamma", 0.1)
            ours, error = gains(test, probabilities), calibration_error(test, probabilities)
            by_text = calibration_error(test, predict(data, "--texts", data.file("texts.tsv"), "--gamma", 0.1))
            ratios.append(ours / best)
            cells = (f"{percent(own)} / {percent(peers)}" for own, peers in zip(ours, best, strict=True))
            yield [data.name, *cells, percent(at["1"]), percent(at["5"]), percent(error), percent(by_text)]
        yield ["Geometric mean", *map(mean_ratio, zip(*ratios, strict=True)), "", "", "", ""]

    header = ["Set", *GAINS, "P@1", "P@5", "Calibration error", "From text alone"]
    table("The default model / the best peer", header, rows())


def cost(bench: Bench) -> None:
    def measure(data: DataSet) -> list[tuple[float, float]]:
        tested = []
        for flag, path in zip(*[iter(raw_inputs(data))] * 2, strict=True):
            own = read(Path(str(path))).join(read(data.file("test.tsv")), on="item", how="semi")
            own.write_csv(data.work / f"test{flag}.tsv", separator="\t", quote_style="never")
            tested += [flag, data.work / f"test{flag}.tsv"]
        peer_predictions("pecos", data)
        contenders: Contenders = {
            "train": partial(train, data),
            "omikuji": partial(peer, "omikuji", "train", data),
            "predict": lambda: labelprune("predict", data.work / "default.lp", *tested, "-o", data.work / "out.tsv"),
            "pecos": partial(peer, "pecos", "time", data),
        }
        trained, omikuji, predicted, pecos = (run.seconds for run in bench.in_turn(contenders).values())
        sizes = megabytes(data.work / "default.lp"), megabytes(data.work / "omikuji")
        return [(trained, omikuji), (predicted, pecos), sizes]

    def rows() -> Iterator[list[str]]:
        measured = []
        for data in labelled_sets(bench):
            measured.append(measure(data))
            yield [data.name, *(f"{ours:.3g} / {theirs:.3g}" for ours, theirs in measured[-1])]
        columns = zip(*measured, strict=True)
        yield ["Geometric mean", *(mean_ratio(ours / theirs for ours, theirs in column) for column in columns)]

    header = ["Set", "Training, s / Omikuji", "Prediction, s / PECOS", "Model, MB / Omikuji"]
    table("The cost of the default model", header, rows())


def sources(bench: Bench) -> None:
    def measure(data: DataSet, without: str | None) -> tuple[float, float]:
        kept = [name for name in SOURCES if name != without and (name != "graph" or data.has("edges.tsv"))]
        seconds = train(data, "--sources", ",".join(kept)).seconds
        probabilities = predict(data, *raw_inputs(data), "--gamma", 0.1)
        return statistics.geometric_mean(gains(data.file("test.tsv"), probabilities)), seconds

    def row(data: DataSet) -> list[str]:
        gain, seconds = measure(data, None)
        others = (measure(data, name) if name != "graph" or data.has("edges.tsv") else None for name in SOURCES)
        return [data.name, *(f"{gain / o[0] - 1:+.1%}, {seconds - o[1]:+.1f} s" if o else "" for o in others)]

    table("What each source adds to the gain and to training", ["Set", *SOURCES], map(row, labelled_sets(bench)))


def split(pairs: pl.DataFrame, seed: int, paths: list[Path], fifth: int) -> None:
    """Writes a random four fifths of the items to the first path, and the rest to the second."""
    items = sorted(set(pairs["item"]))
    is_fresh = pl.col("item").is_in(random.Random(seed).sample(items, len(items))[fifth::5])
    for path, part in zip(paths, (~is_fresh, is_fresh), strict=True):
        pairs.filter(part).write_csv(path, separator="\t", quote_style="never")


def outside(bench: Bench) -> None:
    def row(data: DataSet) -> list[str]:
        scores = peer_predictions("pecos", data)
        known, _ = paths = [data.work / "known.tsv", data.work / "unknown.tsv"]
        truth, judged_file, out = numbered_truth(data, "test"), data.work / "judged.tsv", data.work / "outside"
        truth.write_csv(judged_file, separator="\t")

        def tag(*options: object) -> Path:
            """Each fifth of the test items, labelled by a rule that was fitted on the other four."""
            parts = []
            for fifth in range(5):
                split(truth, 0, paths, fifth)
                labelprune("tag", "--labels", known, "--scores", scores, *options, "-o", out)
                parts.append(read(out / "predictions.tsv"))
            pl.concat(parts).write_csv(out / "all.tsv", separator="\t")
            return out / "all.tsv"

        def pruned(gamma: float, candidates: int) -> float:
            predictions = tag("--rule", "prune", "--gamma", gamma, "--candidates", candidates)
            return evaluate(judged_file, predictions, "--gamma", gamma)["gain"]

        ours = gains(judged_file, tag("--gamma", 0.1))
        threshold = best_threshold_gains(truth, scores)
        paper = [max(pruned(gamma, candidates) for candidates in (5, 10, 20)) for gamma in GAMMAS]
        return [data.name, *(" / ".join(map(percent, each)) for each in zip(ours, threshold, paper, strict=True))]

    title = "PECOS's scores: calibrated / best threshold / the paper's rule"
    table(title, ["Set", *GAINS], map(row, labelled_sets(bench)))
