import json
import urllib.request

import numpy as np
import pandas as pd
import polars as pl
import pytest

import labelprune
from labelprune import Tagger

TOPICS = np.arange(60) % 3
CENTRES = np.random.default_rng(0).normal(size=(4, 8))
VECTORS = (CENTRES[TOPICS] + np.random.default_rng(1).normal(scale=0.1, size=(60, 8))).astype(np.float32)
LABELS = {"item": list(range(50)), "label": TOPICS[:50].tolist()}
PLAIN = {"rule": "none", "sources": ["tree"], "top": 1}


def test_arrays_and_columns_give_the_same_model(tmp_path):
    frames = [
        pd.DataFrame({"item": range(60), "embedding": list(VECTORS)}),
        pl.DataFrame({"item": range(60), "vector": VECTORS}),
    ]
    models = set()
    for features in [VECTORS, np.asfortranarray(VECTORS, dtype=np.float64), *frames]:
        tagged = labelprune.tag(LABELS, features=features, label_features=CENTRES, **PLAIN)
        assert [int(label) for label in np.asarray(tagged.predictions["label"])] == TOPICS[50:].tolist()
        assert tagged.summary["vocabulary"]["labels"] == len(CENTRES)
        tagged.model.save(tmp_path / "model.lp")
        models.add((tmp_path / "model.lp").read_bytes())
    assert len(models) == 1


def test_a_tagger_takes_vectors_of_items_and_labels():
    for X in (VECTORS, pd.DataFrame({"embedding": list(VECTORS)})):
        tagger = Tagger(label_features=CENTRES, **PLAIN).fit(X, TOPICS)
        assert tagger.predict(X[:3]) == [[0], [1], [2]]
        assert tagger.classes_.tolist() == [0, 1, 2, 3]
    with pytest.raises(ValueError, match="row 2: number 1 of the vector is NaN"):
        Tagger(**PLAIN).fit(np.array([[1, 2], [np.nan, 1]]), [0, 1])


def test_the_server_takes_a_vector_as_an_array(serve, tmp_path):
    labelprune.tag(LABELS, features=VECTORS, **PLAIN).model.save(tmp_path / "model.lp")
    body = json.dumps({"items": [{"features": VECTORS[1].tolist()}, {}, {"features": VECTORS[2].tolist()}]})
    with urllib.request.urlopen(serve(tmp_path / "model.lp").url + "/v1/predict", body.encode()) as answer:
        items = json.load(answer)["items"]
    assert [[label["label"] for label in item["labels"]] for item in items] == [["1"], [], ["2"]]
