"""The commands as functions. Each keyword is the flag of that name.

A table is a path, a pandas, Polars or Arrow table, or a dict of columns. Results come in the library
of the tables given, or else as Arrow tables. `columns={"labels": ["url", "topic"]}` names unusual
columns. Bad data or settings raise `ValueError`, and files that cannot be used `OSError`.
"""

import html
import json
import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from labelprune import _native
from labelprune._tables import Table, arguments, like, several, tagged_like

Rule = Literal["calibrate", "prune", "none"]
Columns = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Model:
    """A fitted model, which is saved as the command's model file."""

    _native: _native.Model

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Model":
        """Reads a model file whole, so that it may then be replaced or removed."""
        return cls(_native.Model.open(path))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the model file. An earlier one stays whole until the new one is."""
        self._native.save(path)

    @property
    def summary(self) -> dict[str, Any]:
        """What fitting found, as `train --json` prints it."""
        return dict(json.loads(self._native.summary()))

    def predict(
        self,
        table: Table = None,
        *,
        graph: Table = None,
        texts: Table = None,
        features: Table = None,
        scores: Table | list[Table] = None,
        items: Table = None,
        gamma: float | None = None,
        precision: float | None = None,
        top: int | None = None,
        review: int | None = None,
        drop: Table | Collection[str] = None,
        language: str | None = None,
        columns: Columns | None = None,
        threads: int | None = None,
        return_summary: bool = False,
    ) -> Table:
        """Labels the items of the inputs, by the model's cut unless given another.

        Given one `table` with a row for each item, returns it with `predicted` and `probabilities` added.
        With `return_summary`, also returns what `predict --json` prints, such as `gamma` and `expected_precision`.
        """
        given = {name: value for name, value in locals().items() if name != "self"} | {"scores": several(scores)}
        result, summary = self._native.predict(arguments(**given))
        inputs = (table, graph, texts, features, *several(scores))
        predictions = like(result, *inputs) if table is None or review is not None else tagged_like(result, table)
        return (predictions, json.loads(summary)) if return_summary else predictions


@dataclass(frozen=True, repr=False)
class _Reported:
    summary: dict[str, Any]
    report: str
    """The text of report.html."""
    _text: str

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        page = html.escape(self.report)
        return f'<iframe sandbox="allow-scripts" style="width:100%;height:800px;border:0" srcdoc="{page}"></iframe>'


@dataclass(frozen=True, repr=False)
class Tagged(_Reported):
    """The result of `tag`. A notebook shows it as its report."""

    predictions: Table
    verdicts: Table
    model: Model
    table: Table = None
    """If the examples came in one table, that table with `predicted` and `probabilities` added."""


@dataclass(frozen=True, repr=False)
class Audited(_Reported):
    """The result of `audit`. A notebook shows it as its report."""

    missing: Table
    doubtful: Table


def tag(
    labels: Table,
    *,
    target: str | None = None,
    id: str | None = None,
    use: Sequence[str] | None = None,
    split: str | None = None,
    graph: Table = None,
    texts: Table = None,
    features: Table = None,
    scores: Table | list[Table] = None,
    rule: Rule | None = None,
    sources: Sequence[str] | None = None,
    candidates: int | None = None,
    rounds: int | None = None,
    profile: int | None = None,
    union: bool = False,
    trees: int | None = None,
    encoder: str | os.PathLike[str] | None = None,
    parents: Table = None,
    label_features: Table = None,
    names: Table = None,
    language: str | None = None,
    validation: Table = None,
    feedback: Table | list[Table] = None,
    seed: int | None = None,
    gamma: float | None = None,
    precision: float | None = None,
    top: int | None = None,
    review: int | None = None,
    drop: Table | Collection[str] = None,
    columns: Columns | None = None,
    threads: int | None = None,
) -> Tagged:
    """Learns from the labelled items, then labels all the others.

    `labels` is one table, with a row for each item, if no other input is given, or if `target`, `id` or `use` is.
    A classifier whose `scores` are given must not have trained on the examples that it scores.
    """
    results = _native.tag(arguments(**locals() | {"scores": several(scores), "feedback": several(feedback)}))
    return Tagged(
        predictions=like(results["predictions"], labels, graph, texts, features),
        verdicts=like(results["verdicts"], labels, graph, texts, features),
        model=Model(results["model"]),
        summary=json.loads(results["summary"]),
        report=results["report"],
        _text=results["text"],
        table=None if results["table"] is None else tagged_like(results["table"], labels),
    )


def audit(
    labels: Table,
    *,
    target: str | None = None,
    id: str | None = None,
    use: Sequence[str] | None = None,
    split: str | None = None,
    graph: Table = None,
    texts: Table = None,
    features: Table = None,
    scores: Table | list[Table] = None,
    sources: Sequence[str] | None = None,
    trees: int | None = None,
    encoder: str | os.PathLike[str] | None = None,
    parents: Table = None,
    label_features: Table = None,
    names: Table = None,
    language: str | None = None,
    feedback: Table | list[Table] = None,
    seed: int | None = None,
    gamma: float | None = None,
    precision: float | None = None,
    top: int | None = None,
    drop: Table | Collection[str] = None,
    columns: Columns | None = None,
    threads: int | None = None,
) -> Audited:
    """Finds the labels that the labelled items lack, and those that they should not have.

    `labels` is one table if `target`, `id` or `use` is given, or if it comes alone and has more than items and labels.
    """
    results = _native.audit(arguments(**locals() | {"scores": several(scores), "feedback": several(feedback)}))
    return Audited(
        missing=like(results["missing"], labels, graph, texts, features),
        doubtful=like(results["doubtful"], labels, graph, texts, features),
        summary=json.loads(results["summary"]),
        report=results["report"],
        _text=results["text"],
    )


def propagate(
    labels: Table,
    graph: Table,
    *,
    rounds: int | None = None,
    top: int | None = None,
    profile: int | None = None,
    union: bool = False,
    parents: Table = None,
    split: str | None = None,
    columns: Columns | None = None,
    threads: int | None = None,
) -> Table:
    """Spreads labels over a click graph, and returns the scores of the items that have none."""
    return like(_native.propagate(arguments(**locals())), labels, graph)


def prune(
    labels: Table,
    scores: Table,
    gamma: float,
    *,
    predictions: Table = None,
    top: int | None = None,
    threshold: float | None = None,
    parents: Table = None,
    split: str | None = None,
    columns: Columns | None = None,
    threads: int | None = None,
) -> Table:
    """Returns the paper's verdicts on a classifier's `scores`, or else `predictions` less the pruned labels.

    The classifier must not have trained on the items of `labels`.
    """
    return like(_native.prune(arguments(**locals())), predictions, labels, scores)


def evaluate(
    labels: Table,
    predictions: Table = None,
    *,
    target: str | None = None,
    id: str | None = None,
    split: str | None = None,
    gamma: float | None = None,
    model: Model | str | os.PathLike[str] | None = None,
    baseline: Table = None,
    train_labels: Table = None,
    propensity: str | tuple[float, float] | None = None,
    exclude: Table = None,
    top: int | None = None,
    threshold: float | None = None,
    parents: Table = None,
    columns: Columns | None = None,
    threads: int | None = None,
) -> dict[str, Any]:
    """Judges predictions for the items of `labels`, and returns what `evaluate --json` prints.

    `labels` is one table if `target` or `id` is given, or if `predictions` is not: it must then be a tagged table.
    Loss and gain are at `gamma`, or at that of `model`. With neither they are at 0.5, and `gamma_assumed` is true.
    """
    if model is not None and not isinstance(model, Model):
        model = Model.load(model)
    return dict(json.loads(_native.evaluate(arguments(**locals() | {"model": model and model._native}))))
