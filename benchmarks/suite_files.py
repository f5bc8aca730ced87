"""Every command, format and awkward shape, and the import of dumps."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import polars as pl
import zstandard
from generate import shapes as generate_shapes
from harness import WORK, Bench, Contenders, DataSet, Run, fresh, labelprune, run, table
from suite_tree import raw_inputs


def cost(run: Run) -> str:
    return f"{run.seconds:.3g} s, {run.megabytes:.0f} MB"


def known(data: DataSet) -> Path:
    return data.file("labels.tsv" if data.has("labels.tsv") else "train.tsv")


def with_graph(bench: Bench) -> list[DataSet]:
    return bench.having("edges.tsv", "labels.tsv") + bench.having("edges.tsv", "train.tsv")


def commands(bench: Bench) -> None:
    def column(data: DataSet) -> dict[str, Run]:
        labels, inputs, work = ["--labels", known(data)], raw_inputs(data), data.work / "commands"
        model, scores, graph = work / "model.lp", work / "all.tsv", ["--graph", data.file("edges.tsv")]
        item = pl.scan_csv(known(data), separator="\t", quote_char=None).select("item").head(1).collect().item()
        calls: dict[str, list[object]] = {
            "tag": [*labels, *inputs, "-o", work],
            "predict": [model, *inputs, "-o", scores],
            "explain": [model, *inputs, "--item", item],
            "inspect": [model, "--labels", "-o", work / "out.tsv"],
            "evaluate": [*labels, "--predictions", scores, "--train-labels", known(data)],
            "prune": [*labels, "--scores", scores, "--gamma", 0.3, "-o", work / "out.tsv"],
            "propagate": [*labels, *graph, "-o", work / "out.tsv"],
            "experiment pruning": [*labels, *graph, "-o", work],
        }
        return bench.in_turn({name: partial(labelprune, *name.split(), *call) for name, call in calls.items()})

    columns = {data.name: column(data) for data in with_graph(bench)}
    names = next(iter(columns.values()), {})
    table("Each command", ["Command", *columns], ([name, *(cost(c[name]) for c in columns.values())] for name in names))


def formats(bench: Bench) -> None:
    def row(data: DataSet) -> list[str]:
        edges, stem = pl.read_csv(data.file("edges.tsv"), separator="\t", quote_char=None), data.work / "copy"
        edges.write_csv(f"{stem}.csv")
        edges.write_ndjson(f"{stem}.jsonl")
        edges.write_parquet(f"{stem}.parquet", compression="snappy")
        Path(f"{stem}.tsv.zst").write_bytes(zstandard.compress(data.file("edges.tsv").read_bytes()))
        paths = [data.file("edges.tsv"), *(f"{stem}.{end}" for end in ends[1:])]
        calls = (partial(labelprune, "propagate", "--labels", known(data), "--graph", path) for path in paths)
        return [data.name, *map(cost, bench.in_turn(dict(zip(ends, calls, strict=True))).values())]

    ends = ["tsv", "parquet", "csv", "jsonl", "tsv.zst"]
    table("`propagate` by the graph's format, writing nothing", ["Set", *ends], map(row, with_graph(bench)))


def shapes(bench: Bench) -> None:
    def measure(folder: Path) -> str:
        call = ["tag", "--labels", folder / "labels.tsv", "--graph", folder / "edges.tsv", "-o", folder]
        return cost(bench.in_turn({"tag": partial(labelprune, *call)})["tag"])

    folders = zip(*(generate_shapes(WORK / f"shapes-{size}", size) for size in (10**5, 10**6)), strict=True)
    rows = ([small.name, measure(small), measure(large)] for small, large in folders)
    table("The default tag on shapes that hurt", ["Shape", "100,000 items", "1,000,000 items"], rows)


def dumps(bench: Bench) -> None:
    def imported(files: list[Path], out: Path) -> Run:
        return labelprune("import", "wikipedia", *files, "-o", fresh(out))

    def rows(data: DataSet) -> Iterator[list[object]]:
        for names in (["pages.xml.gz"], ["pages.xml.bz2"], ["categorylinks.sql.gz", "page.sql.gz"]):
            files, tool = [data.file(name) for name in names], "bzcat" if names[0].endswith("bz2") else "zcat"
            contenders: Contenders = {
                "import": partial(imported, files, data.work / "out"),
                tool: partial(run, ["sh", "-c", f'{tool} "$@" | wc -c', "-", *files]),
            }
            ours, theirs = bench.in_turn(contenders).values()
            ratio = f"{ours.seconds / theirs.seconds:.2f}×"
            yield [names[0], f"{int(theirs.output) / 1e9:.2f}", cost(ours), f"{theirs.seconds:.1f} s", ratio]

    header = ["Dump", "GB", "Import", "`zcat` or `bzcat`", "Ratio"]
    table("Importing dumps", header, (row for data in bench.having("pages.xml.gz") for row in rows(data)))
