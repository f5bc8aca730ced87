"""Time and memory beside the released version, which LABELPRUNE_RELEASED names."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness import LABELPRUNE, THREADS, Bench, Contenders, DataSet, Run, fresh, mean_ratio, run, table
from suite_files import cost, known
from suite_tree import raw_inputs


def binaries() -> dict[str, Path]:
    return {"now": LABELPRUNE, "released": Path(os.environ["LABELPRUNE_RELEASED"])}


def call(binary: Path, *arguments: object, output: Path) -> Run:
    return run([binary, *arguments, "-o", fresh(output), "--threads", THREADS, "--quiet", "--json"])


def faster(now: Run, released: Run) -> str:
    return f"{now.seconds:.3g} / {released.seconds:.3g} ({released.seconds / now.seconds:.2f}×)"


def default(bench: Bench) -> None:
    """Prediction labels every item of the inputs, so that starting up is not most of the time."""

    def measure(data: DataSet) -> list[tuple[Run, Run]]:
        inputs = raw_inputs(data)
        contenders: dict[str, partial[Run]] = {}
        for name, binary in binaries().items():
            model = data.work / f"{name}.lp"
            out = data.work / "speed.tsv"
            contenders[f"train {name}"] = partial(call, binary, "train", "--labels", known(data), *inputs, output=model)
            contenders[f"predict {name}"] = partial(call, binary, "predict", model, *inputs, output=out)
            contenders[f"top {name}"] = partial(call, binary, "predict", model, *inputs, "--top", 5, output=out)
        runs = bench.in_turn(contenders)
        return [(runs[f"{job} now"], runs[f"{job} released"]) for job in ("train", "predict", "top")]

    def rows() -> Iterator[list[str]]:
        measured = []
        for data in bench.having("train.tsv", "test.tsv"):
            measured.append(measure(data))
            yield [data.name, *(faster(*pair) for pair in measured[-1])]
        columns = zip(*measured, strict=True)
        yield ["Geometric mean", *(mean_ratio(old.seconds / new.seconds for new, old in each) for each in columns)]

    table("Seconds, now / released", ["Set", "`train`", "`predict`", "`predict --top 5`"], rows())


def tag(bench: Bench) -> None:
    def row(data: DataSet) -> list[object]:
        words = ["tag", "--labels", known(data), *raw_inputs(data)]
        contenders: Contenders = {
            name: partial(call, binary, *words, output=data.work / "tagged") for name, binary in binaries().items()
        }
        now, released = bench.in_turn(contenders).values()
        ratios = [f"{released.seconds / now.seconds:.2f}×", f"{now.megabytes / released.megabytes:.2f}"]
        gains = " / ".join(f"{100 * each.json()['gain']:.1f}" for each in (now, released))
        sources = ", ".join(now.json()["sources"])
        return [data.name, now.json()["examples"], cost(now), cost(released), *ratios, gains, sources]

    header = ["Set", "Examples", "Now", "Released", "Faster", "Memory", "Printed gain", "Sources kept"]
    table("The default tag", header, map(row, bench.having("labels.tsv", "edges.tsv")))
