"""The paper's method: the speed of propagation, its growth with the data, and the gain of pruning."""

from collections.abc import Iterator
from functools import partial

from harness import GAMMAS, Bench, DataSet, Run, evaluate, fresh, labelprune, percent, script, table

# Past this size of edges.tsv, the peer would need more memory than most machines have.
PEER_LIMIT = 1.5e9


def graph(data: DataSet, labels: str) -> list[object]:
    return ["--labels", data.file(labels), "--graph", data.file("edges.tsv")]


def propagation(bench: Bench) -> None:
    def ours(data: DataSet) -> Run:
        out = fresh(data.work / "spread.tsv")
        return labelprune("propagate", *graph(data, "labels.tsv"), "--top", 10, "--profile", 100, "-o", out)

    def peer(data: DataSet) -> Run:
        out = fresh(data.work / "spread-peer.tsv")
        return script("peer_polars.py", data.file("labels.tsv"), data.file("edges.tsv"), out)

    def rows() -> Iterator[list[object]]:
        for data in bench.having("labels.tsv", "edges.tsv"):
            if data.file("edges.tsv").stat().st_size < PEER_LIMIT:
                us, them = bench.in_turn({"us": partial(ours, data), "peer": partial(peer, data)}).values()
                times = [f"{us.seconds:.2f}", f"{them.seconds:.2f}", f"{them.seconds / us.seconds:.2f}×"]
                memory = [f"{us.megabytes:.0f}", f"{them.megabytes:.0f}", f"{them.megabytes / us.megabytes:.2f}×"]
                yield [data.name, us.json()["labels"], them.json()["labels"], *times, *memory]

    header = ["Graph", "Rows out", "Polars's", "Seconds", "Polars's", "Faster", "MB", "Polars's", "Less"]
    table("Propagation, file to file", header, rows())


def scale(bench: Bench) -> None:
    def tag(data: DataSet) -> Run:
        options = ["--sources", "graph", "--rule", "prune", "--candidates", 10, "--gamma", 0.1]
        return labelprune("tag", *graph(data, "labels.tsv"), *options, "-o", fresh(data.work / "tagged"))

    runs = bench.in_turn({data.name: partial(tag, data) for data in bench.having("labels.tsv", "edges.tsv")})
    rows = (
        [name, run.json()["examples"], run.json()["labels"], f"{run.seconds:.1f}", f"{run.megabytes:.0f}"]
        for name, run in runs.items()
    )
    table("The paper's method by size", ["Graph", "Examples", "Labels", "Seconds", "MB"], rows)


def pruning(bench: Bench) -> None:
    def gain(data: DataSet, gamma: float, candidates: int) -> str:
        options = ["--sources", "graph", "--rule", "prune", "--candidates", candidates, "--gamma", gamma]
        labelprune("tag", *graph(data, "train.tsv"), *options, "-o", data.work / "pruned")
        predictions = data.work / "pruned" / "predictions.tsv"
        return percent(evaluate(data.file("test.tsv"), predictions, "--gamma", gamma)["gain"])

    rows = (
        [data.name, *(" / ".join(gain(data, gamma, count) for count in (5, 10, 20)) for gamma in GAMMAS)]
        for data in bench.having("train.tsv", "test.tsv", "edges.tsv")
    )
    table("Gain of the paper's rule with 5 / 10 / 20 candidates", ["Set", *(f"Gamma {g}" for g in GAMMAS)], rows)
