"""A real encoder, from the Hugging Face Hub."""

import labelprune

SUBJECTS = {
    "Astronomy": "Observing distant galaxies through a telescope",
    "Cooking": "Recipes for soups, stews and roasted vegetables",
    "Dogs": "How to train your puppy",
    "Sailing": "Crossing the Atlantic in a small yacht",
    "Taxation": "What you owe the revenue service on your income",
}


def test_it_knows_which_name_a_text_means():
    labels = {"item": ["known"], "label": ["Chess"]}
    texts = {"item": ["known", *SUBJECTS], "text": ["Openings and endgames", *SUBJECTS.values()]}
    names = {"label": ["Chess", *SUBJECTS], "name": ["Chess", *SUBJECTS]}
    encoder = "sentence-transformers/all-MiniLM-L6-v2"
    tagged = labelprune.tag(labels, texts=texts, names=names, encoder=encoder, rule="none", top=6)
    found = [row for row in tagged.predictions.to_pylist() if row["label"] != "Chess"]
    best = {row["item"]: row["label"] for row in reversed(found)}
    assert best == {subject: subject for subject in SUBJECTS}
    assert tagged.summary["encoder"] == {"name": encoder, "tokens": 256}
