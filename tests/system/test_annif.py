import json
import subprocess
from pathlib import Path

import polars as pl
import pytest

import labelprune

ANNIF = Path(__file__).parents[2] / ".venv-annif" / "bin" / "annif"


def test_annif_suggests_and_evaluates_through_the_server(serve, command, demo, tmp_path):
    def annif(*words, text=None):
        return subprocess.run(
            [ANNIF, *words], cwd=tmp_path, input=text, capture_output=True, text=True, check=True
        ).stdout

    def configure(vocab):
        endpoint = f"{server.url}/v1/projects/main/suggest"
        (tmp_path / "projects.cfg").write_text(
            f"[remote]\nlanguage=en\nbackend=http\nendpoint={endpoint}\nvocab={vocab}\n"
        )

    uri = "http://example.org/" + pl.col("label").str.replace_all(r"\W", "_")
    texts = pl.read_csv(demo / "texts.tsv", separator="\t")
    known, answers = (pl.read_csv(demo / f"{name}.tsv", separator="\t") for name in ("labels", "answers"))
    options = {"separator": "\t", "include_header": False}
    pl.concat([known, answers]).select("<" + uri + ">", "label").unique().write_csv(tmp_path / "vocab.tsv", **options)
    for name, labels, rows in (("train", known, 2000), ("test", answers, 100)):
        corpus = labels.group_by("item").agg(uri.str.join(" ").alias("uris")).join(texts, on="item").sort("item")
        corpus.head(rows).select("text", "uris").write_csv(tmp_path / f"{name}.tsv", **options)
    command(
        "train",
        "--labels",
        f"annif:{tmp_path}/train.tsv",
        "--names",
        f"annif:{tmp_path}/vocab.tsv",
        "-o",
        tmp_path / "main.lp",
    )
    server = serve(tmp_path / "main.lp")
    configure("demo")
    annif("load-vocab", "demo", "vocab.tsv", "--language", "en")

    text = "Alacove Lighthouse is a Gothic lighthouse in Alacove, Spain. Visitors come for its lantern."
    assert annif("suggest", "remote", text=text).startswith("<http://example.org/Lighthouses>\tLighthouses\t")
    annif("eval", "remote", "test.tsv", "--metrics-file", "metrics.json")
    theirs, test = json.loads((tmp_path / "metrics.json").read_text()), f"annif:{tmp_path}/test.tsv"
    ours = labelprune.evaluate(test, labelprune.Model.load(tmp_path / "main.lp").predict(texts=test), top=10)
    assert ours["micro_f1"] > 0.5
    assert [theirs["Precision_microavg"], theirs["Recall_microavg"]] == pytest.approx(
        [ours["precision"], ours["recall"]]
    )

    configure("demo(en,exclude=http://example.org/Lighthouses|http://example.org/Castles)")
    assert "\tLighthouses\t" not in annif("suggest", "remote", text=text)
