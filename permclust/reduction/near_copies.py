"""Finds the clustered point of which a new one is a copy, so that it can keep that point's label."""

from functools import cached_property
from typing import Any, Protocol

import numpy as np

from permclust import threads
from permclust._support.arrays import Floats, Ints, blocks
from permclust._support.sparse import as_sparse, comparable_rows, is_sparse
from permclust.metrics import CheckedData
from permclust.reduction import copies

_NEAR_COPY = 1e-3  # A point within this share of every column's range is the same point, rounded.
_GAP = -1e9  # In ranges of its column: far from any value, so that a gap matches only a gap.
_CELL = 16 * _NEAR_COPY  # The grid's step. A point's near copies reach into a second cell one time in eight.
_GRID_COLUMNS = 8
_SLOTS_PER_CELL = 4  # In the grid's hash table, where a collision costs only a needless search.
_EMPTY, _MIXED = -2, -3


class Copies(Protocol):
    def relabel(self, new: Any, labels: Ints) -> None:
        """Give each row of ``new`` that copies a clustered point that point's label, in place."""


def copies_of(data: CheckedData, labels: Ints, weights: Floats) -> Copies:
    """The finder that suits ``data``, whose rows have ``labels`` and ``weights``."""
    if data.metric == "precomputed":
        return _AtNoDistance(labels)
    if is_sparse(data.values):
        return _SparseCopies(data.values, labels)
    return _NearCopies(data.values, labels, (labels >= 0) & (weights > 0), list(data.columns.levels))


class _AtNoDistance:
    """Finds copies among rows of distances to the known points."""

    def __init__(self, labels: Ints) -> None:
        self._labels = labels

    def relabel(self, new: Floats, labels: Ints) -> None:
        are_copies = new.min(axis=1) == 0
        labels[are_copies] = self._labels[new.argmin(axis=1)[are_copies]]


class _SparseCopies:
    """Finds exact copies of sparse rows."""

    def __init__(self, known: Any, labels: Ints) -> None:
        self._known, self._labels = comparable_rows(known), labels

    def relabel(self, new: Any, labels: Ints) -> None:
        both = np.vstack([self._known, comparable_rows(as_sparse(new))])
        firsts, owners = copies.distinct(both, np.arange(len(both)))
        originals = firsts[owners[len(self._known) :]]
        are_copies = originals < len(self._known)
        labels[are_copies] = self._labels[originals[are_copies]]


class _NearCopies:
    """Finds copies and near copies of the ``known`` points, by the ranges of those that ``have_say``.

    A search of a k-d tree is dear, and seldom changes a label. So a grid first says which label the copies
    in a row's cell would have, and only a row that has another is looked up.
    """

    def __init__(self, known: Floats, labels: Ints, have_say: Any, categories: list[int]) -> None:
        self._known, self._labels = known, labels
        kept = known if have_say.all() else known[have_say]
        self._lows = np.nan_to_num(np.fmin.reduce(kept))
        self._ranges = np.nan_to_num(np.fmax.reduce(kept) - self._lows)
        self._columns = np.argsort(self._ranges == 0, kind="stable")[:_GRID_COLUMNS]
        self._ranges[self._ranges == 0] = self._ranges.max() or 1.0
        self._ranges[categories] = 1.0  # Two levels are never near, however many there are.
        self._multipliers = np.random.PCG64(0).random_raw(len(self._columns)) | np.uint64(1)
        self._grid = self._fill_grid()

    def relabel(self, new: Floats, labels: Ints) -> None:
        def work(part: slice) -> None:
            hashes = self._hashes(self._cells(self._boxed(new[part], self._columns)))
            in_cell = self._grid[self._slots(hashes, len(self._grid))]
            is_in_doubt[part] = (in_cell != _EMPTY) & (in_cell != labels[part])

        is_in_doubt = np.empty(len(new), dtype=bool)
        threads.for_each(work, blocks(len(new), len(self._columns)))
        doubtful = np.flatnonzero(is_in_doubt)
        if len(doubtful):
            boxed = self._boxed(new[doubtful], slice(None)).T
            gaps, nearest = self._tree.query(boxed, p=np.inf, distance_upper_bound=_NEAR_COPY)
            labels[doubtful[np.isfinite(gaps)]] = self._labels[nearest[np.isfinite(gaps)]]

    @cached_property
    def _tree(self) -> Any:
        from scipy.spatial import KDTree

        return KDTree(self._boxed(self._known, slice(None)).T, balanced_tree=False)

    def _fill_grid(self) -> Any:
        """For each slot, the label of the points whose near copies fall in it, or `_MIXED`, or `_EMPTY`."""
        boxed = self._boxed(self._known, self._columns)
        lowest, highest = self._cells(boxed - _NEAR_COPY), self._cells(boxed + _NEAR_COPY)
        points, hashes = np.arange(len(self._known)), self._hashes(lowest)
        for column, multiplier in enumerate(self._multipliers):
            reaches_next = (highest[column] != lowest[column])[points]
            points = np.concatenate([points, points[reaches_next]])
            hashes = np.concatenate([hashes, hashes[reaches_next] + multiplier])
        grid = np.full(1 << (_SLOTS_PER_CELL * len(points)).bit_length(), _EMPTY, dtype=np.int32)
        slots, labels = self._slots(hashes, len(grid)), self._labels[points]
        grid[slots] = labels
        grid[slots[grid[slots] != labels]] = _MIXED
        return grid

    def _boxed(self, rows: Floats, columns: Any) -> Floats:
        """A row for each of ``columns``, along which NumPy works fastest, in shares of its range."""
        boxed = np.subtract(rows.T[columns], self._lows[columns, None], order="C")
        boxed /= self._ranges[columns, None]
        return boxed if np.isfinite(boxed).all() else np.nan_to_num(boxed, nan=_GAP)

    def _hashes(self, cells: Any) -> Any:
        return (cells * self._multipliers[:, None]).sum(axis=0)

    @staticmethod
    def _cells(boxed: Floats) -> Any:
        """Shifted by half a step, since many values sit at the very ends of their range."""
        return (boxed.clip(-1.0, 2.0) / _CELL + (0.5 + 2 / _CELL)).astype(np.int32).astype(np.uint64)

    @staticmethod
    def _slots(hashes: Any, size: int) -> Any:
        """A hash's top bits are its best. ``size`` is a power of two."""
        return (hashes >> np.uint64(65 - size.bit_length())).view(np.int64)
