"""The paper's job on Spark: DataFrames in and out, with the columns of the command's tables.

Spark joins and shuffles, and the command's own code checks the rows and does the sums and cuts. Only
the distinct labels and a few examples' names ever come to the driver.
Each executor needs this package installed.
"""

import functools
import hashlib
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyspark import Broadcast, SparkFiles
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from labelprune import _native
from labelprune._tables import arguments
from labelprune.jobs import Model

__all__ = ["predict", "propagate", "prune"]

Batches = Iterator[pa.RecordBatch]
PREDICTIONS = "item string, label string, score float"
VERDICTS = "label string, examples long, tp long, fp long, precision float, harm float, verdict string"
VECTORS = "key string, vector binary"
# The rows of the labels that are first looked for among the edges. They are few enough to broadcast.
PROBED_ROWS = 10_000


def _each(frame: DataFrame, step: Callable[[pa.RecordBatch], pa.Table], schema: str) -> DataFrame:
    return frame.mapInArrow(lambda batches: (part for batch in batches for part in step(batch).to_batches()), schema)


def _clean(frame: DataFrame, kind: str, *names: str) -> DataFrame:
    """The rows as the command reads them. Wrong columns are refused now, and wrong values in the job."""
    _native.clean(kind, frame.limit(0).toArrow())
    schema = "first string, second string, number float"
    rows = _each(frame, lambda batch: _native.clean(kind, pa.table(batch)), schema)
    return rows.select(*(rows[column].alias(name) for column, name in zip(rows.columns, names, strict=False)))


def _clean_vectors(frame: DataFrame) -> DataFrame:
    _native.clean_vectors(frame.limit(0).toArrow())
    schema = "item string, vector array<float>"
    return _each(frame, lambda batch: pa.table(_native.clean_vectors(pa.table(batch))), schema)


def _truth(labels: DataFrame, parents: DataFrame | None) -> DataFrame:
    truth = _clean(labels, "labels", "item", "label")
    if parents is None:
        return truth
    return truth.union(truth.join(_clean(parents, "parents", "label", "parent"), "label").select("item", "parent"))


def _share_an_item(truth: DataFrame, edges: DataFrame) -> bool:
    """A search for a few examples needs no shuffle and stops at its first hit. Only if it fails are all joined."""
    examples = truth.select("item")
    probes = (F.broadcast(examples.limit(PROBED_ROWS)), examples)
    return any(not edges.join(probe, "item", "semi").isEmpty() for probe in probes)


@functools.lru_cache(maxsize=1)
def _label_set(names: "Broadcast[pa.RecordBatch]") -> _native.LabelSet:
    return _native.LabelSet(names.value)


def _means(rows: DataFrame, key: str, labels: int, limit: int) -> tuple[DataFrame, Callable[[Batches], Batches]]:
    """The rows sorted by key, and the step that turns them into each key's weighted mean vector."""

    def step(batches: Batches) -> Batches:
        means = _native.Means(labels, limit)
        yield from map(means.add, batches)
        yield means.add(None)

    return rows.select(key, "weight", "vector").repartition(key).sortWithinPartitions(key), step


def propagate(
    labels: DataFrame,
    graph: DataFrame,
    *,
    rounds: int = _native.DEFAULT_ROUNDS,
    top: int = _native.DEFAULT_TOP,
    profile: int = _native.DEFAULT_PROFILE,
    union: bool = False,
    parents: DataFrame | None = None,
) -> DataFrame:
    """Spreads labels over a click graph, and returns the scores of the items that have none."""
    if not 1 <= rounds <= _native.MOST_ROUNDS or min(top, profile) < 0:
        raise ValueError(f"rounds must be at least 1 and at most {_native.MOST_ROUNDS}, and top and profile at least 0")
    top, profile = (0, 0) if union else (top, profile)
    truth, edges = _truth(labels, parents), _clean(graph, "graph", "query", "item", "weight")
    if not _share_an_item(truth, edges):
        raise ValueError("the graph shares no item with the labels; name the items alike in both")
    distinct = truth.select("label").distinct().toArrow()["label"].combine_chunks()
    names, count = labels.sparkSession.sparkContext.broadcast(pa.record_batch({"label": distinct})), len(distinct)

    def mean(rows: DataFrame, key: str, limit: int) -> DataFrame:
        rows, step = _means(rows, key, count, limit)
        return rows.mapInArrow(step, VECTORS).withColumnRenamed("key", key)

    lists = truth.groupBy("item").agg(F.collect_list("label"))
    examples = _each(lists, lambda batch: pa.table(_label_set(names).pack(batch)), VECTORS).toDF("item", "vector")
    others = edges.join(truth.select("item"), "item", "anti")
    profiles = mean(edges.join(examples, "item"), "query", profile)
    for _ in range(1, rounds):
        passed_on = examples.union(mean(others.join(profiles, "query", "left"), "item", 0))
        profiles = mean(edges.join(passed_on, "item", "left"), "query", profile)

    rows, step = _means(others.join(profiles, "query", "left"), "item", count, top)
    return rows.mapInArrow(
        lambda batches: (part for means in step(batches) for part in _label_set(names).unpack(means).to_batches()),
        PREDICTIONS,
    )


def prune(
    labels: DataFrame,
    scores: DataFrame,
    gamma: float,
    *,
    predictions: DataFrame | None = None,
    parents: DataFrame | None = None,
) -> DataFrame:
    """Returns the paper's verdicts on a classifier's `scores`, or else `predictions` less the pruned labels.

    The classifier must not have trained on the items of `labels`.
    """
    _native.check_gamma(gamma)
    pairs = _truth(labels, parents).select("item", "label", F.lit(1).alias("true"), F.lit(0).alias("said"))
    said = _clean(scores, "scores", "item", "label").join(pairs.select("item"), "item", "semi")
    if said.isEmpty() and not scores.isEmpty():
        raise ValueError("the scores share no item with the labels; name the items alike in both")
    pairs = pairs.union(said.select("item", "label", F.lit(0), F.lit(1))).groupBy("item", "label").max("true", "said")
    true, predicted = F.col("max(true)"), F.col("max(said)")
    counts = pairs.groupBy("label").agg(F.sum(true), F.sum(true * predicted), F.sum((1 - true) * predicted))
    verdicts = _each(counts, lambda batch: _native.verdicts(batch, gamma), VERDICTS)
    if predictions is None:
        return verdicts.orderBy(F.desc("harm"), "label")
    rows = _clean(predictions, "scores", "item", "label", "score").where("label != ''")
    return (
        rows.join(verdicts.where("verdict = 'prune'"), "label", "anti")
        .groupBy("item", "label")
        .agg(F.max("score").alias("score"))
    )


@functools.cache
def _shipping_folder() -> "tempfile.TemporaryDirectory[str]":
    return tempfile.TemporaryDirectory(prefix="labelprune-")


def _ship(frame: DataFrame, model: Path) -> str:
    """Sends a copy of the model to the executors once. Spark allows one content for each name."""
    status = model.stat()
    name = hashlib.sha256(f"{model.resolve()} {status.st_mtime_ns} {status.st_size}".encode()).hexdigest() + ".lp"
    copy = Path(_shipping_folder().name) / name
    if not copy.exists():
        shutil.copyfile(model, copy)
    if not any(shipped.endswith(name) for shipped in frame.sparkSession.sparkContext.listFiles):
        frame.sparkSession.sparkContext.addFile(str(copy))
    return name


@functools.lru_cache(maxsize=1)
def _shipped(name: str) -> Model:
    """The file is Spark's own copy, which never changes, so an executor's workers can share it."""
    return Model(_native.Model.map(SparkFiles.get(name)))


def _whole_items(batches: Batches) -> Iterator[pa.Table]:
    """Regroups rows that are sorted by item, so that no item is split."""
    waiting: list[pa.RecordBatch] = []
    for batch in filter(len, batches):
        last = pc.index(batch["item"], batch["item"][-1]).as_py()
        if last > 0 or (waiting and waiting[0]["item"][0] != batch["item"][0]):
            yield pa.Table.from_batches([*waiting, batch[:last]])
            waiting = []
        waiting.append(batch[last:])
    if waiting:
        yield pa.Table.from_batches(waiting)


def _settle(promise: _native.Promise, rows: DataFrame, survey: Callable[[pa.Table], _native.Promise | None]) -> float:
    """The gamma that keeps a promise over all the rows' items, which takes a pass over them."""

    def step(batches: Batches) -> Batches:
        parts = filter(None, map(survey, _whole_items(batches)))
        if total := next(parts, None):
            for part in parts:
                total.merge(part.json())
            yield pa.record_batch({"promise": [total.json()]})

    for row in rows.mapInArrow(step, "promise string").collect():
        promise.merge(row.promise)
    expected = promise.expected_precision()
    outcome = "no label is that likely" if expected is None else f"expect {expected:.1%} of the labels to be right"
    print(f"labelprune: at gamma {promise.gamma()}, {outcome}.", file=sys.stderr)
    return promise.gamma()


def predict(
    model: str | os.PathLike[str],
    *,
    graph: DataFrame | None = None,
    texts: DataFrame | None = None,
    features: DataFrame | None = None,
    scores: DataFrame | Sequence[DataFrame] = (),
    gamma: float | None = None,
    precision: float | None = None,
    top: int | None = None,
    drop: Sequence[str] | None = None,
    language: str | None = None,
) -> DataFrame:
    """Labels every item of the inputs with a model file that the driver can read.

    `features` has the columns `item` and `vector` or `embedding`, an array of numbers.
    A promised precision is kept over all the items: this call then passes over them, and prints the gamma.
    """
    given = [("graph", graph), ("texts", texts), ("features", features)]
    given += [("scores", each) for each in ([scores] if isinstance(scores, DataFrame) else scores)]
    inputs = [(kind, frame) for kind, frame in given if frame is not None]
    if not inputs:
        raise ValueError("there is nothing to label: give graph, texts, features or scores")
    drop = None if drop is None else list(drop)
    columns = {"graph": ("query", "weight"), "texts": ("text", "unused"), "scores": ("label", "score")}
    kinds = [kind for kind, _ in inputs]

    def keywords(rows: pa.Table) -> dict[str, Any]:
        tables: dict[str, Any] = {"scores": []}
        for number, kind in enumerate(kinds):
            own = rows.filter(pc.field("input") == number)
            if kind == "features":
                own = own.select(["item", "vector"])
            else:
                own = own.select(["item", "value", "number"]).rename_columns(["item", *columns[kind]])
            tables[kind] = [*tables[kind], own] if kind == "scores" else own
        return tables | {"drop": drop, "threads": 1}

    def survey(model: Model, rows: pa.Table) -> _native.Promise | None:
        return model._native.survey(arguments(**keywords(rows), gamma=gamma, precision=precision, top=top))

    def long(number: int, kind: str, frame: DataFrame) -> DataFrame:
        names = ("value", "item", "number") if kind == "graph" else ("item", "value", "number")
        rows = _clean_vectors(frame) if kind == "features" else _clean(frame, kind, *names)
        # Tied scores and the parts of a text go by the order of their rows, which a shuffle would lose.
        return rows.withColumns({"input": F.lit(number), "position": F.monotonically_increasing_id()})

    rows = functools.reduce(
        lambda rows, more: rows.unionByName(more, allowMissingColumns=True),
        (long(number, *each) for number, each in enumerate(inputs)),
    )
    # A wrong model or cut is refused now, rather than in every task.
    loaded = Model.load(model)
    schema = f"{PREDICTIONS}, name string" if loaded._native.has_names(language) else PREDICTIONS
    promise = survey(loaded, rows.limit(0).toArrow())
    name = _ship(rows, Path(model))
    rows = rows.repartition("item").sortWithinPartitions("item", "position")
    cut: dict[str, Any] = {"gamma": gamma, "top": top}
    if promise is not None:
        cut = {"gamma": _settle(promise, rows, lambda own: survey(_shipped(name), own))}

    def label(batches: Batches) -> Batches:
        for own in _whole_items(batches):
            yield from _shipped(name).predict(**keywords(own), **cut, language=language).to_batches()

    return rows.mapInArrow(label, schema)
