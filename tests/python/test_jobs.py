import json
import re
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import labelprune

SCHEMA = {"score": pl.Float32}


def read(path):
    return pl.read_csv(path, separator="\t", quote_char=None, schema_overrides=SCHEMA if "pred" in path.name else None)


@pytest.mark.parametrize(
    ("load", "kind"),
    [
        (Path, pa.Table),
        (read, pl.DataFrame),
        (lambda path: read(path).to_arrow(), pa.Table),
        (lambda path: pd.read_csv(path, sep="\t", dtype="category"), pd.DataFrame),
    ],
)
def test_tag_equals_the_command_on_every_kind_of_table(demo, tmp_path, load, kind):
    labels, graph, texts = (load(demo / f"{name}.tsv") for name in ("labels", "edges", "texts"))
    tagged = labelprune.tag(labels, graph=graph, texts=texts)
    assert isinstance(tagged.predictions, kind)
    assert pl.DataFrame(pa.table(tagged.predictions)).equals(read(demo / "predictions.tsv"))
    tagged.model.save(tmp_path / "model.lp")
    assert (tmp_path / "model.lp").read_bytes() == (demo / "model.lp").read_bytes()
    assert tagged.report == (demo / "report.html").read_text()
    assert tagged._repr_html_().count("<") == 2


def test_propagate_prune_and_evaluate_equal_the_command(command, demo, tmp_path):
    labels, answers, graph, out = demo / "labels.tsv", demo / "answers.tsv", demo / "edges.tsv", tmp_path / "o.parquet"
    spread = labelprune.propagate(read(labels), graph, rounds=2, top=5)
    command("propagate", "--labels", labels, "--graph", graph, "--rounds", "2", "--top", "5", "-o", out)
    assert spread.equals(pl.read_parquet(out))
    figures = command("evaluate", "--labels", answers, "--predictions", out, "--gamma", "0.2", "--json")
    assert labelprune.evaluate(answers, spread, gamma=0.2) == json.loads(figures)
    command("prune", "--labels", answers, "--scores", out, "--gamma", "0.2", "-o", tmp_path / "v.parquet")
    verdicts = labelprune.prune(answers, spread, 0.2)
    assert verdicts.equals(pl.read_parquet(tmp_path / "v.parquet"))
    kept = spread.join(verdicts.filter(verdict="prune"), on="label", how="anti", maintain_order="left")
    assert (
        labelprune.prune(answers, spread, 0.2, predictions=spread)
        .sort("item", "label")
        .equals(kept.sort("item", "label"))
    )


def test_evaluate_takes_the_gamma_of_a_model_or_its_file(demo):
    files = demo / "answers.tsv", demo / "predictions.tsv"
    model = labelprune.Model.load(demo / "model.lp")
    expected = labelprune.evaluate(*files, gamma=model.summary["gamma"])
    assert labelprune.evaluate(*files, model=model) == labelprune.evaluate(*files, model=demo / "model.lp") == expected
    assert labelprune.evaluate(*files)["gamma_assumed"]
    with pytest.raises(ValueError, match="only one of `gamma` and `model`"):
        labelprune.evaluate(*files, model=model, gamma=0.3)


@pytest.mark.parametrize(
    ("change", "error", "cause"),
    [
        ({"graph": "missing.tsv"}, FileNotFoundError, "missing.tsv"),
        ({"graph": 3}, TypeError, "graph must be a path"),
        ({"graph": {"query": ["q"], "item": ["a"], "weight": [-1]}}, ValueError, "graph argument: row 1"),
        ({"graph": {"search": ["q"], "item": ["a"]}}, ValueError, "search, item"),
        ({"gamma": 2}, ValueError, "between 0 and 1"),
        ({"gamma": 0.5, "top": 3}, ValueError, "only one"),
        ({"union": True, "profile": 3}, ValueError, "^`union` keeps every label, so it takes no `profile`$"),
        ({"graph": None}, ValueError, "give `graph`, `texts`, `features` or `scores`$"),
        ({"graph": {"a": [1]}}, ValueError, re.escape('with columns={"graph": ["QUERY", "ITEM", "WEIGHT"]}')),
        ({"columns": {"edges": ["a", "b"]}}, ValueError, 'no table "edges"'),
        ({"rule": "best"}, ValueError, "calibrate"),
        ({"trees": -1}, ValueError, "trees cannot be -1"),
    ],
)
def test_mistakes_raise_ordinary_exceptions(change, error, cause):
    with pytest.raises(error, match=cause):
        labelprune.tag({"item": ["a", "b"], "label": ["x", "y"]}, **{"graph": {"query": ["q"], "item": ["a"]}} | change)


def test_unusual_columns_can_be_named():
    labels = {"url, in full": ["a"], "topic": ["x"]}
    graph = {"query": ["q", "q"], "item": ["a", "b"]}
    spread = labelprune.propagate(labels, graph, columns={"labels": ["url, in full", "topic"]})
    assert spread.select(["item", "label"]).to_pylist() == [{"item": "b", "label": "x"}]


def test_lists_of_names_and_named_indexes_are_taken(demo):
    texts = pd.DataFrame({"text": ["A castle", "A bridge"]}).rename_axis("item")
    model = labelprune.Model.load(demo / "model.lp")
    best = model.predict(texts=texts, top=2, items=[1])
    assert (best["item"].tolist(), best["label"][0]) == ([1, 1], "Bridges")
    assert model.predict(texts=texts, top=1, items=[1], drop=best["label"][:1])["label"].tolist() == [best["label"][1]]


def test_the_examples_in_the_docs_run(demo, tmp_path, monkeypatch):
    for path in demo.iterdir():
        (tmp_path / path.name).write_bytes(path.read_bytes())
    monkeypatch.chdir(tmp_path)
    page, names = (Path(__file__).parents[2] / "docs" / "python.md").read_text(), {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)
    assert names["figures"]["gain"] > 0.4
