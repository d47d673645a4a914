"""Arrays, nested lists, and pandas, polars and Arrow tables, each as a `TypedTable`."""

from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permclust._support import memory
from permclust._support.arrays import Floats, is_missing
from permclust._support.sparse import is_sparse
from permclust.columns.table import TIMES, Kind, TypedTable


class Plain(TypedTable):
    """An array of numbers, which can be converted whole."""

    def __init__(self, array: NDArray[Any], header: list[str] | None = None) -> None:
        super().__init__(len(array), [Kind.NUMBERS] * array.shape[1], header)
        self.array = array

    def cells(self, column: int) -> Any:
        return self.array[:, column]

    def matrix(self, columns: Sequence[int]) -> Floats:
        is_whole = list(columns) == list(range(len(self.kinds)))
        return np.array(self.array if is_whole else self.array[:, columns], dtype=np.float64, order="C")


class Mixed(TypedTable):
    """An array or a pandas series for each column."""

    def __init__(self, columns: list[Any], header: list[str] | None) -> None:
        super().__init__(len(columns[0]), list(map(_kind, columns)), header)
        self._columns = columns

    def cells(self, column: int) -> Any:
        return self._columns[column]


class Arrow(TypedTable):
    """An Arrow ``table``, whose columns are converted only when they are asked for."""

    def __init__(self, table: Any) -> None:
        kinds = [_kind(column.drop_null()[:100].to_pandas()) for column in table.columns]
        super().__init__(table.num_rows, kinds, table.column_names)
        self.table = table
        index = (table.schema.pandas_metadata or {}).get("index_columns", [])
        self.index = [column for column, name in enumerate(table.column_names) if name in index]

    def cells(self, column: int) -> Any:
        return self.table.column(column).to_pandas(integer_object_nulls=True)

    def values(self, column: int, rows: slice = slice(None)) -> list[Any]:
        return self.table.column(column)[rows].to_pylist()


def is_frame(data: Any) -> bool:
    """Whether ``data`` is a table with named columns."""
    return hasattr(type(data), "columns") and hasattr(type(data), "shape")


def names_of(data: Any) -> tuple[str, ...] | None:
    """The names of the columns. None for an array, and for a frame whose columns are merely counted."""
    if not is_frame(data):
        return None
    names = list(getattr(data, "column_names" if _is_arrow(data) else "columns"))
    return None if names == list(range(len(names))) else tuple(map(str, names))


def typed(data: Any, flat_is_row: bool = False) -> TypedTable:
    """``data``, with one row a point. A flat sequence is one column, or else one row."""
    if is_sparse(data):
        raise TypeError(
            'X is a sparse matrix, which only the metrics "cosine" and "euclidean" take; '
            "name one of them, or pass X.toarray()"
        )
    if flat_is_row and hasattr(type(data), "to_frame") and _is_pandas(data):
        data = data.to_frame().T  # One row of a pandas frame, whose index names the columns.
    table: Any = data if is_frame(data) else _array(data)
    if len(table.shape) == 1:
        table = table[None, :] if flat_is_row else table[:, None]
    if len(table.shape) != 2:
        raise ValueError(f"X must be a table with one row a point, not {len(table.shape)}-dimensional")
    n_rows, width = table.shape
    if n_rows == 0 or width == 0:
        raise ValueError("X has no rows" if n_rows == 0 else "X has no columns")
    memory.require(8 * n_rows * width, f"a table of {n_rows:,} rows and {width:,} columns", "use fewer")

    if not is_frame(table):
        return Plain(table) if table.dtype.kind in "biuf" else Mixed(list(table.T), None)
    if _is_arrow(table):
        return Arrow(table)
    header = list(names_of(table) or ()) or None
    if not _is_pandas(table):
        return Mixed(list(map(_from_polars, table.get_columns())), header)
    if all(isinstance(dtype, np.dtype) and dtype.kind in "iuf" for dtype in set(table.dtypes)):
        return Plain(np.asarray(table), header)
    return Mixed([column for _, column in table.items()], header)


def _array(data: Any) -> NDArray[Any]:
    """``data`` as an array in which masked cells are missing, and text has not spread to the numbers."""
    is_list = isinstance(data, list | tuple)
    has_mask = np.ma.isMaskedArray(data) or (is_list and any(map(np.ma.isMaskedArray, data)))
    convert: Any = np.ma.asarray if has_mask else np.asarray
    try:
        array = convert(data)
    except ValueError:
        lengths = [np.size(row) for row in data]
        row = next((i for i, length in enumerate(lengths) if length != lengths[0]), 0)
        raise ValueError(
            f"X is ragged: row {row} has {lengths[row]} values and row 0 has {lengths[0]}"
        ) from None
    if is_list and array.dtype.kind in "US":
        array = convert(data, dtype=object)
    if has_mask:
        return array.astype(np.float64 if array.dtype.kind in "biuf" else object).filled(np.nan)
    return array


def _from_polars(series: Any) -> Any:
    cells = np.asarray(series)
    if cells.ndim == 1 and not series.dtype.is_nested():
        return cells
    return np.fromiter(series.to_list(), dtype=object)


def _kind(cells: Any) -> Kind:
    """By the column's type, or else by its cells. Where those are mixed, it is refused as numbers."""
    if str(cells.dtype) == "category":
        return Kind.ORDERED if cells.dtype.ordered else Kind.CATEGORY
    cells = np.asarray(cells)
    if cells.dtype.kind in "iufc":
        return Kind.NUMBERS
    present = cells[~is_missing(cells)]
    if len(present) == 0:
        return Kind.EMPTY
    if cells.dtype.kind in "US":
        # NumPy turns the numbers of a mixed table into text, and those must not pass for categories.
        return Kind.NUMBERS if all(map(_spells_number, np.unique(present))) else Kind.TEXT
    types = set(map(type, present if cells.dtype.kind in "OT" else present[:1]))
    if all(issubclass(one, str | bytes | bool | np.bool_) for one in types):
        return Kind.TEXT
    if all(issubclass(one, TIMES) or one.__name__ == "Period" for one in types):
        return Kind.DATES
    if any(issubclass(one, list | tuple | np.ndarray) for one in types):
        entries = (entry for cell in present if np.iterable(cell) for entry in cell if entry is not None)
        return Kind.VECTORS if isinstance(next(entries, None), Real) else Kind.NESTED
    return Kind.NUMBERS if any(hasattr(one, "__float__") for one in types) else Kind.NESTED


def _spells_number(text: str | bytes) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True


def _is_pandas(frame: Any) -> bool:
    return hasattr(type(frame), "iloc")


def _is_arrow(frame: Any) -> bool:
    return hasattr(type(frame), "column_names")
