"""Formats that store typed columns: NumPy's .npy, and Parquet."""

import io
import re
from collections.abc import Sequence
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permclust.tables import limits
from permclust.tables.grid import UNREAD, Cell, Grid, as_cell


class _ColumnGrid(Grid):
    def __init__(self, columns: Sequence[NDArray[Any]], header: list[str] | None, skip_rows: int) -> None:
        self._columns = [column[skip_rows:] for column in columns]
        n_rows = len(self._columns[0]) if columns else 0
        lines = skip_rows + 1 + np.arange(n_rows)
        super().__init__(lines, np.full(n_rows, len(columns)), only_points=True, header=header)

    def cells(self, index: int) -> list[Cell]:
        return [as_cell(column.item(index)) for column in self._columns]

    def columns(self, rows: NDArray[np.intp], width: int, wanted: Sequence[int]) -> list[list[Cell]]:
        return [list(map(as_cell, self._columns[column][rows].tolist())) for column in wanted]

    def plain_numbers(self, rows: NDArray[np.intp], width: int, mark: str) -> NDArray[np.float64]:
        numbers = np.empty((len(rows), width), order="F")
        for position, column in enumerate(self._columns):
            numbers[:, position] = column[rows] if column.dtype.kind in "biuf" else UNREAD
        return numbers


def npy_grid(data: bytes, skip_rows: int) -> Grid:
    """An array of one or two dimensions, or a structured one. Pickles are never loaded."""
    try:
        array = np.load(io.BytesIO(data), allow_pickle=False)
    except MemoryError:
        raise ValueError("the array is damaged, or too large for the memory") from None
    if array.ndim not in (1, 2):
        raise ValueError(f"the array must have one row a point, but has {array.ndim} dimensions")
    if array.dtype.names:
        header = list(array.dtype.names)
        columns = [array[name] for name in header]
        if any(column.ndim != 1 for column in columns):
            raise ValueError("each field of a structured array must hold one value a row")
        return _ColumnGrid(columns, header, skip_rows)
    matrix = array[:, None] if array.ndim == 1 else array
    limits.check_shape(*matrix.shape)
    return _ColumnGrid(list(matrix.T), None, skip_rows)


def import_pyarrow() -> ModuleType:
    """pyarrow, with its Parquet module. It is optional, because it is large."""
    try:
        import pyarrow.parquet
    except ImportError:
        raise ValueError("Parquet needs pyarrow. Install it with: pip install 'permclust[parquet]'") from None
    return pyarrow


def parquet_grid(data: bytes, skip_rows: int) -> Grid:
    """The columns of a Parquet file. Those stored as pandas' categoricals are categories."""
    arrow = import_pyarrow()
    try:
        file = arrow.parquet.ParquetFile(arrow.BufferReader(data))
        about = file.metadata
        limits.check_shape(about.num_rows, about.num_columns)
        groups = [about.row_group(index) for index in range(about.num_row_groups)]
        limits.check_expanded_size(sum(group.total_byte_size for group in groups))
        table = file.read()
    except (arrow.ArrowException, OSError) as error:
        raise ValueError(f"this Parquet file is damaged ({error})") from None
    grid = _ColumnGrid(list(map(_as_array, table.columns)), table.column_names, skip_rows)
    coded = [position for position, kind in enumerate(table.schema.types) if arrow.types.is_dictionary(kind)]
    grid.kinds = dict.fromkeys(coded, "a category")
    return grid


def _as_array(column: Any) -> NDArray[Any]:
    """A column of Arrow's as NumPy's own numbers or text, or as objects where those would change it."""
    if re.fullmatch(r"u?int\d+|(half)?float|double|(large_)?string", str(column.type)):
        array: NDArray[Any] = column.to_numpy()
        # Whole numbers with gaps become floats, in which a long id would lose digits.
        if "int" not in str(column.type) or not column.null_count or not (abs(array) >= 2**53).any():
            return array
    return np.fromiter(column.to_pylist(), dtype=object)
