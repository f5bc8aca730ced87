"""Times propagation and prediction on two executors, Parquet to Parquet, and the former in plain Spark SQL too."""

import json
import math
import statistics
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import executors
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from py4j.protocol import Py4JJavaError
from pyspark.sql import DataFrame, SparkSession, Window
from pyspark.sql import functions as F

import labelprune
from labelprune import spark as cluster

# Plain SQL is stopped at this many times our time, since it would fill a small disk.
PATIENCE = 2.5
LEAST_WAIT = 120


def in_sql(labels: DataFrame, edges: DataFrame, rounds: int) -> DataFrame:
    def mean(edges: DataFrame, vectors: DataFrame, key: str, on: str, limit: int) -> DataFrame:
        shares = edges.withColumn("share", F.col("weight") / F.sum("weight").over(Window.partitionBy(key)))
        sums = shares.join(vectors, on).groupBy(key, "label").agg(F.sum(F.col("share") * F.col("score")).alias("score"))
        place = F.row_number().over(Window.partitionBy(key).orderBy(F.desc("score"), "label"))
        return sums.withColumn("place", place).where(F.col("place") <= limit).drop("place") if limit else sums

    seeds, others = labels.distinct().withColumn("score", F.lit(1.0)), edges.join(labels, "item", "anti")
    profiles = mean(edges.join(labels, "item", "semi"), seeds, "query", "item", 100)
    for _ in range(1, rounds):
        profiles = mean(edges, seeds.unionByName(mean(others, profiles, "item", "query", 0)), "query", "item", 100)
    return mean(others, profiles, "item", "query", 10)


def shuffled_bytes(spark: SparkSession) -> int:
    executors = spark.sparkContext._jsc.sc().statusStore().executorList(True)
    return sum(executors.apply(index).totalShuffleWrite() for index in range(executors.size()))


@dataclass
class Job:
    name: str
    ours: Callable[[], DataFrame]
    on_one_machine: Callable[[], pa.Table]
    in_sql: Callable[[], DataFrame] | None = None


def jobs(spark: SparkSession, folder: Path, most_rounds: int) -> Iterator[Job]:
    labels, edges, model = (str(folder / name) for name in ("labels.parquet", "edges.parquet", "spark.lp"))
    frames = spark.read.parquet(labels), spark.read.parquet(edges)
    for rounds in range(1, most_rounds + 1):
        ours = partial(cluster.propagate, *frames, rounds=rounds)
        alone = partial(labelprune.propagate, labels, edges, rounds=rounds)
        yield Job(f"`propagate`, {rounds} round{'s' * (rounds > 1)}", ours, alone, partial(in_sql, *frames, rounds))
    ours = partial(cluster.predict, model, graph=frames[1])
    yield Job("`predict`", ours, lambda: labelprune.Model.load(model).predict(graph=edges))


def equal_share(expected: pa.Table, found: pa.Table) -> float:
    both = expected.join(found, ["item", "label"], right_suffix=" there", join_type="inner")
    return pc.sum(pc.less(pc.abs(pc.subtract(both["score"], both["score there"])), 1e-5)).as_py() / len(expected)


@contextmanager
def giving_up(spark: SparkSession, seconds: float) -> Iterator[None]:
    timer = threading.Timer(seconds, spark.sparkContext.cancelAllJobs)
    timer.start()
    try:
        yield
    except Py4JJavaError as error:
        if "cancellation of all jobs" not in str(error):
            raise
    finally:
        timer.cancel()


def measure(spark: SparkSession, job: Job, folder: Path, runs: int) -> dict[str, object]:
    def timed(make: Callable[[], DataFrame], name: str) -> float:
        start = time.perf_counter()
        make().write.mode("overwrite").parquet(str(folder / name))
        return time.perf_counter() - start

    ours, sql, shuffled = [], [], 0
    for _ in range(runs):
        before = shuffled_bytes(spark)
        ours.append(timed(job.ours, "ours"))
        shuffled = shuffled_bytes(spark) - before
        if job.in_sql:
            with giving_up(spark, max(PATIENCE * ours[-1], LEAST_WAIT)):
                sql.append(timed(job.in_sql, "sql"))
    start = time.perf_counter()
    expected = job.on_one_machine()
    return {
        "name": job.name,
        "on_one_machine": time.perf_counter() - start,
        "seconds": statistics.median(ours),
        "in_sql": job.in_sql and (statistics.median(sql) if len(sql) == runs else math.inf),
        "shuffled": shuffled,
        "equal": equal_share(expected, pq.read_table(folder / "ours")),
    }


def warm_up(spark: SparkSession, folder: Path) -> None:
    """Both run once on a few rows, so that neither is timed on starting workers or on a cold JVM."""
    labels, edges = (spark.read.parquet(str(folder / f"{name}.parquet")).limit(3000) for name in ("labels", "edges"))
    for scores in (cluster.propagate(labels, edges), in_sql(labels, edges, 1)):
        scores.write.mode("overwrite").parquet(str(folder / "warm"))


if __name__ == "__main__":
    session, work, runs, rounds = executors.start(), Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
    warm_up(session, work)
    print(json.dumps({"jobs": [measure(session, job, work, runs) for job in jobs(session, work, rounds)]}))
