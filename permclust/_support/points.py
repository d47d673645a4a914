"""The one way in: turns what a user passes as data or labels into checked arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permclust._support import cells, frames, memory
from permclust._support.arrays import Floats, Ints, blocks
from permclust._support.columns import Columns
from permclust._support.sparse import as_sparse, is_sparse


def as_table(
    data: Any, *, missing: bool = False, categories: Sequence[int | str] | None = None, sparse: bool = False
) -> tuple[Any, Columns]:
    """A new, C-ordered float64 array with one row a point, and its columns. A flat sequence is one column.

    Parameters
    ----------
    data
        An array, a masked array, nested lists, a sparse matrix, or a pandas, polars or Arrow table.
    missing
        Whether NaN, None, NA and masked cells become NaN. Otherwise they are refused, as infinity always is.
    categories
        With None, every cell must be a number. Otherwise these columns are categories, as is every column
        of text, truth values or a category type.
    sparse
        Whether a sparse matrix is taken. It becomes a CSR array.
    """
    if sparse and is_sparse(data):
        return as_sparse(data), Columns(data.shape[1])
    table = _frame_or_array(data)
    columns = Columns(table.shape[1], frames.names_of(table))
    if categories is None:
        return _read(table, columns, missing)
    found = {columns.position(column) for column in categories} | _categories_in(table)
    return _read(table, Columns(columns.width, columns.names, dict.fromkeys(sorted(found), ())), missing)


def as_new_rows(data: Any, columns: Columns, *, missing: bool = False, sparse: bool = False) -> Any:
    """More rows of a table that `as_table` has read. A flat sequence is one row, or else the one column.

    Where both have names, columns are matched by name and any others are passed over. A level that is new
    gets a number that none of ``columns`` has.
    """
    if sparse and is_sparse(data):
        table = as_sparse(data)
    else:
        table = _frame_or_array(data, flat_is_row=columns.width > 1)
        if (positions := columns.positions_in(frames.names_of(table))) is not None:
            table = frames.select(table, positions)
    if table.shape[1] != columns.width:
        raise ValueError(f"the new points have {table.shape[1]} columns, and need {columns.width}")
    return table if is_sparse(table) else _read(table, columns, missing)[0]


def as_points(data: Any) -> Floats:
    """`as_table`, for a caller that needs every cell to be a number and has no use for the columns."""
    return as_table(data)[0]


def _frame_or_array(data: Any, flat_is_row: bool = False) -> Any:
    if is_sparse(data):
        raise TypeError(
            'X is a sparse matrix, which only the metrics "cosine" and "euclidean" take; '
            "name one of them, or pass X.toarray()"
        )
    if flat_is_row and hasattr(type(data), "to_frame") and hasattr(type(data), "iloc"):
        data = data.to_frame().T  # One row of a pandas frame, whose index names the columns.
    table = data if frames.is_frame(data) else _array(data)
    if len(table.shape) == 1:
        table = table[None, :] if flat_is_row else table[:, None]
    if len(table.shape) != 2:
        raise ValueError(f"X must be a table with one row a point, not {len(table.shape)}-dimensional")
    if 0 in table.shape:
        raise ValueError("X has no rows" if table.shape[0] == 0 else "X has no columns")
    return table


def _array(data: Any) -> NDArray[Any]:
    """``data`` as an array that keeps any mask, and in which text has not spread to the numbers."""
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
    return convert(data, dtype=object) if is_list and array.dtype.kind in "US" else array


def _columns_of(table: Any) -> list[tuple[NDArray[Any], bool]]:
    return frames.columns_of(table) if frames.is_frame(table) else [(column, False) for column in table.T]


def _is_plain(table: Any) -> bool:
    return frames.is_plain(table) if frames.is_frame(table) else table.dtype.kind in "biuf"


def _categories_in(table: Any) -> set[int]:
    return {
        position
        for position, (column, declared) in enumerate(_columns_of(table))
        if declared or cells.holds_categories(column)
    }


def _read(table: Any, columns: Columns, missing: bool) -> tuple[Floats, Columns]:
    """The cells as numbers, and ``columns`` with any levels that were new."""
    n_rows, width = table.shape
    memory.require(8 * n_rows * width, f"a table of {n_rows:,} rows and {width:,} columns", "use fewer")
    levels = dict(columns.levels)
    if _is_plain(table) and not levels:
        points = np.array(table, dtype=np.float64, order="C")
        if np.ma.isMaskedArray(table):
            points[np.ma.getmaskarray(table)] = np.nan
    else:
        points = np.empty((n_rows, width))
        for position, (column, _) in enumerate(_columns_of(table)):
            if position in levels:
                points[:, position], levels[position] = cells.codes(column, levels[position])
            else:
                points[:, position] = cells.numbers(column, columns.label(position))
    _check_finite(points, columns, missing)
    return points, Columns(width, columns.names, levels)


def _check_finite(points: Floats, columns: Columns, missing: bool) -> None:
    if all(np.isfinite(points[part]).all() for part in blocks(*points.shape)):
        return
    refused = np.isinf(points) if missing else ~np.isfinite(points)
    if not refused.any():
        return
    row, column = divmod(int(refused.argmax()), columns.width)
    place = f"at row {row}, column {columns.label(column)}"
    if np.isinf(points[row, column]):
        raise ValueError(f"X holds infinity {place}")
    raise ValueError(
        f'X has a missing value or NaN {place}. To use the cells that are present, choose metric="gower", '
        'or metric="auto" in PermutationClustering or the command'
    )


def as_labels(labels: Any, n_rows: int, *, allow_none: bool = False) -> tuple[Ints, int]:
    """Labels of any kind as 0 to k-1, in sorted order, and k. -1 stays -1, but not in every row."""
    array = np.asanyarray(labels)
    if array.dtype.kind in "US" and not isinstance(labels, np.ndarray):
        array = np.array(labels, dtype=object)  # Or a NaN or -1 among text would become text too.
    if array.shape != (n_rows,):
        raise ValueError(f"labels must have one entry for each of the {n_rows} rows, not shape {array.shape}")
    if (absent := cells.is_missing(array)).any():
        raise ValueError(
            f"labels hold a missing value or NaN at row {absent.argmax()}; label a row -1 to leave it out"
        )
    array = np.asarray(array)
    kept = array != -1 if array.dtype.kind in "ifO" else np.ones(n_rows, dtype=bool)
    if not kept.any() and not allow_none:
        raise ValueError("every label is -1, so there is nothing to score")
    present = array[kept]
    if present.dtype.kind == "O" and any(isinstance(label, str) for label in present):
        present = present.astype(str)  # Text and numbers cannot be sorted together.
    numbered = np.full(n_rows, -1, dtype=np.int64)
    names, numbered[kept] = np.unique(present, return_inverse=True)
    return numbered, len(names)
