"""What the reader is told, and what it returns."""

from collections.abc import Sequence
from dataclasses import dataclass

from permclust._support import checks
from permclust._support.arrays import Floats, Ints
from permclust.columns import Selection, TypedTable


@dataclass(frozen=True)
class ReadOptions:
    """Overrides for what `read_table` would work out from the file.

    Parameters
    ----------
    columns, exclude
        The columns to use, or to leave out: names, or positions that count from 1. A column of text
        that ``columns`` names is used as a category.
    categories
        Columns to use as categories, even if they hold numbers, besides the others that are used.
    weights, loads
        The columns that hold each row's weight and its load, and are no coordinates.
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
    categories: Sequence[str] = ()
    loads: str | None = None

    def __post_init__(self) -> None:
        checks.whole("--skip-rows", self.skip_rows, 0)
        checks.whole("--skip-footer", self.skip_footer, 0, optional=True)
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"--decimal must be '.' or ',', not {self.decimal!r}")
        if any(isinstance(names, str) for names in (self.columns, self.exclude, self.categories)):
            raise TypeError("columns, exclude and categories must be lists of names")


@dataclass(frozen=True, eq=False, kw_only=True)
class Table(Selection):
    """The points in a file, and an account of everything else in it.

    Attributes
    ----------
    source
        Every column of the rows that are points.
    lines
        The line of the file on which each point starts.
    weights, loads
        The cells of those columns, if they were named.
    for_excel
        Whether the file was a workbook, or text that was not plain UTF-8.
    """

    source: TypedTable
    lines: Ints
    weights: Floats | None
    for_excel: bool
    loads: Floats | None = None
