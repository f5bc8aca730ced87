"""The steps that Spark runs on each batch, which need no Spark to test."""

import pyarrow as pa
import pytest

from labelprune import _native


def test_labels_are_packed_averaged_and_unpacked():
    labels = _native.LabelSet(pa.record_batch({"label": ["y", "x"]}))
    packed = labels.pack(pa.record_batch({"item": ["a", "b"], "labels": [["x", "y"], ["y"]]}))
    means = _native.Means(2, _native.DEFAULT_TOP)
    rows = pa.record_batch({"key": ["q", "q"], "weight": [1.0, 3.0], "vector": packed["vector"]})
    assert means.add(rows).num_rows == 0
    assert labels.unpack(means.add(None)).to_pydict() == {"item": ["q", "q"], "label": ["y", "x"], "score": [1, 0.25]}


def test_rows_are_cleaned_as_the_command_reads_them():
    rows = _native.clean("graph", pa.table({"url": [" a ", "b"], "query": ["q", "r"], "clicks": [2, 0]}))
    assert rows.to_pylist() == [{"first": "q", "second": "a", "number": 2}]


def test_verdicts_need_a_valid_gamma():
    counts = pa.record_batch({"label": ["x", "y"], "examples": [3, 1], "tp": [3, None], "fp": [1, 4]})
    verdicts = _native.verdicts(counts, _native.check_gamma(0.5))
    assert verdicts.select(["label", "verdict"]).to_pydict() == {"label": ["y", "x"], "verdict": ["prune", "keep"]}
    with pytest.raises(ValueError, match="`gamma` must lie between 0 and 1"):
        _native.check_gamma(1)
