"""The scikit-learn estimator."""

import copy
import json
import os
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, validate_data

from labelprune import _native
from labelprune._tables import arguments, is_a, native
from labelprune.jobs import Model, Rule, evaluate


def _is_matrix(values: Any) -> bool:
    return bool(sparse.issparse(values)) or len(getattr(values, "shape", ())) == 2


def _length(values: Any) -> int:
    return int(values.shape[0]) if _is_matrix(values) else len(values)


def _by_row(column: str, values: Any, kind: pa.DataType | None = None) -> Any:
    """A sparse matrix, or a table whose items are row numbers."""
    if isinstance(values, str | bytes):
        raise TypeError(f"expected a {column} for each item, not one string")
    if _is_matrix(values):
        return values if sparse.issparse(values) else sparse.csr_array(np.asarray(values, dtype=np.float32))
    if is_a(values, "polars", "Series"):
        values = values.to_arrow()
    elif kind is None and not isinstance(values, pa.Array | pa.ChunkedArray):
        values = [list(labels) if isinstance(labels, frozenset) else labels for labels in values]
    return pa.table({"item": np.arange(len(values)), column: pa.array(values, kind, from_pandas=True)})


def _has_vector_column(X: Any) -> bool:
    """Whether X is a table that holds each item's vector in one cell."""
    names = getattr(X, "column_names", getattr(X, "columns", ()))
    return any(str(name).lower() in ("vector", "embedding") for name in names)


def _is_dense(X: Any) -> bool:
    """Whether X holds embeddings, rather than counts that happen to be stored with their zeros."""
    if not _is_matrix(X) or sparse.issparse(X):
        return False
    return _has_vector_column(X) or 2 * np.count_nonzero(X) > np.prod(X.shape)


def _input(X: Any, *, is_dense: bool) -> dict[str, Any]:
    if _has_vector_column(X):
        table: Any = native("features", X)
        vectors = [name for name in table.column_names if name.lower() in ("vector", "embedding")]
        return {"features": table.select(vectors)}
    if is_dense and _is_matrix(X):
        return {"features": X.toarray() if sparse.issparse(X) else np.asarray(X)}
    return {"features" if _is_matrix(X) else "texts": _by_row("text", X, pa.large_string())}


def _is_marks(row: Any) -> bool:
    """Whether a row of Y is a 0 or a 1 for each label, rather than a list of labels."""
    if not isinstance(row, list | tuple | np.ndarray) and not is_a(row, "polars", "Series"):
        return False
    return len(row) > 1 and all(mark in (0, 1) for mark in row)


def _truth(X: Any, Y: Any) -> Any:
    if _length(X) != _length(Y):
        raise ValueError(f"X has {_length(X)} items but Y has {_length(Y)}")
    if _is_matrix(Y) and not sparse.issparse(Y) and not np.isin(Y, (-1, 0, 1)).all():
        raise ValueError("a matrix Y needs a column of 0 and 1 for each label; give ids as lists, as in Y.tolist()")
    if not _is_matrix(Y) and all(map(_is_marks, Y)):
        raise ValueError("Y must list each item's labels; give rows of 0 and 1 as a matrix, as in numpy.array(Y)")
    return _by_row("label", Y)


def _label_type(labels: pa.Table, *, has_names: bool) -> pa.DataType:
    """The type of predicted labels. Named ones may be too large for the examples' integers."""
    kind = getattr(labels["label"].type, "value_type", labels["label"].type)
    if has_names and pa.types.is_integer(kind) and kind != pa.uint64():
        return pa.int64()
    return kind if pa.types.is_primitive(kind) else pa.string()


def _can_be_predicted(label: str, kind: pa.DataType, columns: int | None) -> bool:
    """Whether a label has the type of Y's, and a column if Y is a matrix."""
    if kind == pa.string():
        return True
    try:
        value = pa.scalar(label).cast(kind).as_py()
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return False
    if pa.types.is_integer(kind) and str(value) != label:
        return False
    return columns is None or 0 <= value < columns


class Tagger(BaseEstimator):
    """Labels items from a huge label set, with only the labels worth showing.

    X is a list of texts, a sparse matrix, an array of dense vectors, or a table with those in a column
    `vector` or `embedding`. Y is a sparse matrix with a column for each label, or a
    list of labels for each item. Predictions have the form that Y had.

    Parameters
    ----------
    gamma, precision, top : the cut, of which at most one is given
        The cost of a wrong label, a precision to promise, or the labels for each item. By default,
        the gamma of best held-out micro-F1. Changing the cut needs no new fit.
    rule : "calibrate", "prune" or "none"
    sources : list of str, default all that X allows
    candidates, trees, encoder, seed : as the command's flags
    names : dict, optional
        What a label is called in texts, if not by its own name. Such a label needs no example, but is
        ignored unless it has the type of Y's labels, or a column in Y.
    label_features : array or table, optional
        The labels' vectors, from the model that made X: a row for each numbered label, or the columns
        `label` and `vector`. Such a label needs no example, but must have the type of Y's, or a column in Y.
    split : str, optional
        What parts the labels where Y has a string for each item, or "none". By default it is found from Y.
    threads : int, default one for each core

    Attributes
    ----------
    classes_ : the labels of the model
    summary_ : dict, what `train --json` prints
    model_ : Model
    """

    def __init__(
        self,
        *,
        gamma: float | None = None,
        precision: float | None = None,
        top: int | None = None,
        rule: Rule = "calibrate",
        sources: Sequence[str] | None = None,
        candidates: int | None = None,
        trees: int = 1,
        encoder: str | os.PathLike[str] | None = None,
        names: Mapping[Any, str] | None = None,
        label_features: Any = None,
        split: str | None = None,
        seed: int = 0,
        threads: int | None = None,
    ) -> None:
        self.gamma = gamma
        self.precision = precision
        self.top = top
        self.rule = rule
        self.sources = sources
        self.candidates = candidates
        self.trees = trees
        self.encoder = encoder
        self.names = names
        self.label_features = label_features
        self.split = split
        self.seed = seed
        self.threads = threads

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.string = True
        tags.target_tags.required = tags.target_tags.multi_output = True
        return tags

    def _adopt(self, model: Model, *, columns: int | None, label_type: pa.DataType, is_dense: bool | None) -> "Tagger":
        self._is_dense = is_dense
        self.model_, self.summary_ = model, model.summary
        self._columns, self._label_type, self._fitted_cut = columns, label_type, self._cut()
        return self

    def _cut(self) -> dict[str, Any]:
        return {"gamma": self.gamma, "precision": self.precision, "top": self.top}

    @property
    def classes_(self) -> np.ndarray:
        if self._columns is not None:
            return np.arange(self._columns)
        labels = pa.array(self.model_._native.labels(), pa.string()).cast(self._label_type)
        return np.asarray(labels.to_numpy(zero_copy_only=False))

    def fit(self, X: Any, Y: Any) -> "Tagger":
        """Fits the model. Raises `ValueError` if the data or the parameters cannot be used."""
        labels = _truth(X, Y)
        if _is_matrix(X):
            # On a copy, so that a fit that fails leaves the earlier model with its own columns.
            validate_data(copy.copy(self), X, skip_check_array=True)
        columns = Y.shape[1] if _is_matrix(Y) else None
        has_names = self.names is not None or self.label_features is not None
        label_type = pa.int64() if _is_matrix(Y) else _label_type(labels, has_names=has_names)
        given = self.get_params()
        if self.names is not None:
            names = {str(label): name for label, name in dict(self.names).items()}
            known = [label for label in names if _can_be_predicted(label, label_type, columns)]
            given["names"] = {"label": known, "name": [names[label] for label in known]}
        is_dense = _is_dense(X) or self.label_features is not None
        model = Model(_native.train(arguments(labels=labels, **_input(X, is_dense=is_dense), **given)))
        if self.label_features is not None:
            for label in model._native.labels():
                if not _can_be_predicted(label, label_type, columns):
                    raise ValueError(f"label_features has the label {label!r}, which Y's form cannot hold")
        if _is_matrix(X):
            # This time it only records the columns.
            validate_data(self, X, skip_check_array=True)
        return self._adopt(model, columns=columns, label_type=label_type, is_dense=is_dense)

    def _table(self, X: Any, **cut: Any) -> pa.Table:
        check_is_fitted(self, "model_")
        if _is_matrix(X):
            validate_data(self, X, reset=False, skip_check_array=True)
        # A model's file does not say how X was stored, so a loaded tagger goes by the X in hand.
        is_dense = _is_dense(X) if self._is_dense is None else self._is_dense
        return self.model_.predict(**_input(X, is_dense=is_dense), **(cut or self._cut()), threads=self.threads)

    def _shaped(self, table: pa.Table, items: int, *, with_scores: bool) -> Any:
        offsets = np.searchsorted(pc.cast(table["item"], pa.int64()).to_numpy(), np.arange(items + 1))
        labels, scores = pc.cast(table["label"], self._label_type).to_numpy(), table["score"].to_numpy()
        if self._columns is not None:
            values = scores if with_scores else np.ones(len(labels), np.int32)
            matrix = sparse.csr_matrix((values, labels, offsets), shape=(items, self._columns), copy=True)
            matrix.sort_indices()
            return matrix
        flat = list(zip(labels.tolist(), scores.tolist(), strict=True)) if with_scores else labels.tolist()
        return [flat[start:end] for start, end in pairwise(offsets.tolist())]

    def predict(self, X: Any) -> Any:
        """The labels worth emitting: a sparse matrix of ones, or a list for each item, best first."""
        return self._shaped(self._table(X), _length(X), with_scores=False)

    @available_if(lambda tagger: tagger.rule == "calibrate")
    def predict_proba(self, X: Any) -> Any:
        """The probabilities from 0.001 up: a sparse matrix, or (label, probability) pairs, best first."""
        return self._shaped(self._table(X, gamma=0.001), _length(X), with_scores=True)

    def score(self, X: Any, Y: Any) -> float:
        """The micro-F1 of `predict`, which unlike gain can be compared across cuts."""
        predictions, columns = self._table(X), Y.shape[1] if _is_matrix(Y) else None
        if (columns is None) != (self._columns is None) or (columns or 0) < (self._columns or 0):
            raise ValueError("Y must have the form that it had in fit: lists, or a matrix with as many columns")
        return float(evaluate(_truth(X, Y), predictions, split=self.split, threads=self.threads)["micro_f1"])

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the command's model file."""
        check_is_fitted(self, "model_")
        if self._cut() != self._fitted_cut:
            raise ValueError("a model file holds the cut of its fit; fit again with the new cut, or use pickle")
        self.model_.save(path)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Tagger":
        """Maps a model file. It predicts matrices if it was fitted on features and numbered labels, and else lists."""
        model = Model.load(path)
        settings, labels = json.loads(model._native.settings()), model._native.labels()
        given = {name: settings[name] for name in ("rule", "candidates", "seed")} | (settings["cut"] or {})
        tagger = cls(**given, sources=settings["sources"] or None, trees=settings["of_sources"]["trees"])
        has_numbers = all(label.isdecimal() and len(label) < 19 and label == str(int(label)) for label in labels)
        columns = int(labels[-1]) + 1 if has_numbers and model._native.inputs() == ["features"] else None
        label_type = pa.int64() if has_numbers else pa.string()
        return tagger._adopt(model, columns=columns, label_type=label_type, is_dense=None)
