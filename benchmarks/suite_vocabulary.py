"""Sets with a vocabulary, beside Annif's ensemble of `mllm` and `omikuji`. To run this suite alone:

    python benchmarks/suite_vocabulary.py DATA --sets tib-small,gutenberg-small,makupalat

A set's vocabulary is its names.tsv or vocabulary.ttl.gz, or the file that --vocabulary SET=FILE names.
Annif's mix and thresholds are the best on the test items. It runs once, and its scores and timings are
kept in .work/SET/annif; delete that to run it again.

LABELPRUNE_RELEASED names a released binary, as a third contender. ANNIF_PYTHON names a Python that has
annif[omikuji] 1.5; without it, one is installed.
"""

import argparse
import gzip
import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import polars as pl
from harness import (
    GAMMAS,
    HERE,
    LABELPRUNE,
    THREADS,
    Bench,
    DataSet,
    Run,
    environment,
    evaluate,
    fresh,
    percent,
    run,
    table,
)

# The one language that Annif analyses each set in.
LANGUAGES = {"tib-small": "de", "gutenberg-small": "en", "makupalat": "fi"}
MLLM_SHARES = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0)
RANKED = 5
SKOS = "http://www.w3.org/2004/02/skos/core#"
BONSAI = "cluster_balanced=False\ncluster_k=100\nmax_depth=3\n"


def read(path: Path) -> pl.DataFrame:
    return pl.read_csv(path, separator="\t", quote_char=None, infer_schema=False)


def write(frame: pl.DataFrame, path: Path, *, header: bool = True) -> Path:
    frame.write_csv(path, separator="\t", quote_style="never", include_header=header)
    return path


@dataclass(frozen=True)
class Task:
    """A data set, with the texts of its examples and of its test items apart."""

    data: DataSet
    vocabulary: Path
    train_texts: Path
    test_texts: Path

    @classmethod
    def of(cls, data: DataSet, vocabulary: Path) -> "Task":
        texts = read(data.file("texts.tsv"))

        def part(name: str) -> Path:
            own = texts.join(read(data.file(f"{name}.tsv")), on="item", how="semi", maintain_order="left")
            return write(own, data.work / f"{name}-texts.tsv")

        return cls(data, vocabulary, part("train"), part("test"))

    @property
    def is_skos(self) -> bool:
        return ".ttl" in self.vocabulary.suffixes

    @property
    def annif(self) -> Path:
        return self.data.work / "annif"

    def judged(self, scores: pl.DataFrame) -> pl.DataFrame:
        """The scores, with whether each is a `hit`."""
        truth = read(self.data.file("test.tsv")).unique().with_columns(hit=True)
        return scores.join(truth, on=["item", "label"], how="left").with_columns(pl.col("hit").fill_null(False))

    def gain(self, predictions: Path, gamma: float) -> float:
        return float(evaluate(self.data.file("test.tsv"), predictions, "--gamma", gamma)["gain"])

    def ndcg(self, predictions: Path) -> float:
        return float(evaluate(self.data.file("test.tsv"), predictions)["ndcg_at"][str(RANKED)])


@dataclass(frozen=True)
class Result:
    gains: list[float]
    ndcg: float
    train_seconds: float
    predict_seconds: float
    calibration: tuple[str, str] = ("", "")

    def cells(self, annif: "Result") -> list[str]:
        train = f"{self.train_seconds:.2f} ({annif.train_seconds / self.train_seconds:.0f}×)"
        predict = f"{self.predict_seconds:.2f} ({annif.predict_seconds / self.predict_seconds:.0f}×)"
        return [*map(percent, self.gains), f"{self.ndcg:.3f}", train, predict, *self.calibration]


def write_as_skos(task: Task, language: str) -> pl.DataFrame:
    """Gives Annif every name as one of its language, since it reads no others. Returns each label's URI."""
    names = read(task.vocabulary).select("label", name=pl.coalesce("name", "label"))
    unlisted = read(task.data.file("train.tsv")).drop_nulls().join(names, on="label", how="anti")
    names = pl.concat([names, unlisted.select("label", name="label")]).unique(maintain_order=True)
    uris = {}
    with open(task.annif / "vocabulary.ttl", "w", encoding="utf-8") as out:
        print(f"@prefix skos: <{SKOS}> .", file=out)
        for number, (label, own) in enumerate(names.group_by("label", maintain_order=True).agg("name").iter_rows()):
            uris[label] = f"http://example.org/{number}"
            preferred, *others = (f"{json.dumps(name, ensure_ascii=False)}@{language}" for name in own)
            alternates = "".join(f" ; skos:altLabel {name}" for name in others)
            print(f"<{uris[label]}> a skos:Concept ; skos:prefLabel {preferred}{alternates} .", file=out)
    return pl.DataFrame({"label": list(uris), "uri": list(uris.values())})


def run_annif(task: Task) -> None:
    folder = fresh(task.annif)
    folder.mkdir()
    language = LANGUAGES[task.data.name]
    common = f"language={language}\nvocab=vocabulary\nanalyzer=simplemma({language})\n"
    (folder / "projects.cfg").write_text(f"[mllm]\nbackend=mllm\n{common}[omikuji]\nbackend=omikuji\n{common}{BONSAI}")
    truth = read(task.data.file("train.tsv")).drop_nulls()
    uris = None
    if task.is_skos:
        packed = task.vocabulary.read_bytes()
        (folder / "vocabulary.ttl").write_bytes(gzip.decompress(packed) if task.vocabulary.suffix == ".gz" else packed)
        truth = truth.with_columns(uri="label")
    else:
        uris = write_as_skos(task, language)
        truth = truth.join(uris, on="label")
    subjects = truth.group_by("item").agg(("<" + pl.col("uri") + ">").str.join(" ").alias("uris"))
    corpus = read(task.train_texts).join(subjects, on="item", maintain_order="left")
    write(corpus.select("text", "uris"), folder / "train.tsv", header=False)
    write(read(task.test_texts), folder / "texts.tsv")

    python = os.environ.get("ANNIF_PYTHON") or environment("annif", "annif[omikuji]==1.5.0") / "python"
    seconds = {}
    for step in ("load", "train", "predict"):
        seconds[step] = run([python, HERE / "peer_annif.py", folder, step]).json()["seconds"]
    scores = read(folder / "scores.tsv").cast({"score": pl.Float64})
    scores = scores.with_columns(label="uri") if uris is None else scores.join(uris, on="uri")
    scores.write_parquet(folder / "scores.parquet")
    (folder / "seconds.json").write_text(json.dumps(seconds))


def measure_annif(task: Task) -> Result:
    """Annif's ensemble is a weighted mean of its backends' scores, so every mix comes from one run."""
    if not (task.annif / "seconds.json").exists():
        run_annif(task)
    scores = pl.read_parquet(task.annif / "scores.parquet")
    predictions = task.data.work / "mixed.tsv"
    best_savings = dict.fromkeys(GAMMAS, 0.0)
    gains = dict.fromkeys(GAMMAS, 0.0)
    ndcg = 0.0
    for share in MLLM_SHARES:
        weight = pl.when(pl.col("backend") == "mllm").then(share).otherwise(1 - share)
        mixed = scores.group_by("item", "label").agg((pl.col("score") * weight).sum()).filter(pl.col("score") > 0)
        ranked = task.judged(mixed).sort("score", "item", "label", descending=True)
        ndcg = max(ndcg, task.ndcg(write(ranked.group_by("item").head(RANKED), predictions)))
        for gamma in GAMMAS:
            # A threshold takes all of a tie, so only the last row of each score is a place to cut.
            savings = ranked.select("score", saving=(pl.col("hit") - gamma).cum_sum()).unique("score", keep="last")
            for threshold, saving in savings.top_k(1, by="saving").iter_rows():
                if saving > best_savings[gamma]:
                    best_savings[gamma] = saving
                    gains[gamma] = task.gain(write(ranked.filter(pl.col("score") >= threshold), predictions), gamma)
    seconds = json.loads((task.annif / "seconds.json").read_text())
    return Result(list(gains.values()), ndcg, seconds["train"], seconds["predict"])


def calibration_error(pairs: pl.DataFrame) -> str:
    """The mean gap between stated and real precision over tenths of probability, and the number of pairs."""
    if pairs.is_empty():
        return "none emitted"
    tenths = pairs.group_by((pl.col("score") * 10).floor().clip(0, 9).alias("tenth"))
    gaps = tenths.agg((pl.col("score").sum() - pl.col("hit").sum()).abs())["score"]
    return f"{percent(float(gaps.sum()) / len(pairs))} ({len(pairs):,})"


@dataclass(frozen=True)
class Contender:
    """A build of labelprune on one task."""

    name: str
    binary: Path
    task: Task
    names: Path

    @property
    def model(self) -> Path:
        return self.task.data.work / f"vocabulary-{self.name}.lp"

    @property
    def predictions(self) -> Path:
        return self.model.with_suffix(".tsv")

    def run(self, *arguments: object) -> Run:
        return run([self.binary, *arguments, "--threads", THREADS, "--quiet"])

    def train(self) -> Run:
        examples = ["--labels", self.task.data.file("train.tsv"), "--texts", self.task.train_texts]
        return self.run("train", *examples, "--names", self.names, "-o", fresh(self.model))

    def predict(self, *cut: object) -> Run:
        return self.run("predict", self.model, "--texts", self.task.test_texts, *cut, "-o", fresh(self.predictions))

    def result(self, trained: Run, predicted: Run) -> Result:
        gains = []
        for gamma in GAMMAS:
            self.predict("--gamma", gamma)
            gains.append(self.task.gain(self.predictions, gamma))
        self.predict("--top", RANKED)
        ndcg = self.task.ndcg(self.predictions)
        self.predict("--gamma", min(GAMMAS))
        pairs = self.task.judged(read(self.predictions).cast({"score": pl.Float64}))
        unseen = pairs.join(read(self.task.data.file("train.tsv")), on="label", how="anti")
        errors = calibration_error(pairs), calibration_error(unseen)
        return Result(gains, ndcg, trained.seconds, predicted.seconds, errors)


def measure(bench: Bench, task: Task) -> Iterator[list[str]]:
    annif = measure_annif(task)
    yield [task.data.name, "Annif", *annif.cells(annif)]
    contenders = [Contender("labelprune", LABELPRUNE, task, task.vocabulary)]
    if released := os.environ.get("LABELPRUNE_RELEASED"):
        names = task.annif / "names.tsv" if task.is_skos else task.vocabulary
        contenders.append(Contender("released", Path(released), task, names))
    trained = bench.in_turn({each.name: each.train for each in contenders})
    predicted = bench.in_turn({each.name: partial(each.predict, "--gamma", min(GAMMAS)) for each in contenders})
    for each in contenders:
        yield [task.data.name, each.name, *each.result(trained[each.name], predicted[each.name]).cells(annif)]


def vocabulary(bench: Bench, given: Mapping[str, Path] | None = None) -> None:
    def lines() -> Iterator[list[str]]:
        for data in bench.having("train.tsv", "test.tsv", "texts.tsv"):
            if data.name not in LANGUAGES:
                continue
            own = (data.file(name) for name in ("names.tsv", "vocabulary.ttl.gz") if data.has(name))
            if path := (given or {}).get(data.name) or next(own, None):
                yield from measure(bench, Task.of(data, path))
            else:
                yield [data.name, "It has no vocabulary"]

    quality = [*(f"Gain at {gamma}" for gamma in GAMMAS), f"nDCG@{RANKED}"]
    times = ["Train, s (speed-up)", "Predict, s (speed-up)"]
    calibration = ["Calibration error (pairs)", "Among labels with no example"]
    table("With a vocabulary, beside Annif", ["Set", "Tool", *quality, *times, *calibration], lines())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="a folder with a folder for each data set")
    parser.add_argument("--sets", default=",".join(LANGUAGES), help="any of %(default)s")
    parser.add_argument("--vocabulary", action="append", default=[], metavar="SET=FILE", help="a table or Turtle")
    parser.add_argument("--runs", type=int, default=3, help="timings of labelprune to take the median of")
    arguments = parser.parse_args()
    names = arguments.sets.split(",")
    if unknown := set(names) - set(LANGUAGES):
        parser.error(f"no such set: {', '.join(unknown)}")
    given = {name: Path(path).resolve() for name, _, path in (each.partition("=") for each in arguments.vocabulary)}
    vocabulary(Bench([DataSet(arguments.data.resolve() / name) for name in names], arguments.runs), given)


if __name__ == "__main__":
    main()
