"""Columns of cells as numbers: settles the decimal mark, and names any cell that is not a number."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from permclust.tables.cells import Number, is_missing, parse
from permclust.tables.grid import Formula, Row, quoted, written

MARKS = {".": "point", ",": "comma"}


@dataclass
class Column:
    """The cells of one column, each parsed once."""

    name: str
    position: int
    rows: Sequence[Row]

    def __post_init__(self) -> None:
        self.cells = [row.cell(self.position) for row in self.rows]
        self.plain = self._plain()
        # Plain numbers all read alike, so a few of them are evidence enough of the decimal mark.
        self.numbers = [parse(cell) for cell in self.cells[: None if self.plain is None else 200]]
        found = [number for number in self.numbers if number]
        self.votes = {mark: sum(list(number.values) == [mark] for number in found) for mark in MARKS}
        self.doubtful = [i for i, n in enumerate(self.numbers) if n and len(set(n.values.values())) > 1]
        words = sum(not n and not is_missing(c) for n, c in zip(self.numbers, self.cells, strict=False))
        numeric = len(found) >= max(words, 1) or any(isinstance(cell, Formula) for cell in self.cells)
        self.kind = "numbers" if numeric else "text" if words else "empty"

    def _plain(self) -> NDArray[np.float64] | None:
        with suppress(ValueError):
            values = np.array([float(cell) for cell in self.cells])
            if np.isfinite(values).all() and not any("_" in c for c in self.cells if isinstance(c, str)):
                return values
        return None

    def where(self, index: int) -> str:
        """The start of a message about one cell."""
        return f"line {self.rows[index].line}, column {self.name!r}"

    def values(self, mark: str) -> NDArray[np.float64]:
        """Every cell as a number, or a ValueError that names the first that is not one."""
        if self.plain is not None and mark == ".":
            return self.plain
        numbers = self.numbers + [parse(cell) for cell in self.cells[len(self.numbers) :]]
        values, units = np.empty(len(numbers)), set()
        for index, number in enumerate(numbers):
            if number is None or mark not in number.values:
                raise ValueError(f"{self.where(index)}: {self._fault(index, number, mark)}")
            values[index] = number.values[mark]
            if values[index]:
                units.add(number.unit)
                if len(units if "%" in units else units - {""}) > 1:
                    cell = quoted(self.cells[index])
                    raise ValueError(f"{self.where(index)}: {cell} is not in the unit of the cells above it")
        return values

    def _fault(self, index: int, number: Number | None, mark: str) -> str:
        cell = self.cells[index]
        if number:
            return (
                f"{quoted(cell)} is not a number with a decimal {MARKS[mark]}. Correct it, or see --decimal"
            )
        if isinstance(cell, Formula):
            return f"the formula {quoted(cell)} has no saved value. Open the workbook and save it again"
        fault = "the cell is empty" if cell == "" else f"{quoted(cell)} is not a finite number"
        advice = f"{fault}. Correct it, or leave the column out with --exclude"
        if index == 0:
            return f"{advice}. If the line is not a point, use --header or --skip-rows"
        return advice + ". If the line is not a point, use --skip-footer" * (index == len(self.cells) - 1)


def decimal_mark(column: Column, table: Sequence[Column], delimiter: str | None, notes: list[str]) -> str:
    """The decimal mark of ``column``: by its own cells, or else by the rest of the table."""
    if any(column.votes.values()):
        return max(MARKS, key=column.votes.__getitem__)
    shown = [m for m in MARKS if any(other.votes[m] for other in table if other.kind == "numbers")]
    if not column.doubtful:
        return "."
    index = column.doubtful[0]
    cell, number = written(column.cells[index]), column.numbers[index]
    assert number is not None
    mixed = len(column.doubtful) < len(column.numbers)  # As in 950 beside 1.234.
    if len(shown) == 1:
        mark, tell = shown[0], shown[0] not in cell
    elif "," in cell or shown or (delimiter == ";" and mixed):
        raise ValueError(
            f"{column.where(index)}: {cell!r} could be {written(number.values['.'])} or "
            f"{written(number.values[','])}. Say which with --decimal . or --decimal ,"
        )
    else:
        mark, tell = ".", delimiter == ";" or (mixed and delimiter != ",")
    if tell:
        value = written(number.values[mark])
        notes.append(f"Read {cell!r} in column {column.name!r} as {value}; --decimal changes that.")
    return mark
