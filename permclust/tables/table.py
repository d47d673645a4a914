"""What the reader is told, and what it returns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from permclust._support import checks
from permclust.tables.grid import BlockOfCells, Row


@dataclass(frozen=True)
class ReadOptions:
    """Overrides for what `read_table` would work out from the file.

    Parameters
    ----------
    columns, exclude
        The columns to use, or to leave out: names, or positions that count from 1. A column of text
        that ``columns`` names is used as a category.
    weights
        The column that holds each row's weight, and is no coordinate.
    encoding, delimiter, decimal
        A codec's name; one character, "tab" or "space"; and "." or ",".
    header
        Whether the table has a row of column names.
    sheet
        The name of a workbook's sheet, or its position.
    skip_rows
        Lines to pass over at the top.
    skip_footer
        Rows to pass over at the bottom. With 0, a last row that looks like totals is a point.
    matrix
        The table holds distances, so a square of numbers is used whole.
    """

    columns: Sequence[str] = ()
    exclude: Sequence[str] = ()
    encoding: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    header: bool | None = None
    sheet: str | None = None
    skip_rows: int = 0
    skip_footer: int | None = None
    matrix: bool = False
    weights: str | None = None

    def __post_init__(self) -> None:
        checks.whole("--skip-rows", self.skip_rows, 0)
        checks.whole("--skip-footer", self.skip_footer, 0, optional=True)
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"--decimal must be '.' or ',', not {self.decimal!r}")
        if isinstance(self.columns, str) or isinstance(self.exclude, str):
            raise TypeError("columns and exclude must be lists of names")


@dataclass(frozen=True)
class Layout:
    """All that is needed to read more rows like a table's, as plain data.

    It can be stored as ``dataclasses.asdict(layout)`` in JSON, and restored by ``Layout(**stored)``.

    Attributes
    ----------
    names, used, categories
        As in `Table`.
    has_header
        Whether the names came from the file, so that another file's columns can be matched by them.
    """

    names: list[str]
    used: list[int]
    categories: dict[str, list[str]]
    has_header: bool

    @property
    def columns(self) -> list[str]:
        """The names of the columns that are coordinates."""
        return [self.names[column] for column in self.used]


@dataclass(frozen=True, eq=False)
class Table:
    """The points in a file, and an account of everything else in it.

    Attributes
    ----------
    points
        One row a point, one column for each of ``used``. A missing cell is NaN.
    names
        A distinct name for every column of the file.
    header
        The header's cells as written; None if the file has none.
    used
        The positions of the columns that are coordinates.
    left_out
        The reason, by name, why each other column is not.
    notes
        Lines that are not points, and choices that a user may want to override.
    row
        Returns one point's line number and cells, as written.
    cells
        Returns the cells of a slice of the points as written, for each of some columns.
    delimiter, for_excel
        How to write the rows so that the program that made the file can open them.
    categories
        The levels, by name, of each used column that is a category. ``points`` holds their positions.
    weights
        The cells of the column of weights, if one was named.
    """

    points: NDArray[np.float64]
    names: list[str]
    header: list[str] | None
    used: list[int]
    left_out: dict[str, str]
    notes: list[str]
    row: Callable[[int], Row]
    cells: BlockOfCells
    delimiter: str = ","
    for_excel: bool = False
    categories: dict[str, list[str]] = field(default_factory=dict)
    weights: NDArray[np.float64] | None = None

    def rows(self) -> list[Row]:
        """Every point's `row`."""
        return list(map(self.row, range(len(self.points))))

    @property
    def layout(self) -> Layout:
        """What `read_table` needs as ``like``, without the rows."""
        return Layout(self.names, self.used, self.categories, self.header is not None)

    @property
    def columns(self) -> list[str]:
        """The names of the columns that are coordinates."""
        return self.layout.columns
