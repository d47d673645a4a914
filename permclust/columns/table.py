"""The one form in which frames, arrays and files are seen: columns, each of one type."""

import datetime
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from enum import StrEnum
from functools import cached_property
from typing import Any

import numpy as np

from permclust._support.arrays import Floats, Ints, is_missing
from permclust.columns import levels

TIMES = (datetime.date, datetime.time, datetime.timedelta, np.datetime64, np.timedelta64)
#: Stands for a cell that is not a number, and is not missing either. No point may be infinite.
BAD = np.inf
FILE_ADVICE = "Correct it, leave the column out with --exclude, or declare it with --categories"
_TEXT_ADVICE = 'metric="gower" takes columns of categories, and Gower(categories=[...]) names them'
_TIME_ADVICE = "leave the column out, or turn it into a number such as days since a start"


class Kind(StrEnum):
    """What a column holds. The value is the reason that is given if it is left out for that."""

    NUMBERS = "numbers"
    VECTORS = "vectors"
    TEXT = "text"
    CATEGORY = "a category"
    ORDERED = "an ordered category"
    WITH_UNIT = "numbers with a unit"
    DATES = "dates"
    NESTED = "lists or records"
    EMPTY = "empty"


class TypedTable(ABC):
    """Columns of these ``kinds``, under a ``header`` of names as they were written, if there is one.

    Attributes
    ----------
    lines
        For a file, the line of each row.
    index
        The columns that pandas stored as its index.
    notes, faults
        By column: the doubtful choices made in reading it, and why its cells are not all numbers.
    """

    def __init__(self, n_rows: int, kinds: list[Kind], header: list[str] | None) -> None:
        self.n_rows, self.kinds, self.header = n_rows, kinds, header
        self.lines: Ints | None = None
        self.index: list[int] = []
        self.notes: dict[int, list[str]] = {}
        self.faults: dict[int, ValueError] = {}
        self._numbers: dict[int, Floats] = {}

    @abstractmethod
    def cells(self, column: int) -> Any:
        """An array or a pandas series of the column's own type."""

    @cached_property
    def names(self) -> list[str]:
        """A distinct name for each column, by which messages and options can refer to it."""
        header = self.header or [""] * len(self.kinds)
        return distinct(header if self.lines is None else [" ".join(name.split()) for name in header])

    def values(self, column: int, rows: slice = slice(None)) -> list[Any]:
        """Some cells as Python's own values, with None for a missing one."""
        cells = np.asarray(self.cells(column)[rows])
        if cells.dtype.kind in "mM" and np.datetime_data(cells.dtype)[0] == "ns":  # Python has no such time.
            cells = cells.astype(f"{cells.dtype.kind}8[us]")
        return np.where(is_missing(cells), np.array(None), cells.astype(object)).tolist()

    def spelling(self, row: int, column: int) -> str:
        """A number as it was written, in a format that keeps that."""
        return ""

    def numbers(self, column: int) -> Floats:
        """The column as numbers, with NaN for a missing cell. If it has a fault, all are `BAD`."""
        if column not in self._numbers:
            try:
                self._numbers[column] = self._as_numbers(column)
            except ValueError as fault:
                self.faults[column] = fault
                self._numbers[column] = np.full(self.n_rows, BAD)
        return self._numbers[column]

    def matrix(self, columns: Sequence[int]) -> Floats:
        """These columns of numbers, as a new array."""
        matrix = np.empty((self.n_rows, len(columns)), order="C" if self.lines is None else "F")
        for place, column in enumerate(columns):
            matrix[:, place] = self.numbers(column)
            if column in self.faults:
                raise self.faults[column]
        return matrix

    def codes(self, column: int, known: Sequence[str]) -> tuple[Floats, list[str]]:
        """The column as a category; see `levels.codes`."""
        return levels.codes(self.cells(column), known)

    def label(self, column: int) -> str:
        """How a message about a frame or an array refers to the column: by name, or else by position."""
        return str(column) if self.header is None else repr(self.names[column])

    def refusal(self, row: int, column: int, held: str, advice: str = "") -> ValueError:
        """The error for a cell that cannot be used. The ``advice`` is for those who passed a frame."""
        if self.lines is not None:
            return ValueError(
                f"line {self.lines[row]}, column {self.names[column]!r} holds {held}. {FILE_ADVICE}"
            )
        return ValueError(f"X holds {held} at row {row}, column {self.label(column)}{advice}")

    def _as_numbers(self, column: int) -> Floats:
        cells = np.asarray(self.cells(column))
        if cells.dtype.kind in "biuf":
            return cells.astype(np.float64, copy=False)
        numbers = np.full(self.n_rows, np.nan)
        for row in np.flatnonzero(~is_missing(cells)).tolist():
            numbers[row] = self._number(cells[row], row, column)
        return numbers

    def _number(self, cell: Any, row: int, column: int) -> float:
        if isinstance(cell, TIMES):
            raise self.refusal(row, column, "a date or time", f": not a number; {_TIME_ADVICE}")
        if isinstance(cell, str | bytes):
            if self.lines is not None:  # Unlike a frame, a file cannot be converted first.
                with suppress(ValueError):
                    return float(cell)
            text = levels.spelling(cell)
            raise self.refusal(row, column, f"the text {text[:40]!r}", f": not a number; {_TEXT_ADVICE}")
        if isinstance(cell, complex | np.complexfloating):
            raise self.refusal(
                row, column, str(cell), ": not a number that can be used; X must hold real numbers"
            )
        if isinstance(cell, np.void | np.ndarray) or not hasattr(cell, "__float__"):
            raise self.refusal(row, column, repr(cell)[:40], ": not a number")
        return float(cell)


def are_all_missing(numbers: Floats) -> bool:
    """Whether a column of ``numbers`` is all NaN. Its first cell usually settles that."""
    return bool(np.isnan(numbers[0]) and np.isnan(numbers).all())


def distinct(names: Sequence[str]) -> list[str]:
    """``names``, with its position from 1 given to any that is blank or repeated."""
    found: dict[str, None] = {}
    for position, name in enumerate(names, 1):
        name = name or f"column {position}"
        while name in found:
            name += f" ({position})"
        found[name] = None
    return list(found)
