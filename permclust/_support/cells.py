"""Reads one column of cells, as numbers or as categories. A missing cell becomes NaN."""

import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permclust._support.arrays import Floats

_TIMES = (datetime.date, datetime.time, datetime.timedelta, np.datetime64, np.timedelta64)
_TEXT_ADVICE = 'metric="gower" takes columns of categories, and Gower(categories=[...]) names them'
_TIME_ADVICE = "leave the column out, or turn it into a number such as days since a start"


def is_missing(cells: NDArray[Any]) -> NDArray[np.bool_]:
    """Which cells are masked, or hold NaN, NaT, None or pandas' NA."""
    masked, values = np.ma.getmaskarray(cells), np.asarray(cells)
    if values.dtype.kind in "biuUS":
        return masked
    if values.dtype.kind in "fcmM":
        return masked | np.isnan(values)
    import pandas as pd

    return masked | pd.isna(values.astype(object, copy=False))


def holds_categories(cells: NDArray[Any]) -> bool:
    """Whether the cells that are present are all text or truth values."""
    present = np.asarray(cells)[~is_missing(cells)]
    if present.dtype.kind in "US":
        # NumPy turns the numbers of a mixed table into text, and those must not pass for categories.
        return not all(map(_spells_number, np.unique(present)))
    if present.dtype.kind in "OT":
        return len(present) > 0 and all(isinstance(cell, str | bytes | bool | np.bool_) for cell in present)
    return present.dtype.kind == "b"


def numbers(cells: NDArray[Any], column: str) -> Floats:
    """The cells as numbers. ``column`` is for messages."""
    rows = np.flatnonzero(~is_missing(cells))
    present = np.asarray(cells)[rows]
    if present.dtype.kind not in "biuf":
        for row, cell in zip(rows.tolist(), present, strict=True):
            _check_number(cell, row, column)
    values = np.full(len(cells), np.nan)
    values[rows] = present
    return values


def codes(cells: NDArray[Any], known: tuple[str, ...] = ()) -> tuple[Floats, tuple[str, ...]]:
    """Each cell as the number of its level, and the levels: the ``known`` ones, then others in order."""
    rows = np.flatnonzero(~is_missing(cells))
    texts = [_level(cell) for cell in np.asarray(cells)[rows]]
    levels = (*known, *sorted(set(texts).difference(known)))
    number_of = {level: number for number, level in enumerate(levels)}
    values = np.full(len(cells), np.nan)
    values[rows] = [number_of[text] for text in texts]
    return values, levels


def _level(cell: Any) -> str:
    # One gap turns a column of whole numbers into floats, so 2 and 2.0 must be one level.
    if isinstance(cell, float | np.floating) and cell.is_integer():
        return str(int(cell))
    return cell.decode() if isinstance(cell, bytes) else str(cell)


def _spells_number(text: str | bytes) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True


def _check_number(cell: Any, row: int, column: str) -> None:
    if isinstance(cell, _TIMES):
        held, advice = "a date or time", f"; {_TIME_ADVICE}"
    elif isinstance(cell, str | bytes):
        held, advice = f"the text {_level(cell)!r}", f"; {_TEXT_ADVICE}"
    elif isinstance(cell, complex | np.complexfloating):
        held, advice = str(cell), " that can be used; X must hold real numbers"
    elif isinstance(cell, np.void) or not hasattr(cell, "__float__"):
        held, advice = repr(cell), ""
    else:
        return
    raise ValueError(f"X holds {held} at row {row}, column {column}: not a number{advice}")
