"""Turns what a user passes as data or labels into checked arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def as_points(data: Any) -> NDArray[np.float64]:
    """A new, finite, C-ordered float64 array with one row a point. A flat sequence is one column."""
    array = as_numbers(data)
    points = np.array(array.reshape(-1, 1) if array.ndim == 1 else array, dtype=np.float64, order="C")
    if points.shape[1] == 0:
        raise ValueError("X has no columns")
    if not np.isfinite(points).all():
        row, column = np.argwhere(~np.isfinite(points))[0]
        kind = "NaN" if np.isnan(points[row, column]) else "infinity"
        raise ValueError(f"X holds {kind} at row {row}, column {_column(data, column)}")
    return points


def as_numbers(data: Any) -> NDArray[Any]:
    """``data`` as a real array of one or two dimensions, without a copy where it is one already."""
    if hasattr(data, "toarray"):
        raise TypeError("X is a sparse matrix; pass X.toarray()")
    if np.ma.is_masked(data):
        raise ValueError(f"X has a masked value in row {np.argwhere(data.mask)[0][0]}")
    try:
        array = np.asarray(data)
    except ValueError:
        lengths = [np.size(row) for row in data]
        row = next((i for i, length in enumerate(lengths) if length != lengths[0]), 0)
        raise ValueError(
            f"X is ragged: row {row} has {lengths[row]} values and row 0 has {lengths[0]}"
        ) from None
    if array.ndim not in (1, 2):
        raise ValueError(f"X must be a table with one row a point, not {array.ndim}-dimensional")
    if len(array) == 0:
        raise ValueError("X has no rows")
    if array.dtype.kind in "biuf":
        return array
    if array.dtype.kind not in "OUS":
        raise ValueError(f"X must hold real numbers, not {array.dtype}")
    cells = np.array(data, dtype=object).reshape(len(array), -1)
    for (row, column), cell in np.ndenumerate(cells):
        if isinstance(cell, str | bytes | complex) or not hasattr(cell, "__float__"):
            kind = "the text " if isinstance(cell, str) else ""
            raise ValueError(
                f"X holds {kind}{cell!r} at row {row}, column {_column(data, column)}: not a number"
            )
    return cells.astype(np.float64)


def as_labels(labels: Any, n_rows: int, *, allow_none: bool = False) -> tuple[NDArray[np.int64], int]:
    """Labels of any kind as 0 to k-1, in sorted order, and k. -1 stays -1, but not in every row."""
    array = np.asarray(labels)
    if array.shape != (n_rows,):
        raise ValueError(f"labels must have one entry for each of the {n_rows} rows, not shape {array.shape}")
    if (array != array).any():
        raise ValueError(f"labels hold NaN at row {np.flatnonzero(array != array)[0]}")
    kept = np.ones(n_rows, dtype=bool) if array.dtype.kind in "US" else array != -1
    if not kept.any() and not allow_none:
        raise ValueError("every label is -1, so there is nothing to score")
    numbered = np.full(n_rows, -1, dtype=np.int64)
    names, numbered[kept] = np.unique(array[kept], return_inverse=True)
    return numbered, len(names)


def labelled_rows(labels: Any, n_rows: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The rows that are not labelled -1, of which there must be some, and their labels from 0."""
    numbers, _ = as_labels(labels, n_rows)
    return np.flatnonzero(numbers >= 0), numbers[numbers >= 0]


def _column(data: Any, column: int) -> str:
    return repr(data.columns[column]) if hasattr(data, "columns") else str(column)
