"""A seeded, synthetic catalogue in every form that labelprune takes: one table, long tables, a vocabulary, vectors."""

from pathlib import Path

import numpy as np
import polars as pl
from generate import vocabulary

ITEMS_A_TOPIC = 100
LABELS_A_TOPIC = 60
DIMENSIONS = 64
LABELLED = 0.6


def write(folder: Path, size: int, seed: int = 7) -> None:
    """Writes `table.csv`, and a TSV and a Parquet file for each long table."""
    rng = np.random.default_rng(seed)
    words = np.array(vocabulary(200_000))
    topics = size // ITEMS_A_TOPIC
    topic_of = rng.integers(topics, size=size)
    keys = np.array([f"subject/{number}" for number in range(topics * LABELS_A_TOPIC)])
    spellings = rng.choice(words[1000:], (len(keys), 2))
    # Most of a topic's labels are too rare to have an example.
    own_labels = topic_of[:, None] * LABELS_A_TOPIC + (LABELS_A_TOPIC * rng.random((size, 3)) ** 6).astype(int)
    common_words = words[(len(words) ** rng.random((size, 12))).astype(int)]
    title_words = np.hstack([spellings[own_labels[:, 0]], spellings[own_labels[:, 1], :1], common_words])
    label_vectors = rng.normal(size=(len(keys), DIMENSIONS)).astype(np.float32)
    vectors = label_vectors[own_labels].sum(axis=1) + 2 * rng.normal(size=(size, DIMENSIONS)).astype(np.float32)

    items = pl.DataFrame(
        {
            "item": [f"book {number}" for number in range(size)],
            "text": [" ".join(title) for title in rng.permuted(title_words, axis=1)],
            "query": [" ".join(pair) for pair in spellings[topic_of * LABELS_A_TOPIC + rng.integers(9, size=size)]],
            "label": keys[own_labels].tolist(),
            "is_labelled": rng.random(size) < LABELLED,
        }
    )
    names = pl.DataFrame({"label": keys, "name": [" ".join(name) for name in spellings]})
    pairs = items.select("item", "label", "is_labelled").explode("label").unique(maintain_order=True)
    decisions = pairs.filter(~pl.col("is_labelled")).gather_every(10)
    verdicts = rng.choice(["accept", "reject"], len(decisions))
    tables = {
        "labels": pairs.filter("is_labelled").select("item", "label"),
        "texts": items.select("item", "text"),
        "graph": items.select("query", "item"),
        "names": names,
        "feedback": decisions.select("item", "label", decision=pl.Series(verdicts)),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, rows in tables.items():
        rows.write_csv(folder / f"{name}.tsv", separator="\t")
        rows.write_parquet(folder / f"{name}.parquet")
    items.select("item", vector=pl.Series(vectors)).write_parquet(folder / "features.parquet")
    names.select("label", vector=pl.Series(label_vectors)).write_parquet(folder / "label_features.parquet")
    tags = pl.when("is_labelled").then(pl.col("label").list.join("|"))
    items.select(id="item", title="text", shelf="query", tags=tags).write_csv(folder / "table.csv")
