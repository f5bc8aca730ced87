"""Each interface beside the command, Spark beside plain Spark SQL, and the server beside Annif's."""

import os
import re
import subprocess
import urllib.parse
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import catalogue
import polars as pl
from harness import (
    HERE,
    LABELPRUNE,
    THREADS,
    WORK,
    Bench,
    Contenders,
    DataSet,
    Run,
    environment,
    labelprune,
    run,
    table,
)
from matrices import prepare, read
from servers import serving
from suite_default import labelled_sets
from suite_files import known, with_graph

CATALOGUES = (2_000, 50_000)
# With more edges, a second round in plain SQL shuffles more than a small disk holds.
MOST_FOR_TWO_ROUNDS = 2_000_000
PUNKT = """
import os
from nltk.tokenize.punkt import PunktParameters, save_punkt_params
os.makedirs("nltk/tokenizers/punkt_tab", 0o700, exist_ok=True)
save_punkt_params(PunktParameters(), "nltk/tokenizers/punkt_tab/english")
"""
PROJECT = "[main]\nlanguage=en\nbackend=omikuji\nanalyzer=snowball(english)\nvocab=labels\n"


def package() -> Path:
    return environment("package", f"{HERE.parent}[spark]") / "python"


def python(bench: Bench) -> None:
    def row(data: DataSet) -> list[str]:
        def inside(action: str) -> Run:
            done = run([package(), HERE / "in_python.py", action, data.work])
            return replace(done, seconds=done.json()["seconds"])

        X, Y, model = prepare(data) / "X.train.npz", data.work / "Y.train.npz", data.work / "features.lp"
        contenders: Contenders = {
            "train": partial(labelprune, "train", "--labels", Y, "--features", X, "-o", model),
            "fit": partial(inside, "fit"),
            "predict": partial(labelprune, "predict", model, "--features", X, "-o", data.work / "out.tsv"),
            "in Python": partial(inside, "predict"),
        }
        train, fit, predict, inner = (done.seconds for done in bench.in_turn(contenders).values())
        return [data.name, f"{fit:.3g} / {train:.3g}", f"{inner:.3g} / {predict:.3g}"]

    table("`Tagger` / the command", ["Set", "Training, s", "Prediction, s"], map(row, labelled_sets(bench)))


def features(bench: Bench) -> None:
    columns = ["tag", "tag in Python", "predict", "in Python", "HTTP", "Spark"]
    found = []
    for size in CATALOGUES:
        folder = WORK / f"catalogue-{size}"
        catalogue.write(folder, size)
        found.append(run([package(), HERE / "in_interfaces.py", folder, LABELPRUNE, bench.runs]).json())

    def cell(feature: str, column: str) -> str:
        return " / ".join(f"{each[feature][column]:.2g}" for each in found if column in each[feature])

    rows = ([feature, *(cell(feature, column) for column in columns)] for feature in found[0])
    table(f"Seconds for {' / '.join(f'{size:,}' for size in CATALOGUES)} items", ["Feature", *columns], rows)


def spark(bench: Bench) -> None:
    def rows(data: DataSet) -> Iterator[list[object]]:
        labels = read(known(data))
        edges = read(data.file("edges.tsv")).with_columns(pl.col("^weight$").cast(pl.Float32))
        edges = edges if "weight" in edges else edges.with_columns(weight=1.0)
        labels.write_parquet(data.work / "labels.parquet")
        edges.write_parquet(data.work / "edges.parquet")
        count = len(edges)
        del labels, edges
        inputs = ["--labels", data.work / "labels.parquet", "--graph", data.work / "edges.parquet"]
        labelprune("train", *inputs, "-o", data.work / "spark.lp")
        rounds = 2 if count < MOST_FOR_TWO_ROUNDS else 1
        for job in run([package(), HERE / "on_spark.py", data.work, bench.runs, rounds]).json()["jobs"]:
            in_sql = "" if job["in_sql"] is None else f"{job['in_sql']:.1f}".replace("inf", "Stopped")
            times = [f"{job['seconds']:.1f}", in_sql, f"{job['on_one_machine']:.1f}"]
            yield [data.name, count, job["name"], *times, f"{job['shuffled'] / count:.0f}", f"{job['equal']:.3%}"]

    times = ["Seconds", "Spark SQL", "One machine"]
    header = ["Set", "Edges", "Job", *times, "Bytes shuffled an edge", "Rows as on one machine"]
    table("On two executors", header, (row for data in with_graph(bench) for row in rows(data)))


def train_annif(data: DataSet, annif: Path, folder: Path) -> None:
    uri = "<http://example.org/" + pl.col("label").rank("dense").cast(pl.String) + ">"
    pairs = read(data.file("train.tsv")).with_columns(uri=uri)
    corpus = pairs.group_by("item").agg(pl.col("uri").str.join(" ")).join(read(data.file("texts.tsv")), on="item")
    for name, rows in (("vocab", pairs.select("uri", "label").unique()), ("train", corpus.select("text", "uri"))):
        rows.write_csv(folder / f"{name}.tsv", include_header=False, quote_style="never", separator="\t")
    (folder / "projects.cfg").write_text(PROJECT)
    # Annif would otherwise try to download NLTK's sentence splitter.
    for words in (
        [annif.with_name("python"), "-c", PUNKT],
        [annif, "load-vocab", "labels", "vocab.tsv", "--language", "en"],
        [annif, "train", "main", "train.tsv"],
    ):
        subprocess.run(list(map(str, words)), cwd=folder, check=True, capture_output=True)


def server(bench: Bench) -> None:
    def load(url: str, bodies: Path, clients: int) -> str:
        return run(
            [
                "wrk",
                "-t1",
                f"-c{clients}",
                "-d8s",
                "--timeout",
                "30s",
                "--latency",
                "-s",
                HERE / "post.lua",
                url,
                "--",
                bodies,
            ]
        ).output

    def megabytes(process: int) -> int:
        return int(Path(f"/proc/{process}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") // 10**6

    def rows(data: DataSet) -> Iterator[list[object]]:
        annif, folder = environment("annif", "annif[omikuji]==1.5.0") / "annif", data.work / "served"
        folder.mkdir(exist_ok=True)
        os.environ["NLTK_DATA"] = str(folder / "nltk")
        if not (folder / "data" / "projects" / "main" / "omikuji-model").exists():
            train_annif(data, annif, folder)
        texts, names = data.file("texts.tsv"), data.file("names.tsv")
        labelprune(
            "train", "--labels", data.file("train.tsv"), "--texts", texts, "--names", names, "-o", folder / "main.lp"
        )
        tested = read(texts).join(read(data.file("test.tsv")), on="item", how="semi")["text"].sample(2000, seed=0)
        bodies = [urllib.parse.urlencode({"text": text}) for text in tested]
        (folder / "good").write_text("\n".join(bodies))
        (folder / "mixed").write_text("\nlimit=many\n".join(bodies))
        for name, command, loads in (
            ("Annif", [annif, "run"], [("good", 1), ("good", 8)]),
            (
                "labelprune",
                [LABELPRUNE, "serve", "main.lp", "--threads", THREADS],
                [("good", 1), ("good", 8)] + [("mixed", 600)] * 3,
            ),
        ):
            with serving(command, folder, "/v1/projects/main/suggest", b"text=theory") as (url, first, process):
                for kind, clients in loads:
                    report = load(url, folder / kind, clients)
                    assert kind == "mixed" or "Non-2xx" not in report, report
                    figures = (re.findall(rf"\n\s*{key}\s+(\S+)", report)[0] for key in ("Requests/sec:", "50%", "99%"))
                    yield [name, f"{first:.2f}", f"{clients}, {kind}", *figures, megabytes(process)]

    header = ["Server", "First answer, s", "Clients, requests", "Requests/s", "Median", "99%", "MB"]
    for data in bench.having("train.tsv", "test.tsv", "texts.tsv", "names.tsv"):
        table(f"Serving {data.name}", header, rows(data))
