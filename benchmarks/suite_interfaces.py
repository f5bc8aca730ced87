"""The Python package beside the command, Spark beside plain Spark SQL, and the server beside Annif's."""

import os
import re
import socket
import subprocess
import time
import urllib.parse
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import polars as pl
from harness import HERE, LABELPRUNE, THREADS, Bench, Contenders, DataSet, Run, environment, labelprune, run, table
from matrices import prepare, read
from suite_default import labelled_sets
from suite_files import known, with_graph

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


def spark(bench: Bench) -> None:
    def rows(data: DataSet) -> Iterator[list[object]]:
        read(known(data)).write_parquet(data.work / "labels.parquet")
        edges = read(data.file("edges.tsv")).with_columns(pl.col("^weight$").cast(pl.Float32))
        (edges if "weight" in edges else edges.with_columns(weight=1.0)).write_parquet(data.work / "edges.parquet")
        for job, (ours, sql, shuffled, equal) in (
            run([package(), HERE / "on_spark.py", data.work, bench.runs]).json().items()
        ):
            yield [
                data.name,
                len(edges),
                job,
                f"{ours:.1f} / {sql:.1f}",
                f"{shuffled / len(edges):.0f}",
                f"{equal:.3%}",
            ]

    header = ["Set", "Edges", "Job", "Seconds / Spark SQL", "Bytes shuffled an edge", "Rows as on one machine"]
    table("On two executors", header, (row for data in with_graph(bench) for row in rows(data)))


@contextmanager
def serving(command: list[object], folder: Path) -> Iterator[tuple[str, float, int]]:
    """Starts a server on loopback. Gives its address, the seconds to its first answer, and its process id."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url, start = f"http://127.0.0.1:{port}/v1/projects/main/suggest", time.perf_counter()
    words = [*map(str, command), "--host", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen(words, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None:
                try:
                    urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, b"text=theory").read()
                    break
                except urllib.error.URLError as error:
                    if not isinstance(error.reason, ConnectionRefusedError):
                        raise
                    time.sleep(0.005)
            yield url, time.perf_counter() - start, process.pid
        finally:
            process.terminate()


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
            with serving(command, folder) as (url, first, process):
                for kind, clients in loads:
                    report = load(url, folder / kind, clients)
                    assert kind == "mixed" or "Non-2xx" not in report, report
                    figures = (re.findall(rf"\n\s*{key}\s+(\S+)", report)[0] for key in ("Requests/sec:", "50%", "99%"))
                    yield [name, f"{first:.2f}", f"{clients}, {kind}", *figures, megabytes(process)]

    header = ["Server", "First answer, s", "Clients, requests", "Requests/s", "Median", "99%", "MB"]
    for data in bench.having("train.tsv", "test.tsv", "texts.tsv", "names.tsv"):
        table(f"Serving {data.name}", header, rows(data))
