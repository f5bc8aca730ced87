"""Starts Spark on loopback, with two executor processes of one core each."""

import os
import sys

import pyspark
from pyspark.sql import SparkSession

SETTINGS = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.executor.memory": "3g",
    "spark.driver.memory": "2g",
    "spark.sql.shuffle.partitions": "8",
}


def start() -> SparkSession:
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", SPARK_HOME=pyspark.__path__[0], PYSPARK_PYTHON=sys.executable)
    return SparkSession.builder.master("local-cluster[2,1,3072]").config(map={**SETTINGS}).getOrCreate()
