"""Columns with a vector in each cell, such as an embedding. Its entries are that many measurements."""

import numpy as np

from permclust._support.arrays import Floats, is_missing
from permclust.columns.table import TypedTable


def lengths(table: TypedTable, column: int) -> list[int]:
    """The different lengths of the column's vectors, in the order in which they appear."""
    cells = np.asarray(table.cells(column))
    return list(dict.fromkeys(len(cell) for cell in cells if _is_vector(cell)))


def are_lists_of_ids(table: TypedTable, column: int) -> bool:
    """Whether the cells are whole numbers, and differ in how many they hold."""
    cells = filter(_is_vector, np.asarray(table.cells(column)))
    are_whole = all(np.asarray(cell).dtype.kind in "iu" for cell in cells if len(cell))
    return are_whole and len(lengths(table, column)) > 1


def entries(table: TypedTable, column: int, length: int) -> Floats:
    """A row of that ``length`` for each cell. A missing cell is a row of NaN."""
    rows = np.full((table.n_rows, length), np.nan)
    cells = np.asarray(table.cells(column))
    for row in np.flatnonzero(~is_missing(cells)).tolist():
        cell = cells[row]
        if not _is_vector(cell) or len(cell) != length:
            held = f"a vector of {len(cell)}" if _is_vector(cell) else "no vector"
            raise table.refusal(row, column, f"{held} among vectors of {length} numbers", ": it is ragged")
        try:
            rows[row] = cell
        except (TypeError, ValueError):
            raise table.refusal(row, column, "a vector that is not all numbers") from None
    return rows


def _is_vector(cell: object) -> bool:
    return isinstance(cell, list | tuple) or (isinstance(cell, np.ndarray) and cell.ndim > 0)
