"""The columns of the points as numbers: settles the decimal mark, and names any cell that is not a number."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from permclust.tables.cells import MISSING, Number, census, is_missing, parse
from permclust.tables.grid import UNREAD, Cell, Formula, Grid, gathered, quoted, tracked, written

_MARKS = {".": "point", ",": "comma"}
_WITH_UNIT = re.compile(r"-?\d[\d.,]* [^\d\s]{1,5}")
#: A column's kind is judged on so many rows, spread over the table.
_SAMPLE_ROWS = 200
#: The table's decimal mark is looked for in so many cells.
_SAMPLE_CELLS = 2000
#: Where these separate the cells, 1.234 may well have a point between thousands.
_EUROPEAN_DELIMITERS = (";", "\t")


class Values:
    """The columns of some rows of a grid, of which the ``numeric`` ones may show the decimal mark.

    Attributes
    ----------
    kinds
        For each column: "numbers", "text", "numbers with a unit", "empty" or "a category".
    matrix
        The numbers. A column with a spelt number, such as "$1,200", is valid only after `read`.
    row, cells
        As in `Table`.
    notes
        By column, the doubtful choices that `read` made.
    """

    def __init__(
        self, grid: Grid, rows: NDArray[np.intp], names: list[str], numeric: list[int], decimal: str | None
    ) -> None:
        self._grid = grid
        self._names = names
        self._decimal = decimal
        self.row = lru_cache(_SAMPLE_ROWS)(lambda point: grid.row(int(rows[point])))
        self.cells = lambda block, wanted: grid.columns(rows[block], len(names), wanted)
        self._written: dict[int, list[Cell]] = {}
        self.notes: dict[int, list[str]] = {}

        spread = np.linspace(0, len(rows) - 1, min(len(rows), _SAMPLE_ROWS)).astype(int)
        self._sample = spread.tolist()
        self._table_mark = decimal or self._shown_mark(numeric)
        self.matrix = grid.plain_numbers(rows, len(names), self._table_mark or ".")

        self._unread = np.asarray(np.isinf(self.matrix).any(axis=0))
        empty = np.isnan(self.matrix).all(axis=0)
        self.kinds = np.where(empty, "empty", "numbers").tolist()
        for column in np.flatnonzero(self._unread).tolist():
            self.kinds[column] = self._kind(column)
        for column, kind in grid.kinds.items():
            self.kinds[column] = kind
        if self._table_mark is None and grid.delimiter in _EUROPEAN_DELIMITERS:
            self._unread |= ~are_whole(self.matrix)

    def read(self, columns: Iterable[int]) -> dict[int, ValueError]:
        """Complete these columns of `matrix`. One with a bad cell is all `UNREAD`; its fault is returned."""
        faults = {}
        for column in tracked("Reading", [column for column in columns if self._unread[column]]):
            try:
                self.matrix[:, column] = self._numbers(column)
                self._unread[column] = False
            except ValueError as fault:
                self.matrix[:, column] = UNREAD
                faults[column] = fault
        return faults

    def encode(self, column: int, known: list[str]) -> list[str]:
        """Put a category's codes in `matrix`, and return its levels: the ``known`` ones, then the new."""
        cells = self._cells(column)
        texts = {cell: unicodedata.normalize("NFC", written(cell)) for cell in set(cells)}
        levels = known + sorted(set(texts.values()).difference(known, MISSING))
        codes = {level: code for code, level in enumerate(levels)}
        self.matrix[:, column] = [codes.get(texts[cell], np.nan) for cell in cells]
        return levels

    def _cells(self, column: int) -> list[Cell]:
        """A column's cells. One pass over the rows gathers all the columns that may be asked for."""
        if column not in self._written:
            wanted = list({column, *np.flatnonzero(self._unread), *self._grid.kinds} - self._written.keys())
            self._written |= gathered(self.cells, self.matrix.shape, wanted)
        return [cell.strip() if type(cell) is str else cell for cell in self._written[column]]

    def _shown_mark(self, numeric: list[int]) -> str | None:
        """The decimal mark that a sample of the table shows, if it shows just one."""
        cells = (self.row(point).cell(column) for point in self._sample for column in numeric)
        votes = _votes(map(parse, islice(cells, _SAMPLE_CELLS)))
        return next(iter(votes)) if len(votes) == 1 else None

    def _kind(self, column: int) -> str:
        """A column is numeric if at least half of its filled cells are numbers."""
        cells = [self.row(point).cell(column) for point in self._sample]
        if all(map(is_missing, cells)):
            cells = self._cells(column)
        if all(map(is_missing, cells)):
            return "empty"
        found = census(cells)
        if found.numbers >= max(1, found.words):
            return "numbers"
        with_unit = sum(bool(_WITH_UNIT.fullmatch(written(cell))) for cell in cells)
        return "numbers with a unit" if 2 * with_unit > len(cells) else "text"

    def _numbers(self, column: int) -> NDArray[np.float64]:
        cells = self._cells(column)
        numbers = [parse(cell) for cell in cells]
        self.notes[column] = []
        mark = self._decimal or self._column_mark(column, numbers)
        values = np.full(len(cells), np.nan)
        units = set()
        for point, (cell, number) in enumerate(zip(cells, numbers, strict=True)):
            if number is None and is_missing(cell):
                continue
            if number is None or mark not in number.values:
                raise self._fault(point, column, self._why_not_a_number(cell, mark))
            values[point] = number.values[mark]
            if values[point] != 0:
                units.add(number.unit)
            # A currency sign may be left off, but 5 beside 5% could mean either.
            if len(units if "%" in units else units - {""}) > 1:
                raise self._fault(point, column, f"{quoted(cell)} is not in the unit of the cells above it")
        if "%" in units:
            name = self._names[column]
            self.notes[column].append(f"Read the percentages in column {name!r} as fractions: 50% is 0.5.")
        return values

    def _column_mark(self, column: int, numbers: list[Number | None]) -> str:
        """The decimal mark that the column's own cells show, or else the table's."""
        if votes := _votes(numbers):
            return max(_MARKS, key=votes.__getitem__)
        present = {point: number.values for point, number in enumerate(numbers) if number}
        doubtful = [point for point, values in present.items() if values["."] != values[","]]
        if not doubtful:
            return "."
        point = doubtful[0]
        cell = written(self.row(point).cell(column))
        readings = {mark: written(value) for mark, value in present[point].items()}
        beside_whole_numbers = len(doubtful) < len(present)  # As 1.234 beside 950.
        may_be_thousands = "," in cell or (self._grid.delimiter == ";" and beside_whole_numbers)
        if self._table_mark is None and may_be_thousands:
            doubt = f"{cell!r} could be {readings['.']} or {readings[',']}"
            raise self._fault(point, column, f"{doubt}. Say which with --decimal . or --decimal ,")
        mark = self._table_mark or "."
        if mark not in cell or self._table_mark is None:
            reading = f"Read {cell!r} in column {self._names[column]!r} as {readings[mark]}"
            self.notes[column].append(f"{reading}; --decimal changes that.")
        return mark

    def _why_not_a_number(self, cell: Cell, mark: str) -> str:
        if isinstance(cell, Formula):
            return f"the formula {quoted(cell)} has no saved value. Open the workbook and save it again"
        if parse(cell):
            return (
                f"{quoted(cell)} is not a number with a decimal {_MARKS[mark]}. Correct it, or see --decimal"
            )
        return (
            f"{quoted(cell)} is not a finite number. Correct it, or leave the column out with --exclude. "
            "If the line is not a point, use --header, --skip-rows or --skip-footer"
        )

    def _fault(self, point: int, column: int, why: str) -> ValueError:
        return ValueError(f"line {self.row(point).line}, column {self._names[column]!r}: {why}")


def are_whole(matrix: NDArray[np.float64]) -> NDArray[np.bool_]:
    """For each column, whether the numbers that are present have no fractions."""
    return ~np.asarray((np.floor(matrix) < matrix).any(axis=0))


def _votes(numbers: Iterable[Number | None]) -> Counter[str]:
    """How many of ``numbers`` make sense with only one decimal mark, by that mark."""
    return Counter(mark for number in numbers if number and len(number.values) == 1 for mark in number.values)
