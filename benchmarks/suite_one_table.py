"""One table, as a CSV file and as a DataFrame, against the long tables that hold the same data."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import polars as pl
from harness import HERE, THREADS, Bench, DataSet, Run, evaluate, fresh, labelprune, percent, run, table
from suite_interfaces import package

GAMMA = 0.3


def read(path: Path) -> pl.DataFrame:
    return pl.read_csv(path, separator="\t", quote_char=None, infer_schema=False)


def joined(rows: pl.DataFrame, column: str, name: str) -> pl.DataFrame:
    return rows.group_by("item", maintain_order=True).agg(pl.col(column).str.join("|").alias(name))


def as_one_table(data: DataSet) -> Path:
    """A catalogue's export: a row for each book, whose subjects are empty unless it is an example."""
    rows, edges = read(data.file("texts.tsv")).rename({"text": "title"}), read(data.file("edges.tsv"))
    for prefix, name in (("author:", "authors"), ("shelf:", "shelves")):
        own = edges.filter(pl.col("query").str.starts_with(prefix))
        values = own.with_columns(pl.col("query").str.strip_prefix(prefix))
        rows = rows.join(joined(values, "query", name), on="item", how="full", coalesce=True, maintain_order="left")
    subjects = joined(read(data.file("train.tsv")), "label", "subjects")
    rows = rows.join(subjects, on="item", how="full", coalesce=True, maintain_order="left")
    rows.rename({"item": "id"}).write_csv(data.work / "books.csv")
    return data.work / "books.csv"


def compare(bench: Bench, data: DataSet) -> Iterator[list[object]]:
    books = as_one_table(data)
    files = ["--labels", data.file("train.tsv"), "--graph", data.file("edges.tsv"), "--texts", data.file("texts.tsv")]
    folders = {name: data.work / name.replace(" ", "-") for name in ("long tables", "one CSV", "a DataFrame")}

    def frame() -> Run:
        done = run([package(), HERE / "in_frame.py", books, fresh(folders["a DataFrame"]), THREADS])
        return replace(done, seconds=done.json()["seconds"])

    runs = bench.in_turn(
        {
            "long tables": lambda: labelprune("tag", *files, "-o", fresh(folders["long tables"])),
            "one CSV": lambda: labelprune("tag", books, "-o", fresh(folders["one CSV"])),
            "a DataFrame": frame,
        }
    )
    # Each run chooses its own gamma, and gains compare only at one. So each model is cut there.
    gains = {}
    for name, folder in folders.items():
        inputs = files[2:] if name == "long tables" else [books]
        cut = ["--items", data.file("test.tsv"), "--gamma", GAMMA]
        labelprune("predict", folder / "model.lp", *inputs, *cut, "-o", folder / "test.tsv")
        gains[name] = evaluate(data.file("test.tsv"), folder / "test.tsv", "--gamma", GAMMA)["gain"]
    for name, done in runs.items():
        gain, time = gains[name] / gains["long tables"], done.seconds / runs["long tables"].seconds
        yield [data.name, name, percent(gains[name]), f"{gain:.3f}×", f"{done.seconds:.1f}", f"{time:.2f}×"]


def one_table(bench: Bench) -> None:
    catalogues = [data for data in bench.having("train.tsv", "test.tsv", "edges.tsv") if "gutenberg" in data.name]
    table(
        "One table against long tables",
        ["Data", "Given as", f"Gain at {GAMMA}", "Ratio", "Seconds", "Ratio"],
        (row for data in catalogues for row in compare(bench, data)),
    )
