"""Times each feature through the command, Python, HTTP and Spark, on the catalogue in a folder."""

import json
import os
import statistics
import subprocess
import sys
import time
import urllib.parse
import urllib.request
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import executors
import pandas as pd
from pyspark.sql import SparkSession
from servers import serving

import labelprune
from labelprune import spark as cluster

CLIENTS = 2
ITEMS_A_REQUEST = 1000
ITEMS_EXPLAINED = 16
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
Settings = dict[str, Any]


@dataclass
class Feature:
    """Each input and table is named as its keyword and its file are."""

    inputs: list[str]
    tables: list[str] = field(default_factory=list)
    fit: Settings = field(default_factory=dict)
    cut: Settings = field(default_factory=dict)

    @property
    def is_one_table(self) -> bool:
        return self.inputs == ["table"]


FEATURES = {
    "Texts alone": Feature(["texts"]),
    "A vocabulary": Feature(["texts"], tables=["names"]),
    "Words in the graph": Feature(["graph"], tables=["names"]),
    "Vectors": Feature(["features"], tables=["label_features"]),
    "An encoder": Feature(["texts"], tables=["names"], fit={"encoder": ENCODER}),
    "One table": Feature(["table"]),
    "Feedback and review": Feature(["texts"], tables=["feedback"], cut={"review": 3}),
    "A promise": Feature(["texts"], cut={"precision": 0.8}),
}


@dataclass
class Interfaces:
    folder: Path
    binary: str
    runs: int
    spark: SparkSession

    def seconds(self, work: Callable[[], object]) -> float:
        def once() -> float:
            start = time.perf_counter()
            work()
            return time.perf_counter() - start

        return statistics.median(once() for _ in range(self.runs))

    def path(self, name: str) -> Path:
        return next(path for kind in ("csv", "tsv", "parquet") if (path := self.folder / f"{name}.{kind}").exists())

    def frames(self, names: list[str]) -> Settings:
        def read(name: str) -> pd.DataFrame:
            return pd.read_csv(self.path(name)) if name == "table" else pd.read_parquet(self.folder / f"{name}.parquet")

        return {name: read(name) for name in names}

    def command(self, words: list[str], files: list[str], settings: Settings, output: str) -> float:
        for name, value in ({name: self.path(name) for name in files} | settings).items():
            words += [str(value)] if name == "table" else ["--" + name.replace("_", "-"), str(value)]
        words = [self.binary, *words, "-o", output, "--quiet"]
        return self.seconds(partial(subprocess.run, words, cwd=self.folder, check=True, stdout=subprocess.DEVNULL))

    def request_items(self, name: str) -> list[Settings]:
        rows = self.frames([name])[name]
        shapes: dict[str, Callable[[Any], Settings]] = {
            "texts": lambda row: {"text": row.text},
            "graph": lambda row: {"queries": [{"query": row.query}]},
            "features": lambda row: {"features": row.vector.tolist()},
            "table": lambda row: {"row": {"title": row.title, "shelf": row.shelf}},
        }
        return [shapes[name](row) for row in rows.itertuples()]

    def http(self, path: str, bodies: list[bytes | None]) -> float:
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with serving([self.binary, "serve", "out/model.lp"], self.folder, "/health") as (url, _, _):
            address = urllib.parse.urljoin(url, path)

            def send(body: bytes | None) -> bytes:
                with opener.open(urllib.request.Request(address, body, {"Content-Type": "application/json"})) as answer:
                    return answer.read()

            with ThreadPoolExecutor(CLIENTS) as clients:
                return self.seconds(lambda: list(clients.map(send, bodies)))

    def post(self, items: list[Settings], batch: int, settings: Settings) -> float:
        parts = ({"items": items[start : start + batch]} | settings for start in range(0, len(items), batch))
        return self.http("/v1/predict", [json.dumps(part).encode() for part in parts])

    def on_spark(self, feature: Feature) -> float:
        inputs = {name: self.spark.read.parquet(str(self.folder / f"{name}.parquet")) for name in feature.inputs}
        settings: Settings = inputs | feature.cut

        def work() -> None:
            labelled = cluster.predict(self.folder / "out" / "model.lp", **settings)
            labelled.write.mode("overwrite").parquet(str(self.folder / "spark"))

        return self.seconds(work)

    def measure(self, feature: Feature) -> dict[str, float]:
        tables = feature.inputs if feature.is_one_table else ["labels", *feature.inputs, *feature.tables]
        frames = self.frames(tables)
        inputs = {name: frames[name] for name in feature.inputs}
        examples = frames.pop(tables[0])
        settings = feature.fit | feature.cut
        found = {
            "tag": self.command(["tag"], tables, settings, "out"),
            "tag in Python": self.seconds(lambda: labelprune.tag(examples, **frames, **settings)),
            "predict": self.command(["predict", "out/model.lp"], feature.inputs, feature.cut, "predicted.csv"),
        }
        model = labelprune.Model.load(self.folder / "out" / "model.lp")
        found["in Python"] = self.seconds(lambda: model.predict(**inputs, **feature.cut))
        if "review" not in feature.cut:
            found["HTTP"] = self.post(self.request_items(feature.inputs[0]), ITEMS_A_REQUEST, feature.cut)
            if not feature.is_one_table:
                found["Spark"] = self.on_spark(feature)
        return found

    def measure_others(self) -> dict[str, dict[str, float]]:
        """What only some interfaces have. It starts from the latest model, which must read texts."""
        frames = self.frames(["labels", "texts"])
        explained = self.request_items("texts")[:ITEMS_A_REQUEST]
        found = {
            "Explaining 1,000 items": {"HTTP": self.post(explained, ITEMS_EXPLAINED, {"explain": True})},
            "1,000 searches for a label": {"HTTP": self.http("/v1/labels?q=ject+1", [None] * 1000)},
            "`audit`": {
                "tag": self.command(["audit"], ["labels", "texts"], {}, "audited"),
                "tag in Python": self.seconds(lambda: labelprune.audit(frames["labels"], texts=frames["texts"])),
            },
        }
        self.command(["tag"], ["table"], {}, "out")
        written = self.command(["predict", "out/model.lp"], ["table"], {}, "table.xlsx")
        read = self.command(["tag", "table.xlsx", "--use", "title,shelf"], [], {}, "out")
        return found | {"A workbook": {"tag": read, "predict": written}}


if __name__ == "__main__":
    # The server has no cache of vectors, so the others get none either.
    os.environ["LABELPRUNE_CACHE"] = "off"
    interfaces = Interfaces(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]), executors.start())
    print(json.dumps({name: interfaces.measure(each) for name, each in FEATURES.items()} | interfaces.measure_others()))
