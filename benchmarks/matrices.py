"""Turns a data set into the matrices that a skilled user would give a label tree.

Features are TF-IDF of the words (sublinear, those in two or more texts) beside TF-IDF of
log(1 + weight) over the item's queries, each of unit length, then normalised together.
"""

import time
from pathlib import Path

import numpy as np
import polars as pl
from harness import DataSet
from scipy import sparse
from sklearn.datasets import load_svmlight_file
from sklearn.feature_extraction.text import TfidfTransformer, TfidfVectorizer
from sklearn.preprocessing import MultiLabelBinarizer, normalize

PARTS = ("train", "test")
Matrices = list[sparse.csr_matrix]


def read(path: Path) -> pl.DataFrame:
    return pl.read_csv(path, separator="\t", quote_char=None, infer_schema=False).fill_null("")


def tidy(matrix: sparse.spmatrix) -> sparse.csr_matrix:
    """As PECOS needs it."""
    matrix = sparse.csr_matrix(matrix, dtype=np.float32)
    matrix.sort_indices()
    return matrix


def words(data: DataSet, items: list[list[str]]) -> Matrices:
    texts = dict(read(data.file("texts.tsv")).iter_rows())
    vectoriser = TfidfVectorizer(sublinear_tf=True, min_df=2, dtype=np.float32)
    first, *rest = ([texts.get(item, "") for item in part] for part in items)
    return [vectoriser.fit_transform(first), *map(vectoriser.transform, rest)]


def queries(data: DataSet, items: list[list[str]]) -> Matrices:
    edges = read(data.file("edges.tsv"))
    edges = edges.filter(pl.col("query").is_in(edges.filter(pl.col("item").is_in(items[0]))["query"].implode()))
    edges = edges.with_columns(pl.col("query").rank("dense") - 1, pl.col("weight").cast(pl.Float32))
    counts = []
    for part in items:
        own = edges.join(pl.DataFrame({"item": part}).with_row_index("row"), on="item")
        matrix = sparse.csr_matrix(
            (own["weight"], (own["row"], own["query"])), (len(part), edges["query"].to_numpy().max() + 1)
        )
        counts.append(matrix.log1p())
    return list(map(TfidfTransformer().fit(counts[0]).transform, counts))


def features(data: DataSet, items: list[list[str]]) -> Matrices:
    blocks = [make(data, items) for make, name in ((words, "texts.tsv"), (queries, "edges.tsv")) if data.has(name)]
    return [tidy(normalize(sparse.hstack(parts))) for parts in zip(*blocks, strict=True)]


def labelled(data: DataSet, part: str) -> pl.DataFrame:
    return read(data.file(f"{part}.tsv")).group_by("item", maintain_order=True).agg("label")


def from_tables(data: DataSet) -> tuple[Matrices, list[list[list[str]]]]:
    parts = [labelled(data, part) for part in PARTS]
    return features(data, [part["item"].to_list() for part in parts]), [part["label"].to_list() for part in parts]


def from_repository_format(data: DataSet) -> tuple[Matrices, list[list[tuple[float, ...]]]]:
    matrices, labels = [], []
    for part in PARTS:
        with open(data.file(f"{part}.txt"), "rb") as file:
            width = int(file.readline().split()[1])
            x, y = load_svmlight_file(file, n_features=width, multilabel=True, zero_based=True)
        matrices.append(tidy(normalize(x)))
        labels.append(y)
    return matrices, labels


def write_repository_format(path: Path, x: sparse.csr_matrix, y: sparse.csr_matrix) -> None:
    with open(path, "w") as out:
        print(*x.shape, y.shape[1], file=out)
        for row, labels in zip(x, y, strict=True):
            pairs = "".join(f" {index}:{value:.6g}" for index, value in zip(row.indices, row.data, strict=True))
            print(",".join(map(str, labels.indices)) + pairs, file=out)


def prepare(data: DataSet) -> Path:
    """The folder with {X,Y}.{train,test}.npz, and train.xmc for Omikuji. Unseen labels come last."""
    if not (data.work / "train.xmc").exists():
        xs, labels = from_tables(data) if data.has("train.tsv") else from_repository_format(data)
        seen = sorted({label for row in labels[0] for label in row})
        unseen = sorted({label for row in labels[1] for label in row} - set(seen))
        for part, x, rows, classes in zip(PARTS, xs, labels, (seen, seen + unseen), strict=True):
            y = tidy(MultiLabelBinarizer(classes=classes, sparse_output=True).fit_transform(rows))
            sparse.save_npz(data.work / f"X.{part}.npz", x, compressed=False)
            sparse.save_npz(data.work / f"Y.{part}.npz", y, compressed=False)
        write_repository_format(data.work / "train.xmc", xs[0], sparse.load_npz(data.work / "Y.train.npz"))
    return data.work


def seconds_to_vectorise(data: DataSet) -> float:
    """The time from the raw files to the training features."""
    start = time.perf_counter()
    features(data, [labelled(data, "train")["item"].to_list()])
    return time.perf_counter() - start
