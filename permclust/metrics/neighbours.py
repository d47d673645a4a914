"""Nearest neighbours: by measuring every pair in any metric, or through an index of coordinates."""

from functools import cached_property
from typing import Any

import numpy as np

from permclust import threads
from permclust._support.arrays import Floats, Ints, Matrix, blocks, plain
from permclust.metrics.base import Metric
from permclust.metrics.city_block import CityBlock
from permclust.metrics.euclidean import Euclidean
from permclust_operators.geometry import squared_distances
from permclust_operators.jit import inner_kernel, kernel, lean_kernel

_MOST_TREE_COLUMNS = 10  # In more, a k-d tree visits most points, and a scan is faster.
_FEW_POINTS = 100  # So few, such as centroids, are sooner all measured than searched,
_FEW_IN_A_CORNER = 8  # as are this many for each of the 2^d boxes around a query that a tree may visit.
_THREADED_QUERIES = 2000


class Scan:
    """Measures rows of a ``metric`` against the ``known`` ones, a block at a time."""

    def __init__(self, metric: Metric, known: Ints) -> None:
        self._fill, self._n_known = metric.against(known), len(known)
        self._step, self._threaded = metric.block_rows(len(known)), metric.threaded

    def distances(self, rows: Ints) -> Matrix:
        """From each of ``rows`` to each known row."""
        block = np.empty((len(rows), self._n_known), dtype=np.float32)
        for start in range(0, len(rows), self._step):
            self._fill(rows[start : start + self._step], block[start : start + self._step])
        return block

    def neighbours(self, rows: Ints, count: int, beyond: float = -1.0) -> tuple[Ints, Matrix]:
        """For each of ``rows``, the positions of the nearest known rows as in `fill_nearest`, and how far."""
        positions = np.zeros((len(rows), count), dtype=np.int64)
        distances = np.empty((len(rows), count), dtype=np.float32)

        def work(start: int) -> None:
            part = slice(start, start + self._step)
            block = self.distances(rows[part])
            positions[part] = nearest_in(block, count, beyond)
            distances[part] = np.take_along_axis(block, positions[part], axis=1)

        threads.for_each(work, range(0, len(rows), self._step), threaded=self._threaded)
        return positions, distances

    def nearest(self, rows: Ints) -> Ints:
        """The position of the nearest known row to each of ``rows``."""
        return self.neighbours(rows, 1)[0][:, 0]


class Index:
    """Searches ``points`` whose squares float64 can hold, by straight lines or else by ``city_blocks``."""

    def __init__(self, points: Floats, city_blocks: bool = False) -> None:
        self._points, self._city_blocks = points, city_blocks

    def neighbours(self, queries: Floats, count: int) -> Ints:
        """The ``count`` nearest points to each query, nearest first."""
        n, width = self._points.shape
        if width <= _MOST_TREE_COLUMNS:
            workers = threads.count() if len(queries) >= _THREADED_QUERIES else 1
            _, found = self._tree.query(queries, count, p=1 if self._city_blocks else 2, workers=workers)
            return found.reshape(-1, count)
        both = np.vstack([self._points, queries])
        scan = Scan(CityBlock(both) if self._city_blocks else Euclidean(both), np.arange(n))
        return scan.neighbours(np.arange(n, len(both)), count)[0]

    def nearest(self, queries: Floats) -> Ints:
        """The nearest point to each query."""
        n, width = self._points.shape
        few = _FEW_IN_A_CORNER * 2**width if width <= _MOST_TREE_COLUMNS else 0
        if self._city_blocks or n > max(_FEW_POINTS, few):
            return self.neighbours(queries, 1)[:, 0]
        found, columns = np.empty(len(queries), dtype=np.int64), np.array(self._points.T, order="C")

        def work(part: slice) -> None:
            _nearest_of_few(plain(queries[part]), columns, np.empty(len(self._points)), found[part])

        threads.for_each(work, blocks(len(queries), len(self._points)))
        return found

    @cached_property
    def _tree(self) -> Any:
        from scipy.spatial import KDTree

        return KDTree(self._points, balanced_tree=False)


def nearest_in(block: Matrix, count: int, beyond: float = -1.0) -> Ints:
    """`fill_nearest` for each row of distances."""
    if count == 1 and beyond < 0:
        return block.argmin(axis=1)[:, None]
    found = np.zeros((len(block), count), dtype=np.int64)
    _fill_each(plain(block), beyond, found)
    return found


@inner_kernel
def fill_nearest(distances: Matrix, beyond: float, found: Ints) -> None:
    """List the positions of the least finite ``distances`` above ``beyond``, nearest and then earliest first.

    If there are too few, the last is repeated.
    """
    count, limit = 0, np.inf
    for j in range(len(distances)):
        if distances[j] >= limit or distances[j] <= beyond:
            continue
        count = min(count + 1, len(found))
        place = count - 1
        while place > 0 and distances[found[place - 1]] > distances[j]:
            found[place] = found[place - 1]
            place -= 1
        found[place] = j
        if count == len(found):
            limit = distances[found[count - 1]]
    for place in range(max(count, 1), len(found)):
        found[place] = found[place - 1]


@kernel
def _fill_each(block: Matrix, beyond: float, found: Ints) -> None:
    for i in range(len(block)):
        fill_nearest(block[i], beyond, found[i])


@lean_kernel
def _nearest_of_few(queries: Floats, columns: Floats, squares: Floats, found: Ints) -> None:
    bits = squares.view(np.int64)  # In the order of the squares, and their minimum is found in vectors.
    for i in range(len(queries)):
        squared_distances(columns, queries[i], squares)
        least = bits[0]
        for c in range(len(squares)):
            least = min(least, bits[c])
        best = 0
        while bits[best] != least:
            best += 1
        found[i] = best
