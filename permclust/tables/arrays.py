"""Formats that store typed columns: NumPy's .npy, and Parquet."""

import io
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
    columns, kinds = [], {}
    for position, column in enumerate(table.columns):
        whole = arrow.types.is_integer(column.type) and not column.null_count
        if whole or arrow.types.is_floating(column.type):
            columns.append(column.to_numpy())
        else:
            columns.append(np.fromiter(column.to_pylist(), dtype=object))
        if arrow.types.is_dictionary(column.type):
            kinds[position] = "a category"
    grid = _ColumnGrid(columns, table.column_names, skip_rows)
    grid.kinds = kinds
    return grid
