import datetime
import json
import urllib.error
import urllib.request
import uuid
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy import sparse

import labelprune
from labelprune import Tagger

WORDS = {"bread": "dough", "fish": "trout", "tea": "kettle", "soup": "ladle"}
LABELS = [sorted({list(WORDS)[row % 4], list(WORDS)[row // 4 % 4]}) for row in range(80)]
TEXTS = [f"Take {' and '.join(WORDS[label] for label in labels)} n{row}" for row, labels in enumerate(LABELS)]
SHOP = {
    "id": list(range(100, 180)),
    "title": TEXTS,
    "brand": [f"b{row % 3}" for row in range(80)],
    "tags": [None if row % 5 == 0 else "|".join(labels) for row, labels in enumerate(LABELS)],
}
QUICK = {"rule": "none", "sources": ["tree"], "top": 1}


def test_a_frame_comes_back_as_it_was_with_the_commands_predictions(command, tmp_path):
    frame = pd.DataFrame(SHOP, index=range(80, 0, -1)).astype({"id": "int32", "brand": "category"})
    frame.to_csv(tmp_path / "shop.csv", index=False)
    command("tag", tmp_path / "shop.csv", "-o", tmp_path / "out")
    expected = pd.read_csv(tmp_path / "out" / "predictions.tsv", sep="\t", dtype={"item": "int32", "score": "float32"})

    tagged = labelprune.tag(frame)
    pd.testing.assert_frame_equal(tagged.predictions, expected)
    pd.testing.assert_frame_equal(tagged.table[list(SHOP)], frame)
    assert tagged.table["predicted"].explode().dropna().tolist() == expected["label"].tolist()
    assert tagged.table["predicted"].isna().equals(frame["tags"].notna())

    again = labelprune.tag(pl.DataFrame(SHOP), target="tags").table
    assert again.drop("predicted", "probabilities").equals(pl.DataFrame(SHOP))
    assert again["probabilities"].explode().drop_nulls().to_list() == expected["score"].tolist()
    assert labelprune.evaluate(tagged.model.predict(frame))["precision_at"]["1"] == 1


def test_ids_keep_their_type_and_odd_cells_do_no_harm():
    labels, texts = {"item": SHOP["id"][:70], "label": LABELS[:70]}, {"item": SHOP["id"], "text": TEXTS}
    assert labelprune.tag(labels, texts=texts, **QUICK).predictions["item"].to_pylist() == SHOP["id"][70:]
    frame = pd.DataFrame(SHOP).drop(columns="id").assign(size=[7, "large"] * 40)
    tagged = labelprune.tag(frame, **QUICK)
    assert tagged.predictions["item"].tolist() == list(range(0, 80, 5))
    assert tagged.table["size"].tolist() == frame["size"].tolist()


def test_parquet_keeps_every_type(command, tmp_path):
    odd = {
        "key": pa.array([uuid.UUID(int=row).bytes for row in range(80)], pa.binary(16)),
        "price": [Decimal("1.50")] * 80,
        "at": pa.array([datetime.datetime(2024, 1, 1)] * 80, pa.timestamp("us", "Europe/Paris")),
        "meta": [{"a": row} for row in range(80)],
        "blob": [b"\xff"] * 80,
        "kind": pa.array(["x", "y"] * 40).dictionary_encode(),
        "points": pa.array(np.random.default_rng(0).random((80, 8)).tolist(), pa.list_(pa.float32())),
    }
    pq.write_table(pa.table(SHOP | odd), tmp_path / "shop.parquet", row_group_size=30)
    summary = json.loads(command("tag", tmp_path / "shop.parquet", "-o", tmp_path / "out", "--json"))
    used = {column["name"]: column["role"] for column in summary["columns"] if column["role"] != "unused"}
    assert used == {
        "id": "id",
        "tags": "target",
        "title": "text",
        "brand": "field",
        "kind": "field",
        "points": "vector",
    }
    tagged = pq.read_table(tmp_path / "out" / "tagged.parquet")
    assert tagged.drop_columns(["predicted", "probabilities"]).equals(pq.read_table(tmp_path / "shop.parquet"))

    first = command("predict", tmp_path / "out" / "model.lp", tmp_path / "shop.parquet").splitlines()[1].split("\t")
    assert first[4:7] == [str(uuid.UUID(int=0)), "1.50", "2024-01-01T00:00:00Z"]


def test_a_tagger_splits_strings_and_refuses_rows_of_marks():
    joined = ["|".join(labels) for labels in LABELS]
    with pytest.warns(UserWarning, match="`split` none"):
        assert Tagger(**QUICK).fit(TEXTS, joined).classes_.tolist() == sorted(WORDS)
    assert len(Tagger(split="none", **QUICK).fit(TEXTS, joined).classes_) == 10
    marks = [[int(label in labels) for label in WORDS] for labels in LABELS]
    for Y in ([tuple(row) for row in marks], list(np.array(marks)), list(np.array(marks, dtype=bool))):
        with pytest.raises(ValueError, match="0 and 1"):
            Tagger(**QUICK).fit(TEXTS, Y)


def test_scipys_repeats_add_up_and_its_zeros_are_nothing(tmp_path):
    sparse.save_npz(tmp_path / "p.npz", sparse.coo_array(([0.3, 0.3, 0.5, 0.0], ([0] * 4, [1, 1, 2, 0]))))
    figures = labelprune.evaluate(sparse.csr_array([[0, 1, 0]]), tmp_path / "p.npz")
    assert (figures["precision_at"]["1"], figures["precision"]) == (1, 0.5)


def test_the_server_takes_rows_and_annifs_metadata(serve, tmp_path):
    model = labelprune.tag(SHOP).model
    model.save(tmp_path / "shop.lp")
    url = serve(tmp_path / "shop.lp").url

    def ask(path, body=None):
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        with urllib.request.urlopen(url + path, data) as answer:
            return json.load(answer)

    labels = ask("/v1/predict", {"items": [{"row": {name: SHOP[name][6] for name in SHOP}}]})["items"][0]["labels"]
    expected = model.predict(SHOP).to_pylist()[6]
    assert [label["label"] for label in labels] == expected["predicted"]
    assert [np.float32(label["score"]) for label in labels] == expected["probabilities"]
    with pytest.raises(urllib.error.HTTPError) as refusal:
        ask("/v1/predict", {"items": [{"row": {"titel": "tea"}}]})
    assert 'no column "titel"' in json.load(refusal.value)["detail"]

    suggest = "/v1/projects/shop/suggest"
    results = ask(suggest, b"text=Take+kettle")["results"]
    batch = ask(f"{suggest}-batch", {"documents": [{"text": "", "metadata": {"title": "Take kettle"}}]})
    assert results[0]["uri"] == "tea"
    assert ask(suggest, b"text=&metadata_title=Take+kettle")["results"] == batch[0]["results"] == results
    assert ask("/v1/")["title"] == "labelprune"
