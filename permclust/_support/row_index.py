"""Looks up rows of numbers by their values."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from permclust._support.arrays import Floats, Ints

_CELLS_AT_ONCE = 2**20


class RowIndex:
    """The rows of a table, sorted."""

    def __init__(self, rows: Floats) -> None:
        keys = _keys(rows)
        self._order = np.argsort(keys, kind="stable")
        self._sorted = keys[self._order]

    def find(self, rows: Floats) -> Ints:
        """For each of ``rows``, the first equal row of the table, or -1."""
        found = []
        for part in np.array_split(rows, 1 + rows.size // _CELLS_AT_ONCE):
            keys = _keys(part)
            places = np.searchsorted(self._sorted, keys).clip(max=len(self._sorted) - 1)
            found.append(np.where(self._sorted[places] == keys, self._order[places], -1))
        return np.concatenate(found)


def _keys(rows: Floats) -> NDArray[Any]:
    """Each row as one value that sorts and compares. Adding zero turns -0.0 into 0.0."""
    return np.ascontiguousarray(rows + 0.0).view(f"V{8 * rows.shape[1]}").ravel()
