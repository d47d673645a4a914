"""Types the columns of a grid, in which any number may be spelt as text: "1.234,5", "$12" or "50%"."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import Any

import numpy as np

from permclust._support.arrays import Floats, Ints
from permclust.columns import levels
from permclust.columns.identifiers import are_whole
from permclust.columns.table import FILE_ADVICE, Kind, TypedTable, are_all_missing
from permclust.tables.cells import MISSING, Number, census, is_missing, is_word, parse
from permclust.tables.grid import Cell, Formula, Grid, as_cell, quoted, written
from permclust.tables.header import HEAD_COLUMNS, Top
from permclust.tables.limits import blocks

_MARKS = {".": "point", ",": "comma"}
_WITH_UNIT = re.compile(r"-?\d[\d.,]* [^\d\s]{1,5}")
_CODE_LIKE_NA = re.compile(r"(?!(YES|NO|TRUE)$)[A-Z]{2,4}")
#: A column's kind is judged on so many rows, spread over the table, and its decimal mark on so many cells,
#: or on so many that show one.
_SAMPLE_ROWS, _SAMPLE_CELLS, _SAMPLE_VOTES = 200, 2000, 100
#: Where these separate the cells, 1.234 may well have a point between thousands.
_EUROPEAN_DELIMITERS = (";", "\t")


class Spelt(TypedTable):
    """Some ``rows`` of a ``grid``. The ``decimal`` mark, unless it is given, is found for each column."""

    def __init__(self, grid: Grid, rows: Ints, top: Top, decimal: str | None) -> None:
        super().__init__(len(rows), [Kind.NUMBERS] * top.width, top.header)
        self.lines = grid.lines[rows]
        self.grid, self.rows, self._decimal = grid, rows, decimal
        self._row = lru_cache(_SAMPLE_ROWS)(lambda row: grid.row(int(rows[row])))
        self._sample = np.linspace(0, len(rows) - 1, min(len(rows), _SAMPLE_ROWS)).astype(int).tolist()
        self._table_mark = decimal or self._shown_mark(top.numeric)

        words = {i for i, cell in enumerate(self._row(0).cells[:HEAD_COLUMNS]) if is_word(as_cell(cell))}
        if wanted := [column for column in range(top.width) if column not in words]:
            self._numbers = grid.plain_numbers(rows, wanted, self._table_mark or ".")
        for column in range(top.width):
            if column not in self._numbers:
                self.kinds[column] = self._kind(column)
            elif are_all_missing(self._numbers[column]):
                self.kinds[column] = Kind.EMPTY
        if self._table_mark is None and grid.delimiter in _EUROPEAN_DELIMITERS:
            self._numbers = {column: cells for column, cells in self._numbers.items() if are_whole(cells)}

    def cells(self, column: int) -> Any:
        return list(map(as_cell, self.values(column)))

    def values(self, column: int, rows: slice = slice(None)) -> list[Any]:
        chosen = self.rows[rows]
        parts = (
            self.grid.columns(chosen[block], [column])[0] for block in blocks(len(chosen), len(self.kinds))
        )
        return list(chain.from_iterable(parts))

    def spelling(self, row: int, column: int) -> str:
        return written(self._row(row).cell(column))

    def codes(self, column: int, known: Sequence[str]) -> tuple[Floats, list[str]]:
        """Some spellings are missing cells. NA is a level beside others like it, such as EU and APAC."""
        cells = self.cells(column)
        level_of: dict[Cell, str | None] = {cell: written(cell) for cell in set(cells)}
        others = {*known, *map(written, level_of)}.difference(MISSING)
        is_code = "NA" in known or (bool(others) and all(map(_CODE_LIKE_NA.fullmatch, others)))
        gaps = [gap for gap in MISSING if gap in level_of and not (gap == "NA" and is_code)]
        level_of |= dict.fromkeys(gaps)
        spellings = " and ".join(repr(gap) for gap in gaps if gap)
        self.notes[column] = [f"Took {spellings} in column {self.names[column]!r} as missing."] * bool(
            spellings
        )
        return levels.codes(np.array(list(map(level_of.get, cells)), dtype=object), known)

    def _shown_mark(self, numeric: list[int]) -> str | None:
        """The decimal mark that a sample of the table shows, if it shows just one."""
        cells = (self._row(row).cell(column) for row in self._sample for column in numeric)
        votes = Counter(islice(_votes(map(parse, islice(cells, _SAMPLE_CELLS))), _SAMPLE_VOTES))
        return next(iter(votes)) if len(votes) == 1 else None

    def _kind(self, column: int) -> Kind:
        """A column is numeric if at least half of its filled cells are numbers."""
        cells = [self._row(row).cell(column) for row in self._sample]
        if all(map(is_missing, cells)):
            cells = self.cells(column)
        if all(map(is_missing, set(cells))):
            return Kind.EMPTY
        found = census(cells)
        is_typed_as_text = self.grid.delimiter is None and all(type(cell) is str for cell in cells)
        if is_typed_as_text and found.numbers and len(set(cells)) <= levels.FEW_CODES:  # As 1, 2 and 3+.
            return Kind.NUMBERS if all(parse(cell) or is_missing(cell) for cell in cells) else Kind.TEXT
        if found.numbers >= max(1, found.words):
            return Kind.NUMBERS
        with_unit = sum(bool(_WITH_UNIT.fullmatch(written(cell))) for cell in cells)
        return Kind.WITH_UNIT if 2 * with_unit > len(cells) else Kind.TEXT

    def _as_numbers(self, column: int) -> Floats:
        cells = self.cells(column)
        numbers = {cell: parse(cell) for cell in dict.fromkeys(cells)}
        self.notes[column] = []
        mark = self._decimal or self._column_mark(column, numbers)
        values, units = dict.fromkeys(numbers, np.nan), set()
        for cell, number in numbers.items():
            if number is None and is_missing(cell):
                continue
            if number is None or mark not in number.values:
                raise self._fault(column, cell, _why_not_a_number(cell, mark))
            values[cell] = number.values[mark]
            if values[cell] != 0:
                units.add(number.unit)
            # A currency sign may be left off, but 5 beside 5% could mean either.
            if len(units if "%" in units else units - {""}) > 1:
                raise self._fault(column, cell, f"{quoted(cell)} is not in the unit of the cells above it")
        if "%" in units:
            name = self.names[column]
            self.notes[column].append(f"Read the percentages in column {name!r} as fractions: 50% is 0.5.")
        return np.fromiter(map(values.__getitem__, cells), np.float64, len(cells))

    def _column_mark(self, column: int, numbers: dict[Cell, Number | None]) -> str:
        """The decimal mark that the column's own cells show, or else the table's."""
        if votes := Counter(_votes(numbers.values())):
            return max(_MARKS, key=votes.__getitem__)
        present = {written(cell): number.values for cell, number in numbers.items() if number}
        doubtful = [cell for cell, values in present.items() if values["."] != values[","]]
        if not doubtful:
            return "."
        cell = doubtful[0]
        readings = {mark: written(value) for mark, value in present[cell].items()}
        beside_whole_numbers = len(doubtful) < len(present)  # As 1.234 beside 950.
        may_be_thousands = "," in cell or (self.grid.delimiter == ";" and beside_whole_numbers)
        if self._table_mark is None and may_be_thousands:
            doubt = f"{cell!r} could be {readings['.']} or {readings[',']}"
            raise self._fault(column, cell, f"{doubt}. Say which with --decimal . or --decimal ,")
        mark = self._table_mark or "."
        if mark not in cell or self._table_mark is None:
            reading = f"Read {cell!r} in column {self.names[column]!r} as {readings[mark]}"
            self.notes[column].append(f"{reading}; --decimal changes that.")
        return mark

    def _fault(self, column: int, cell: Cell, why: str) -> ValueError:
        line = self._row(self.cells(column).index(cell)).line
        return ValueError(f"line {line}, column {self.names[column]!r}: {why}")


def _why_not_a_number(cell: Cell, mark: str) -> str:
    if isinstance(cell, Formula):
        return f"the formula {quoted(cell)} has no saved value. Open the workbook and save it again"
    if parse(cell):
        return f"{quoted(cell)} is not a number with a decimal {_MARKS[mark]}. Correct it, or see --decimal"
    return (
        f"{quoted(cell)} is not a finite number. {FILE_ADVICE}. "
        "If the line is not a point, use --header, --skip-rows or --skip-footer"
    )


def _votes(numbers: Iterable[Number | None]) -> Iterator[str]:
    """The decimal mark of each number that makes sense with only one."""
    return (mark for number in numbers if number and len(number.values) == 1 for mark in number.values)
