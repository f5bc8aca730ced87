"""The scikit-learn estimator."""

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
from sklearn.utils.validation import check_is_fitted

from labelprune import _native
from labelprune._tables import arguments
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
    return pa.table({"item": np.arange(len(values)), column: pa.array(values, kind, from_pandas=True)})


def _input(X: Any) -> dict[str, Any]:
    return {"features" if _is_matrix(X) else "texts": _by_row("text", X, pa.large_string())}


def _truth(X: Any, Y: Any) -> Any:
    if _length(X) != _length(Y):
        raise ValueError(f"X has {_length(X)} items but Y has {_length(Y)}")
    return _by_row("label", Y)


class Tagger(BaseEstimator):
    """Labels items from a huge label set, with only the labels worth showing.

    X is a sparse matrix or a list of texts. Y is a sparse matrix with a column for each label, or a
    list of labels for each item. Predictions have the form that Y had.

    Parameters
    ----------
    gamma, precision, top : the cut, of which at most one is given
        The cost of a wrong label, a precision to promise, or the labels for each item. By default,
        the gamma of best held-out micro-F1. Changing the cut needs no new fit.
    rule : "calibrate", "prune" or "none"
    sources : list of str, default all that X allows
    candidates, trees, seed : as the command's flags
    names : dict, optional
        What a label is called in texts, if not by its own name.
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
        names: Mapping[Any, str] | None = None,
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
        self.names = names
        self.seed = seed
        self.threads = threads

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.string = True
        tags.target_tags.required = tags.target_tags.multi_output = True
        return tags

    def _adopt(self, model: Model, *, columns: int | None, has_numbers: bool) -> "Tagger":
        self.model_, self.summary_ = model, model.summary
        self._columns, self._label_type = columns, pa.int64() if has_numbers else pa.string()
        return self

    @property
    def classes_(self) -> np.ndarray:
        if self._columns is not None:
            return np.arange(self._columns)
        labels = pa.array(self.model_._native.labels(), pa.string()).cast(self._label_type)
        return np.asarray(labels.to_numpy(zero_copy_only=False))

    def fit(self, X: Any, Y: Any) -> "Tagger":
        """Fits the model. Raises `ValueError` if the data or the parameters cannot be used."""
        labels, given = _truth(X, Y), self.get_params()
        if self.names:
            given["names"] = {"label": list(map(str, self.names)), "name": list(self.names.values())}
        model = Model(_native.train(arguments(labels=labels, **_input(X), **given)))
        if _is_matrix(X):
            self.n_features_in_ = X.shape[1]
        if _is_matrix(Y):
            return self._adopt(model, columns=Y.shape[1], has_numbers=True)
        kind = labels["label"].type
        return self._adopt(model, columns=None, has_numbers=pa.types.is_integer(getattr(kind, "value_type", kind)))

    def _table(self, X: Any, **cut: Any) -> pa.Table:
        check_is_fitted(self, "model_")
        if _is_matrix(X) and X.shape[1] != getattr(self, "n_features_in_", X.shape[1]):
            raise ValueError(f"X has {X.shape[1]} features, but Tagger was fitted on {self.n_features_in_}")
        cut = cut or {"gamma": self.gamma, "precision": self.precision, "top": self.top}
        return self.model_.predict(**_input(X), **cut, threads=self.threads)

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
        return float(evaluate(_truth(X, Y), self._table(X), threads=self.threads)["micro_f1"])

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the command's model file, with the cut that it was fitted with."""
        check_is_fitted(self, "model_")
        self.model_.save(path)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Tagger":
        """Maps a model file. It predicts matrices if it was fitted on features and numbered labels, and else lists."""
        model = Model.load(path)
        settings, labels = json.loads(model._native.settings()), model._native.labels()
        given = {name: settings[name] for name in ("rule", "candidates", "seed")} | (settings["cut"] or {})
        tagger = cls(**given, sources=settings["sources"] or None, trees=settings["of_sources"]["trees"])
        has_numbers = all(label.isdecimal() and len(label) < 19 and label == str(int(label)) for label in labels)
        is_matrix = has_numbers and model._native.inputs() == ["--features"]
        return tagger._adopt(model, columns=int(labels[-1]) + 1 if is_matrix else None, has_numbers=has_numbers)
