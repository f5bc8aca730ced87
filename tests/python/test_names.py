"""Labels go by their names in Python and over HTTP."""

import json
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import urlopen

import numpy as np
import pytest

import labelprune

TEXTS = ["green tea", "black coffee"]
VOCABULARY = "uri,notation,label_en,label_de\nx:t,1.1,tea,Tee\nx:c,,coffee,Kaffee\n"


@pytest.fixture
def tagged(tmp_path):
    (tmp_path / "v.csv").write_text(VOCABULARY)
    labels = {"item": [0, 1], "label": ["<x:t>", "x:c"]}
    texts = {"item": [0, 1, 2], "text": [*TEXTS, "tea"]}
    return labelprune.tag(labels, texts=texts, names=f"annif:{tmp_path}/v.csv", rule="none", sources=["names"])


def test_tables_have_names_in_the_language_asked_for(tagged):
    assert tagged.predictions["name"].to_pylist() == ["tea"]
    assert sorted(tagged.verdicts["name"].to_pylist()) == ["coffee", "tea"]
    texts = {"item": [0], "text": ["tea or coffee"]}
    assert tagged.model.predict(texts=texts, language="de", drop=["tea"])["name"].to_pylist() == ["Kaffee"]
    with pytest.raises(ValueError, match="language.*choose from de, en"):
        tagged.model.predict(texts=texts, language="fi")


def test_the_server_gives_names_and_notations(tagged, serve, tmp_path):
    tagged.model.save(tmp_path / "m.lp")
    server = serve(tmp_path / "m.lp", "--language", "de")

    def ask(path, body=None):
        with urlopen(f"{server.url}/v1/{path}", body and body.encode()) as response:
            return json.load(response)

    question = {"items": [{"text": "tea or coffee"}], "drop": ["coffee"], "explain": True}
    [item] = ask("predict", json.dumps(question))["items"]
    assert [label["name"] for label in item["labels"]] == [item["explanations"][0]["name"]] == ["Tee"]
    [hit] = ask("projects/m/suggest", urlencode({"text": "tea", "language": "en"}))["results"]
    assert (hit["uri"], hit["label"], hit["notation"]) == ("x:t", "tea", "1.1")
    project = ask("projects/m")
    assert (project["language"], project["vocab"]["languages"]) == ("de", ["de", "en"])
    with pytest.raises(HTTPError, match="400"):
        ask("projects/m/suggest", urlencode({"text": "tea", "language": "fi"}))


def test_a_taggers_names_may_list_labels_that_y_lacks():
    names = {0: "tea", 1: "coffee", 2: "milk", 300: "juice", "other": "water"}
    tagger = labelprune.Tagger(names=names, rule="none", sources=["names"])
    predicted = tagger.fit(TEXTS, np.eye(2, 3)).predict(["tea, juice and water"])
    assert predicted.toarray().tolist() == [[1, 0, 0]]
    assert tagger.fit(TEXTS, [[np.int8(0)], [np.int8(1)]]).classes_.tolist() == [0, 1, 2, 300]
    assert tagger.predict(["tea and water"]) == [[0]]
