"""A pair has one probability, whatever the batch, the cut or the front end.

Items are written as the server takes them. An answer is each item's labels with their probabilities, best first.
"""

import http.client
import json
import random

import numpy as np
import polars as pl
import pytest

import labelprune

MOST_LABELS = 200
BYSTANDERS = [
    {"id": "unrelated edge", "queries": [{"query": "a query that no example had", "weight": 1}]},
    {"id": "no queries", "text": "A bridge", "queries": []},
]


@pytest.fixture(scope="module")
def known(demo):
    """The demo's new items that have both inputs."""
    texts, edges, answers = (
        pl.read_csv(demo / f"{name}.tsv", separator="\t") for name in ("texts", "edges", "answers")
    )
    queries = edges.group_by("item").agg(queries=pl.struct("query", "weight"))
    return texts.join(answers, on="item", how="semi").join(queries, on="item").sort("item").rename({"item": "id"})


def draw_items(known, chance):
    """Two items with a text alone, two with queries alone, and two with both."""
    drawn = chance.sample(known.to_dicts(), 6)
    kept = [("text",), ("queries",), ("text", "queries")] * 2
    return [{field: item[field] for field in ("id", *fields)} for item, fields in zip(drawn, kept, strict=True)]


def draw_cuts(chance):
    tops = (1, chance.randint(2, 20), chance.randint(21, MOST_LABELS - 1), MOST_LABELS)
    gamma = round(chance.uniform(0.02, 0.6), 2)
    precision = round(chance.uniform(0.6, 0.9), 2)
    return [{}, {"gamma": gamma}, {"precision": precision}, *({"top": top} for top in tops)]


def draw_batches(items, chance):
    text_only = [item for item in items if "queries" not in item]
    everything = items + BYSTANDERS
    mixed = chance.sample(everything, len(everything))
    return [text_only, *([*text_only, bystander] for bystander in BYSTANDERS), mixed]


def tables(batch):
    """The batch's inputs. One that no item mentions is left out, and one that is mentioned may be empty."""
    inputs = {}
    if texts := [(item["id"], item["text"]) for item in batch if "text" in item]:
        inputs["texts"] = pl.DataFrame(texts, schema=["item", "text"], orient="row")
    if any("queries" in item for item in batch):
        edges = [(edge["query"], item["id"], edge["weight"]) for item in batch for edge in item.get("queries", [])]
        inputs["graph"] = pl.DataFrame(edges, schema={"query": str, "item": str, "weight": float}, orient="row")
    return inputs


def answer(batch, rows):
    labels = {item["id"]: [] for item in batch}
    for item, label, probability in rows:
        labels[item].append((label, np.float32(probability)))
    return labels


@pytest.fixture
def by_python(demo):
    model = labelprune.Model.load(demo / "model.lp")
    return lambda batch, cut: answer(batch, model.predict(**tables(batch), **cut).iter_rows())


@pytest.fixture
def by_command(command, demo, tmp_path):
    def ask(batch, cut):
        flags = [f"--{name}={value}" for name, value in cut.items()]
        for name, table in tables(batch).items():
            table.write_csv(tmp_path / f"{name}.tsv", separator="\t")
            flags += [f"--{name}", tmp_path / f"{name}.tsv"]
        lines = command("predict", demo / "model.lp", "--quiet", *flags).splitlines()
        return answer(batch, (line.split("\t") for line in lines[1:]))

    return ask


@pytest.fixture
def by_http(serve, demo):
    server = serve(demo / "model.lp")

    def ask(batch, cut):
        connection = http.client.HTTPConnection(*server.address, timeout=60)
        connection.request("POST", "/v1/predict", json.dumps({"items": batch, **cut}))
        items = json.load(connection.getresponse())["items"]
        connection.close()
        return answer(batch, ((item["id"], each["label"], each["score"]) for item in items for each in item["labels"]))

    return ask


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("front_end", ["by_command", "by_python", "by_http"])
def test_a_pair_has_one_probability(request, by_python, known, front_end, seed):
    ask = request.getfixturevalue(front_end)
    chance = random.Random(seed)
    items = draw_items(known, chance)
    alone = {item["id"]: by_python([item], {"top": MOST_LABELS})[item["id"]] for item in items + BYSTANDERS}
    for cut in draw_cuts(chance):
        compared = 0
        for batch in draw_batches(items, chance):
            for item, labels in ask(batch, cut).items():
                assert set(labels) <= set(alone[item]), (item, cut, batch)
                if "top" in cut:
                    assert labels == alone[item][: cut["top"]], (item, cut, batch)
                compared += len(labels)
        assert compared > 0, cut


@pytest.mark.parametrize("seed", range(4))
def test_over_http_an_items_answer_is_the_same_in_any_batch(by_http, known, seed):
    chance = random.Random(seed)
    items = draw_items(known, chance)
    for cut in draw_cuts(chance):
        alone = {item["id"]: by_http([item], cut)[item["id"]] for item in items + BYSTANDERS}
        assert any(alone.values()), cut
        for batch in draw_batches(items, chance):
            assert by_http(batch, cut) == {item["id"]: alone[item["id"]] for item in batch}, cut
