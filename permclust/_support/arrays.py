"""The types of the arrays that pass between modules, and a few things done to them."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float64]
Matrix: TypeAlias = NDArray[np.float32]

#: A literal 0 has a type of its own in Numba, so a kernel that was passed one would be compiled twice.
ZERO: Any = np.int64(0)
NO_ROWS: Ints = np.empty(0, dtype=np.int64)
_CELLS_AT_ONCE = 2**17  # A megabyte.


def frozen(array: NDArray[Any]) -> NDArray[Any]:
    """``array``, made read-only."""
    array.flags.writeable = False
    return array


def blocks(n_rows: int, width: int = 1) -> list[slice]:
    """Runs of rows that are small enough for their temporary arrays to stay in the processor's cache."""
    step = max(1, _CELLS_AT_ONCE // width)
    return [slice(start, min(start + step, n_rows)) for start in range(0, n_rows, step)]


def sums_by(groups: Ints, values: NDArray[Any], n_groups: int = 0) -> Floats:
    """The sum of the ``values`` in each of the ``groups``, which are numbered from 0."""
    return np.bincount(groups, values, n_groups).astype(np.float64, copy=False)


def plain(array: NDArray[Any]) -> NDArray[Any]:
    """``array`` as the one kind for which kernels are compiled: C-ordered and writable. Usually no copy."""
    return np.require(array, None, ["C", "W"])


def has_gaps(values: Floats) -> bool:
    """Whether any cell is NaN, found without an array of their size."""
    return bool(np.isnan(values.min()))


def is_missing(cells: NDArray[Any]) -> NDArray[np.bool_]:
    """Which cells are masked, or hold NaN, NaT, None or pandas' NA."""
    masked, values = np.ma.getmaskarray(cells), np.asarray(cells)
    if values.dtype.kind in "biuUS":
        return masked
    if values.dtype.kind in "fcmM":
        return masked | np.isnan(values)
    import pandas as pd

    return masked | pd.isna(values.astype(object, copy=False))
