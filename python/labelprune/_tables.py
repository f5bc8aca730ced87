"""Hands tables and matrices to the compiled part through Arrow, and takes tables back."""

import os
import sys
from collections.abc import Collection, Mapping
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa

Table: TypeAlias = Any
"""A path, a pandas, Polars or Arrow table, a dict of columns, or a SciPy sparse matrix.

Features may also be a NumPy array with a vector in each row.
"""

TABLES = {"labels", "parents", "graph", "texts", "features", "names", "validation", "drop", "items"}
TABLES |= {"predictions", "baseline", "train_labels", "scores", "label_features", "table", "exclude", "feedback"}


def is_a(value: object, module: str, *classes: str) -> bool:
    """Like isinstance, without importing a library that the caller does not use."""
    return module in sys.modules and isinstance(value, tuple(getattr(sys.modules[module], name) for name in classes))


def matrix(name: str, value: Any) -> tuple[int, pa.RecordBatch, pa.RecordBatch]:
    rows = value.tocsr()
    with np.errstate(over="ignore"):
        values = rows.data.astype(np.float32, copy=False)
    if not np.isfinite(values).all():
        raise ValueError(f"{name} holds NaN or a value that is infinite as a 32-bit float")
    if rows.ndim != 2 or rows.shape[1] >= 2**32:
        raise ValueError(f"{name} has the shape {rows.shape}; it needs two dimensions and fewer than 2³² columns")
    ids = rows.indices.view(np.uint32) if rows.indices.dtype == np.int32 else rows.indices.astype(np.uint32)
    entries = pa.record_batch({"id": ids, "value": values})
    return rows.shape[1], pa.record_batch({"offset": rows.indptr.astype(np.uint64)}), entries


def vectors(name: str, array: np.ndarray) -> pa.Table:
    """A table of the array's rows. It has no other column, so they go by their numbers."""
    if array.ndim != 2 or array.shape[1] == 0:
        raise ValueError(f"{name} has the shape {array.shape}; it needs a row of numbers for each vector")
    with np.errstate(over="ignore"):
        numbers = np.ascontiguousarray(array, dtype=np.float32).ravel()
    return pa.table({"vector": pa.FixedSizeListArray.from_arrays(numbers, array.shape[1])})


def from_pandas(frame: Any) -> pa.Table:
    keeps_index = any(frame.index.names) and not set(frame.index.names) & set(frame.columns)
    try:
        return pa.Table.from_pandas(frame, preserve_index=keeps_index)
    except (pa.ArrowInvalid, pa.ArrowTypeError):
        pass
    # A column that was typed into a spreadsheet may mix numbers and text, which Arrow cannot hold.
    frame = frame.copy()
    for name, column in frame.items():
        try:
            pa.array(column, from_pandas=True)
        except (pa.ArrowInvalid, pa.ArrowTypeError):
            frame[name] = column.map(str, na_action="ignore")
    return pa.Table.from_pandas(frame, preserve_index=keeps_index)


def native(name: str, value: Table) -> object:
    if isinstance(value, str | os.PathLike):
        return os.fspath(value)
    if is_a(value, "scipy.sparse", "spmatrix", "sparray"):
        return matrix(name, value)
    if isinstance(value, np.ndarray) and name in ("features", "label_features"):
        return vectors(name, value)
    if is_a(value, "pandas", "DataFrame"):
        return from_pandas(value)
    if isinstance(value, Mapping) or hasattr(value, "__arrow_c_stream__"):
        return pa.table(value)
    raise TypeError(f"{name} must be a path, a pandas, Polars or Arrow table, or a sparse matrix, not {type(value)}")


def is_list(value: object) -> bool:
    """Whether it is some names, rather than a path or a table."""
    is_table = isinstance(value, str | Mapping) or len(getattr(value, "shape", ())) > 1
    return isinstance(value, Collection) and not is_table


def arguments(**given: Any) -> dict[str, Any]:
    """The keyword arguments of a call, as the compiled part takes them."""
    converted = {name: value for name, value in given.items() if value is not None}
    for name, column in (("drop", "label"), ("items", "item")):
        if is_list(converted.get(name)):
            converted[name] = {column: [str(value) for value in converted[name]]}
    for name in ("sources", "use"):
        if isinstance(converted.get(name), str):
            converted[name] = converted[name].split(",")
    if isinstance(converted.get("propensity"), tuple):
        converted["propensity"] = ",".join(map(str, converted["propensity"]))
    if "columns" in converted:
        converted["columns"] = [(table, list(names)) for table, names in converted["columns"].items()]
    for name in TABLES & converted.keys():
        value = converted[name]
        is_several = name in ("scores", "feedback") and isinstance(value, list)
        converted[name] = [native(name, each) for each in value] if is_several else native(name, value)
    return converted


def several(scores: Table | list[Table] | None) -> list[Table]:
    return [] if scores is None else list(scores) if isinstance(scores, list | tuple) else [scores]


def like(table: pa.Table, *given: Table) -> Table:
    """The table, in the library of the first pandas or Polars table among those given."""
    for value in given:
        if is_a(value, "pandas", "DataFrame"):
            return table.to_pandas()
        if is_a(value, "polars", "DataFrame"):
            return sys.modules["polars"].from_arrow(table)
    return table


def tagged_like(table: pa.Table, given: Table) -> Table:
    """A tagged table in the library of the one given, whose own columns and index stay just as they are."""
    if is_a(given, "pandas", "DataFrame"):
        own = {str(name) for name in (*given.columns, *given.index.names)}
        added = [name for name in table.column_names if name not in own and not name.startswith("__index_level_")]
        series = sys.modules["pandas"].Series
        return given.assign(**{name: series(table[name].to_pylist(), dtype=object).to_numpy() for name in added})
    if is_a(given, "polars", "DataFrame"):
        return given.hstack(like(table.select(table.column_names[given.width :]), given))
    return table
