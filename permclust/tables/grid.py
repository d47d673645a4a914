"""Rows of cells, whatever the format that they came from."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from numpy.typing import NDArray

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
        cell = self.cells[column] if column < len(self.cells) else ""
        return cell.strip() if type(cell) is str else cell

    @property
    def filled(self) -> list[int]:
        """The columns that are not empty."""
        return [column for column in range(len(self.cells)) if self.cell(column) != ""]

    @property
    def text(self) -> str:
        """The cells as one line, for a message."""
        return " ".join(written(self.cell(column)) for column in self.filled)


@dataclass
class Grid:
    """A file as rows of cells.

    Attributes
    ----------
    rows
        Starts a pass over the rows that are not blank.
    delimiter
        What separated the cells, for a text file.
    header, categories
        The names, and the columns that are not quantities, for a format that declares them.
    bulk
        ``bulk(line, numeric, decimal)`` parses every row from ``line`` on in compiled code, and
        returns one array a column: floats where ``numeric`` is true, else strings. It returns
        None at the least irregularity, and the rows are then read one by one.
    """

    rows: Callable[[], Iterator[Row]]
    delimiter: str | None = None
    header: list[str] | None = None
    categories: frozenset[int] = frozenset()
    for_excel: bool = False
    notes: list[str] = field(default_factory=list)
    bulk: Callable[[int, Sequence[bool], str], list[NDArray[Any]] | None] | None = None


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
    lines = ", ".join(str(row.line) for row in rows[:8]) + f" and {len(rows) - 8} more" * (len(rows) > 8)
    return [f"Skipped line{'s' * (len(rows) > 1)} {lines} as {what}: {quoted(rows[0].text)}."]
