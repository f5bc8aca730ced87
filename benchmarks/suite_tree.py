"""The label tree alone, beside PECOS, Omikuji and napkinXC on the same features."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from harness import Bench, Contenders, DataSet, Run, evaluate, fresh, labelprune, mean_ratio, percent, script, table
from matrices import prepare, seconds_to_vectorise

TREE = ["--sources", "tree", "--rule", "none", "--top", 5]
PEERS = {"pecos": "PECOS", "napkinxc": "napkinXC", "omikuji": "Omikuji"}


def real_sets(bench: Bench) -> list[DataSet]:
    return bench.having("train.tsv", "test.tsv") + bench.having("train.txt", "test.txt")


def raw_inputs(data: DataSet) -> list[object]:
    files = {"--graph": "edges.tsv", "--texts": "texts.tsv"}
    return [part for flag, name in files.items() if data.has(name) for part in (flag, data.file(name))]


def peer(name: str, action: str, data: DataSet) -> Run:
    """A peer's run, with the seconds that it reports of itself."""
    if action == "train":
        fresh(data.work / name)
    run = script("peer_trees.py", name, action, prepare(data))
    return replace(run, seconds=run.json()["seconds"])


def peer_predictions(name: str, data: DataSet) -> Path:
    """A peer's 40 best labels for each test item, which are kept between runs."""
    if not (data.work / f"{name}.tsv").exists():
        if not (data.work / name).exists():
            peer(name, "train", data)
        peer(name, "predict", data)
    return data.work / f"{name}.tsv"


def megabytes(path: Path) -> float:
    return sum(file.stat().st_size for file in [path, *path.rglob("*")] if file.is_file()) / 1e6


def train(data: DataSet, *options: object) -> Run:
    files = ["--labels", prepare(data) / "Y.train.npz", "--features", data.work / "X.train.npz"]
    return labelprune("train", *files, *TREE, *options, "-o", fresh(data.work / "tree.lp"))


def predict(data: DataSet) -> Run:
    features, out = data.work / "X.test.npz", fresh(data.work / "tree.tsv")
    return labelprune("predict", data.work / "tree.lp", "--features", features, "-o", out)


def against_pecos(bench: Bench) -> None:
    def raw(data: DataSet) -> Run:
        labels, out = data.file("train.tsv"), fresh(data.work / "raw.lp")
        return labelprune("train", "--labels", labels, *raw_inputs(data), *TREE, "-o", out)

    def measure(data: DataSet) -> list[tuple[float, float]]:
        prepare(data)
        contenders: Contenders = {
            "train": partial(train, data),
            "peer's training": partial(peer, "pecos", "train", data),
            "predict": partial(predict, data),
            "peer's prediction": partial(peer, "pecos", "time", data),
            "raw": partial(raw, data),
            "vectorise": lambda: Run(seconds_to_vectorise(data), 0, ""),
        }
        ours, theirs, predicted, peer_predicted, from_raw, vectorised = bench.in_turn(contenders).values()
        return [
            (ours.seconds, theirs.seconds),
            (predicted.seconds, peer_predicted.seconds),
            (megabytes(data.work / "tree.lp"), megabytes(data.work / "pecos")),
            (ours.megabytes, theirs.megabytes),
            (from_raw.seconds, vectorised.seconds + theirs.seconds),
        ]

    def rows() -> Iterator[list[str]]:
        measured = []
        for data in bench.having("train.tsv", "test.tsv"):
            measured.append(measure(data))
            yield [data.name, *(f"{ours:.3g} / {theirs:.4g}" for ours, theirs in measured[-1])]
        columns = zip(*measured, strict=True)
        yield ["Geometric mean", *(mean_ratio(theirs / ours for ours, theirs in column) for column in columns)]

    header = ["Set", "Training, s", "Load and predict, s", "Model, MB", "Peak memory, MB", "From raw files, s"]
    table("The tree / PECOS", header, rows())


def accuracy(bench: Bench) -> None:
    def precision(data: DataSet, predictions: Path) -> str:
        at = evaluate(prepare(data) / "Y.test.npz", predictions)["precision_at"]
        return f"{percent(at['1'])} / {percent(at['5'])}"

    def ours(data: DataSet, trees: int) -> str:
        train(data, "--trees", trees)
        predict(data)
        return precision(data, data.work / "tree.tsv")

    rows = (
        [data.name, ours(data, 1), ours(data, 3), *(precision(data, peer_predictions(name, data)) for name in PEERS)]
        for data in real_sets(bench)
    )
    table("P@1 / P@5 on the same features", ["Set", "1 tree", "3 trees", *PEERS.values()], rows)


def large(bench: Bench) -> None:
    def row(data: DataSet) -> list[object]:
        files, model = ["--labels", data.file("labels.tsv"), *raw_inputs(data)], data.work / "tree.lp"
        run = bench.in_turn({"train": lambda: labelprune("train", *files, *TREE, "-o", fresh(model))})["train"]
        sizes = [f"{run.seconds:.1f}", f"{run.megabytes:.0f}", f"{megabytes(model):.0f}"]
        return [data.name, run.json()["examples"], run.json()["labels"], *sizes]

    header = ["Graph", "Examples", "Labels", "Seconds", "Peak MB", "Model, MB"]
    table("The tree on generated graphs", header, map(row, bench.having("labels.tsv", "edges.tsv")))
