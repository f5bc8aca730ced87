import json
import os
import signal
import sys
from pathlib import Path

import polars as pl
import pyspark
import pytest
from polars.testing import assert_frame_equal
from pyspark.sql import SparkSession

import labelprune
from labelprune import spark as cluster


@pytest.fixture(scope="module")
def spark():
    """Two executor processes on loopback. Small batches make many keys span two."""
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", SPARK_HOME=pyspark.__path__[0], PYSPARK_PYTHON=sys.executable)
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.sql.shuffle.partitions": "4",
        "spark.sql.adaptive.coalescePartitions.enabled": "false",
        "spark.sql.execution.arrow.maxRecordsPerBatch": "500",
    }
    session = SparkSession.builder.master("local-cluster[2,1,1024]").config(map=settings).getOrCreate()
    yield session
    session.stop()


@pytest.fixture(scope="module")
def tables(demo):
    names = ("labels", "answers", "edges", "texts", "parents")
    tables = {name: pl.read_csv(demo / f"{name}.tsv", separator="\t") for name in names}
    everywhere = tables["texts"].select(query=pl.lit(" everything"), item="item", weight=pl.lit(1, pl.Int64))
    return tables | {"edges": pl.concat([tables["edges"], everywhere])}


@pytest.fixture(scope="module")
def frames(spark, tables, tmp_path_factory):
    folder = tmp_path_factory.mktemp("parquet")
    for name, table in tables.items():
        table.write_parquet(folder / name)
    return {name: spark.read.parquet(str(folder / name)) for name in tables}


def assert_same_scores(frame, expected):
    """Equal up to rounding, which may swap labels of the same score at the end of a ranking."""
    ours = pl.from_arrow(frame.toArrow())
    assert_frame_equal(*(table.select("item", "score").sort("item", "score") for table in (ours, expected)))
    both = ours.join(expected, on=["item", "label"])
    assert len(both) > 0.995 * len(expected) > 10_000
    assert (both["score"] - both["score_right"]).abs().max() < 1e-5


@pytest.mark.parametrize(("rounds", "with_parents"), [(1, True), (2, False)])
def test_propagation_equals_one_machines(frames, tables, rounds, with_parents):
    ours, expected = (
        module.propagate(own["labels"], own["edges"], rounds=rounds, parents=own["parents"] if with_parents else None)
        for module, own in ((cluster, frames), (labelprune, tables))
    )
    assert_same_scores(ours, expected)


def test_propagation_needs_an_item_in_common(spark, monkeypatch):
    labels = spark.createDataFrame([("a", "x"), ("b", "y")], "item string, label string").coalesce(1)
    edges = spark.createDataFrame([("q", "b"), ("q", "c")], "query string, item string").coalesce(1)
    with pytest.raises(ValueError, match="shares no item"):
        cluster.propagate(labels, edges.where("item = 'c'"))
    monkeypatch.setattr(cluster, "PROBED_ROWS", 1)
    assert [(row.item, row.label) for row in cluster.propagate(labels, edges).collect()] == [("c", "y")]


def test_pruning_equals_one_machines(spark, frames, tables, tmp_path):
    scores = labelprune.propagate(tables["labels"], tables["edges"])
    spark.createDataFrame(scores.to_arrow()).repartition(3).write.parquet(str(tmp_path / "scores"))
    frame = spark.read.parquet(str(tmp_path / "scores"))
    for ours, theirs in ((None, None), (frame.union(frame), scores)):
        expected = labelprune.prune(tables["answers"], tmp_path / "scores", 0.3, predictions=theirs)
        pruned = cluster.prune(frames["answers"], frame, 0.3, predictions=ours)
        assert_frame_equal(pl.from_arrow(pruned.toArrow()), expected, check_row_order=False)
    with pytest.raises(ValueError, match="no item"):
        cluster.prune(frames["labels"], frame, 0.3)


def test_prediction_equals_one_machines(frames, tables, demo):
    ours = cluster.predict(demo / "model.lp", graph=frames["edges"], texts=frames["texts"], top=4)
    expected = labelprune.Model.load(demo / "model.lp").predict(graph=tables["edges"], texts=tables["texts"], top=4)
    assert_same_scores(ours, expected)
    with pytest.raises(ValueError, match="query and item"):
        cluster.predict(demo / "model.lp", graph=frames["texts"])


def test_a_precision_is_kept_over_the_whole_run_as_by_the_command(frames, tables, demo, command, tmp_path, capsys):
    tables["edges"].write_parquet(tmp_path / "edges.parquet")
    flags = ["--graph", tmp_path / "edges.parquet", "--precision", "0.8", "-o", tmp_path / "out.parquet", "--json"]
    run = json.loads(command("predict", demo / "model.lp", *flags))
    ours = pl.from_arrow(cluster.predict(demo / "model.lp", graph=frames["edges"], precision=0.8).toArrow())
    assert f"at gamma {run['gamma']}," in capsys.readouterr().err
    assert_frame_equal(ours, pl.read_parquet(tmp_path / "out.parquet"), check_row_order=False)
    assert len(ours) > 1000 and ours["score"].mean() >= 0.8
    # Were it kept for each item alone, none would fall short.
    assert ours.group_by("item").agg(pl.col("score").mean())["score"].min() < 0.8


def test_predictions_have_names_in_the_language_asked_for(spark, tmp_path):
    labels, texts = {"item": ["a"], "label": ["t"]}, {"item": ["a", "b"], "text": ["green tea", "black tea"]}
    names = {"label": ["t", "t"], "name": ["tea", "Tee"], "language": ["en", "de"]}
    labelprune.tag(labels, texts=texts, names=names, rule="none", sources=["names"]).model.save(tmp_path / "m.lp")
    frame = spark.createDataFrame([("c", "tea")], "item string, text string")
    ours = cluster.predict(tmp_path / "m.lp", texts=frame, language="de")
    assert [(row.label, row["name"]) for row in ours.collect()] == [("t", "Tee")]
    with pytest.raises(ValueError, match="choose from de, en"):
        cluster.predict(tmp_path / "m.lp", texts=frame, language="fi")


def test_a_model_brings_its_encoder(spark, foreign):
    rows = [(str(item), foreign.texts[item]) for item in range(900, 1200)]
    ours = cluster.predict(foreign.folder / "model.lp", texts=spark.createDataFrame(rows, "item string, text string"))
    assert {(row.item, row.label): row.score for row in ours.collect()} == pytest.approx(foreign.predicted, abs=1e-7)


def test_vectors_and_tied_scores_give_one_machines_predictions(spark, tmp_path):
    items = [str(item) for item in range(40)]
    labels = {"item": items, "label": [f"l{item % 2}" for item in range(40)]}
    vectors = pl.DataFrame({"item": items, "embedding": [[item % 2.0, 1.0 - item % 2, 0.5] for item in range(40)]})
    tied = pl.DataFrame(
        [(item, f"l{label}") for label in range(30, -1, -1) for item in items], ["item", "label"], orient="row"
    )
    for name, table, source in (("features", vectors, "tree"), ("scores", tied, "scores")):
        model = labelprune.tag(labels, **{name: table}, rule="none", sources=[source], top=1).model
        model.save(tmp_path / f"{name}.lp")
        frame = spark.createDataFrame(table.rows(), table.columns)
        ours = pl.from_arrow(cluster.predict(tmp_path / f"{name}.lp", **{name: frame}).toArrow())
        assert len(ours) == len(items)
        assert_frame_equal(ours, model.predict(**{name: table}), check_row_order=False)


def test_the_job_survives_the_death_of_an_executor(frames, tables, tmp_path):
    def kill_once(batches):
        if pyspark.TaskContext.get().partitionId() == 2 and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            # A worker is the child of Python's daemon, which is the child of the executor.
            executor = Path(f"/proc/{os.getppid()}/stat").read_text().rsplit(")", 1)[1].split()[1]
            os.kill(int(executor), signal.SIGKILL)
        yield from batches

    scores = cluster.propagate(frames["labels"], frames["edges"])
    scores = scores.mapInArrow(kill_once, scores.schema)
    assert_same_scores(scores, labelprune.propagate(tables["labels"], tables["edges"]))
    assert (tmp_path / "killed").exists()
