"""Audit and review, on DataFrames."""

import pandas as pd
import pytest

import labelprune


@pytest.fixture
def table():
    """Labels come in pairs, and item 0 lacks one."""
    tags = [[f"a{item % 20}", f"b{item % 20}"][: 1 + (item > 0)] for item in range(600)]
    return pd.DataFrame(
        {"id": range(600), "title": [f"<b>all about kind{item % 20}" for item in range(600)], "tags": tags}
    )


@pytest.mark.parametrize("shape", [lambda table: table, lambda table: table[["id", "tags"]].explode("tags")])
def test_an_audit_takes_one_table_or_the_labels_alone(table, shape):
    audited = labelprune.audit(shape(table))
    assert audited.missing.iloc[0][["item", "label"]].tolist() == [0, "b0"]
    assert audited.summary["missing"] == len(audited.missing) and "may be missing" in repr(audited)
    assert "<b>all" not in audited.report
    feedback = audited.missing.assign(decision="reject")
    assert 0 not in labelprune.audit(shape(table), feedback=feedback).missing.query("label == 'b0'")["item"].tolist()


def test_labels_for_review_come_back_as_feedback(table):
    table.loc[590:, "tags"] = None
    tagged = labelprune.tag(table, top=2, review=1)
    assert tagged.predictions["action"].tolist() == ["accept", "accept", "review"] * 10
    assert [len(labels) for labels in tagged.table["predicted"][590:]] == [2] * 10
    assert tagged.model.predict(table[590:], review=1).equals(tagged.predictions)
    again = labelprune.tag(table, top=2, feedback=tagged.predictions.assign(decision=False))
    assert again.predictions.merge(tagged.predictions, on=["item", "label"]).empty
    assert again.summary["feedback"]["accepted_share"] == 0
