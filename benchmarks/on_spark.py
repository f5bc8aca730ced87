"""Times propagation on two executors, Parquet to Parquet, beside the same job in plain Spark SQL."""

import json
import os
import statistics
import sys
import time
from pathlib import Path

import pyarrow.compute as pc
import pyarrow.parquet as pq
import pyspark
from pyspark.sql import DataFrame, SparkSession, Window
from pyspark.sql import functions as F

import labelprune
from labelprune import spark as cluster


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


def measure(spark: SparkSession, folder: Path, rounds: int, runs: int) -> list[float]:
    paths = [str(folder / name) for name in ("labels.parquet", "edges.parquet")]

    def timed(name: str) -> tuple[float, int]:
        start, before, (labels, edges) = time.perf_counter(), shuffled_bytes(spark), map(spark.read.parquet, paths)
        scores = cluster.propagate(labels, edges, rounds=rounds) if name == "ours" else in_sql(labels, edges, rounds)
        scores.write.mode("overwrite").parquet(str(folder / name))
        return time.perf_counter() - start, shuffled_bytes(spark) - before

    ours, sql = zip(*((timed("ours"), timed("sql")) for _ in range(runs)), strict=True)
    expected = labelprune.propagate(paths[0], paths[1], rounds=rounds)
    both = expected.join(pq.read_table(folder / "ours"), ["item", "label"], right_suffix=" there", join_type="inner")
    equal = pc.sum(pc.less(pc.abs(pc.subtract(both["score"], both["score there"])), 1e-5)).as_py() / len(expected)
    return [*(statistics.median(seconds for seconds, _ in times) for times in (ours, sql)), ours[-1][1], equal]


if __name__ == "__main__":
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", SPARK_HOME=pyspark.__path__[0], PYSPARK_PYTHON=sys.executable)
    settings = dict.fromkeys(["spark.driver.host", "spark.driver.bindAddress"], "127.0.0.1") | {
        "spark.ui.enabled": "false",
        "spark.executor.memory": "3g",
        "spark.driver.memory": "2g",
        "spark.sql.shuffle.partitions": "8",
    }
    session = SparkSession.builder.master("local-cluster[2,1,3072]").config(map={**settings}).getOrCreate()
    # Both run once on a few rows, so that neither is timed on starting workers or on a cold JVM.
    labels, edges = (session.read.parquet(f"{sys.argv[1]}/{name}.parquet").limit(3000) for name in ("labels", "edges"))
    for scores in (cluster.propagate(labels, edges), in_sql(labels, edges, 1)):
        scores.write.mode("overwrite").parquet(f"{sys.argv[1]}/warm")
    jobs = {"one round": 1, "two rounds": 2}
    print(json.dumps({job: measure(session, Path(sys.argv[1]), n, int(sys.argv[2])) for job, n in jobs.items()}))
