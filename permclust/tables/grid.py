"""The rows of cells in text or a workbook, among which the header and the body are yet to be found."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, time
from typing import Any, NamedTuple, TypeAlias

from permclust._support.arrays import Floats, Ints
from permclust._support.words import listed

#: A float is a number that the format itself typed, so it has no decimal mark to doubt.
Cell: TypeAlias = str | float


class Formula(str):
    """A workbook's formula that was saved without its value."""


class Row(NamedTuple):
    """The cells that start on a line of the file. Lines count from 1."""

    line: int
    cells: list[Cell]

    def cell(self, column: int) -> Cell:
        """The cell without the spaces around it; empty if the row ends before it."""
        return as_cell(self.cells[column]) if column < len(self.cells) else ""

    def at(self, columns: Sequence[int]) -> list[Cell]:
        """The cells in these columns."""
        return list(map(self.cell, columns))

    @property
    def filled(self) -> list[int]:
        """The columns that are not empty."""
        return [column for column in range(len(self.cells)) if self.cell(column) != ""]

    @property
    def text(self) -> str:
        """The cells as one line, for a message."""
        return " ".join(map(written, self.at(self.filled)))


@dataclass
class Grid(ABC):
    """The rows that are not blank: each one's line and number of cells, and the ``delimiter`` of text."""

    lines: Ints
    widths: Ints
    delimiter: str | None = None
    notes: list[str] = field(default_factory=list)

    @abstractmethod
    def row(self, index: int) -> Row:
        """The row with this index, from 0."""

    @abstractmethod
    def columns(self, rows: Ints, wanted: Sequence[int]) -> list[list[Any]]:
        """The cells of these rows as they were saved, for each ``wanted`` column."""

    @abstractmethod
    def containing(self, text: str) -> list[int]:
        """The indices of the rows in which ``text`` occurs."""

    @abstractmethod
    def plain_numbers(self, rows: Ints, wanted: Sequence[int], mark: str) -> dict[int, Floats]:
        """Those ``wanted`` columns that have only gaps and bare numbers, with this decimal ``mark``."""


def as_cell(value: Any) -> Cell:
    """A saved value as a number, or as text without spaces around it."""
    if type(value) is str:
        return value.strip()
    if isinstance(value, float | Formula):
        return value
    if type(value) is int and abs(value) < 2**53:  # A longer one is an id, whose digits must be kept.
        return float(value)
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return "" if value is None else str(value)


def written(cell: Cell) -> str:
    """A cell as text."""
    return cell if isinstance(cell, str) else repr(cell).removesuffix(".0")


def quoted(cell: Cell) -> str:
    """A cell in quotes, short enough for a message."""
    text = written(cell)
    return repr(text if len(text) <= 40 else text[:37] + "...")


def skipped(rows: Sequence[Row], what: str) -> list[str]:
    """The note that says that ``rows`` are not points, if there are any."""
    if not rows:
        return []
    noun = "line" if len(rows) == 1 else "lines"
    lines = listed([str(row.line) for row in rows], 8)
    return [f"Skipped {noun} {lines} as {what}: {quoted(rows[0].text)}."]
