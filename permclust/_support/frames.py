"""Takes a pandas, polars or Arrow table apart by columns, so that each column keeps its own type."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def is_frame(data: Any) -> bool:
    """Whether ``data`` is a table with named columns."""
    return hasattr(type(data), "columns") and hasattr(type(data), "shape")


def names_of(data: Any) -> tuple[str, ...] | None:
    """The names of the columns. None for an array, and for a frame whose columns are merely counted."""
    if not is_frame(data):
        return None
    names = list(data.column_names if _is_arrow(data) else data.columns)
    return None if names == list(range(len(names))) else tuple(map(str, names))


def select(frame: Any, positions: list[int]) -> Any:
    """The frame of the columns at ``positions``."""
    if _is_arrow(frame):
        return frame.select(positions)
    return frame.iloc[:, positions] if _is_pandas(frame) else frame[:, positions]


def is_plain(frame: Any) -> bool:
    """Whether ``frame`` holds NumPy numbers alone, and so can be converted whole."""
    return _is_pandas(frame) and all(
        isinstance(dtype, np.dtype) and dtype.kind in "iuf" for dtype in set(frame.dtypes)
    )


def columns_of(frame: Any) -> list[tuple[NDArray[Any], bool]]:
    """Each column's cells, and whether its type declares them to be categories."""
    if _is_arrow(frame):
        frame = frame.to_pandas(ignore_metadata=True)
    series = [column for _, column in frame.items()] if _is_pandas(frame) else frame.get_columns()
    # The categories of polars are text, and need no declaration.
    return [(np.asarray(column), str(column.dtype) == "category") for column in series]


def _is_pandas(frame: Any) -> bool:
    return hasattr(type(frame), "iloc")


def _is_arrow(frame: Any) -> bool:
    return hasattr(type(frame), "column_names")
