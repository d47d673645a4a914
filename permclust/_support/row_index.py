"""Looks up rows of numbers by their values."""

import numpy as np
from numpy.typing import NDArray

from permclust._support.arrays import Floats, Ints, blocks


class RowIndex:
    """The rows of a table, sorted by their hashes."""

    def __init__(self, rows: Floats) -> None:
        self._rows = rows
        self._multipliers = np.random.PCG64(0).random_raw(rows.shape[1]) | np.uint64(1)
        hashes = np.concatenate([self._hashes(_bits(part)) for part in _parts(rows)])
        self._sorted, self._places = np.unique(hashes, return_inverse=True)
        self._first_rows = np.empty(len(self._sorted), dtype=np.int64)
        self._first_rows[self._places[::-1]] = np.arange(len(rows))[::-1]  # The last assignment stands.

    def distinct(self) -> tuple[Ints, Ints]:
        """The first of each set of equal rows, and for every row its place among those."""
        return self._first_rows, self._places

    def find(self, rows: Floats) -> Ints:
        """For each of ``rows``, the first equal row of the table, or -1."""
        return np.concatenate([self._find(_bits(part)) for part in _parts(rows)])

    def _find(self, bits: NDArray[np.uint64]) -> Ints:
        hashes = self._hashes(bits)
        places = np.searchsorted(self._sorted, hashes).clip(max=len(self._sorted) - 1)
        matched = np.flatnonzero(self._sorted[places] == hashes)
        originals = self._first_rows[places[matched]]
        are_equal = (_bits(self._rows[originals]) == bits[matched]).all(axis=1)
        found = np.full(len(bits), -1)
        found[matched[are_equal]] = originals[are_equal]
        return found

    def _hashes(self, bits: NDArray[np.uint64]) -> NDArray[np.uint64]:
        """Round numbers differ only in their high bits, which a product loses, so those are folded down."""
        return (bits ^ (bits >> np.uint64(32))) @ self._multipliers


def _parts(rows: Floats) -> list[Floats]:
    return [rows[part] for part in blocks(*rows.shape)]


def _bits(rows: Floats) -> NDArray[np.uint64]:
    """Adding zero turns -0.0 into 0.0."""
    return (rows + 0.0).view(np.uint64)
