"""Rows of cells, whatever the format that they came from."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, time
from itertools import chain
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from permclust import progress

T = TypeVar("T")
#: A float is a number that the format itself typed, so it has no decimal mark to doubt.
Cell: TypeAlias = str | float
BlockOfCells: TypeAlias = Callable[[slice, Sequence[int]], list[list[Cell]]]
#: Stands for a cell that is neither a plain number nor plainly missing. No point may be infinite.
UNREAD = np.inf
#: A block is quick enough for Ctrl-C, and has enough rows to repay what each of its columns costs.
_BLOCK_CELLS, _FEWEST_BLOCK_ROWS = 250_000, 500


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

    def at(self, columns: Iterable[int]) -> list[Cell]:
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
    """The rows of a file that are not blank. A row's cells are made only when they are asked for.

    Attributes
    ----------
    lines, widths
        Each row's line in the file, and its number of cells.
    delimiter
        What separated the cells, for a text file.
    only_points, header, kinds
        For a format in which every row is a point: its names, and the columns that are not quantities.
    """

    lines: NDArray[np.intp]
    widths: NDArray[np.intp]
    delimiter: str | None = None
    only_points: bool = False
    header: list[str] | None = None
    kinds: dict[int, str] = field(default_factory=dict)
    for_excel: bool = False
    notes: list[str] = field(default_factory=list)

    @abstractmethod
    def cells(self, index: int) -> list[Cell]:
        """The cells of the row with this index, from 0."""

    def row(self, index: int) -> Row:
        """The row with this index, from 0."""
        return Row(int(self.lines[index]), self.cells(index))

    def columns(self, rows: NDArray[np.intp], width: int, wanted: Sequence[int]) -> list[list[Cell]]:
        """The cells of these rows as written, for each ``wanted`` column of a table of that ``width``."""
        return [[self.cells(index)[column] for index in rows.tolist()] for column in wanted]

    def containing(self, text: str) -> list[int]:
        """The indices of the rows in which ``text`` occurs."""
        return [index for index in range(len(self.lines)) if text in self.row(index).text]

    def plain_numbers(self, rows: NDArray[np.intp], width: int, mark: str) -> NDArray[np.float64]:
        """These rows, read with a decimal ``mark``: numbers, NaN for missing cells, and `UNREAD`."""
        return np.full((len(rows), width), UNREAD)


def blocks(n_rows: int, width: int) -> list[slice]:
    """The rows of a table, in the parts that are converted at a time."""
    step = max(_FEWEST_BLOCK_ROWS, _BLOCK_CELLS // width)
    return [slice(start, start + step) for start in range(0, n_rows, step)]


def tracked(text: str, items: Sequence[T]) -> Iterator[T]:
    """``items``, counted off by a progress bar."""
    with progress.bar(text, len(items)) as advance:
        for item in items:
            yield item
            advance(1)


def gathered(cells: BlockOfCells, shape: tuple[int, ...], wanted: list[int]) -> dict[int, list[Cell]]:
    """All the cells of each ``wanted`` column of a table."""
    parts = [cells(block, wanted) for block in tracked("Reading text", blocks(*shape)) if wanted]
    return {column: list(chain(*pieces)) for column, *pieces in zip(wanted, *parts, strict=True)}


def as_cell(value: object) -> Cell:
    """A value from a format that has types."""
    if isinstance(value, float):
        return "" if math.isnan(value) else value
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


def listed(items: Sequence[str], most: int = 30) -> str:
    """The first ``most`` items with commas, and how many more there are."""
    shown = ", ".join(items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most} more"


def skipped(rows: Sequence[Row], what: str) -> list[str]:
    """The note that says that ``rows`` are not points, if there are any."""
    if not rows:
        return []
    noun = "line" if len(rows) == 1 else "lines"
    lines = listed([str(row.line) for row in rows], 8)
    return [f"Skipped {noun} {lines} as {what}: {quoted(rows[0].text)}."]
