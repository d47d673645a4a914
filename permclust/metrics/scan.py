"""Finds the nearest of some rows by measuring them all, in any metric."""

import numpy as np
from numpy.typing import NDArray

from permclust import threads
from permclust._support.arrays import Floats
from permclust.metrics.base import Metric, Rows
from permclust_operators.geometry import squared_distances
from permclust_operators.jit import lean_kernel


class Scan:
    """Measures rows against the ``known`` ones, a block at a time."""

    def __init__(self, metric: Metric, known: Rows) -> None:
        self._fill, self._n_known = metric.against(known), len(known)
        self._step, self._threaded = metric.block_rows(len(known)), metric.threaded

    def nearest(self, rows: Rows) -> tuple[Rows, NDArray[np.float32]]:
        """For each of ``rows``, the position of the nearest known row, and the distance to it."""
        positions = np.empty(len(rows), dtype=np.int64)
        distances = np.empty(len(rows), dtype=np.float32)

        def work(start: int) -> None:
            part = slice(start, start + self._step)
            block = np.empty((len(rows[part]), self._n_known), dtype=np.float32)
            self._fill(rows[part], block)
            positions[part] = block.argmin(axis=1)
            distances[part] = block[np.arange(len(block)), positions[part]]

        threads.for_each(work, range(0, len(rows), self._step), threaded=self._threaded)
        return positions, distances


def nearest_centre(points: Floats, centres: Floats) -> Rows:
    """For each of some Euclidean ``points``, whose squares float64 can hold, the nearest of ``centres``."""
    nearest = np.empty(len(points), dtype=np.int64)
    points = np.require(points, np.float64, ["C", "W"])  # The kernel is compiled for one kind of array.
    _nearest_centre(points, np.array(centres.T, order="C"), np.empty(len(centres)), nearest)
    return nearest


@lean_kernel
def _nearest_centre(points: Floats, centre_columns: Floats, squares: Floats, nearest: Rows) -> None:
    for i in range(len(points)):
        squared_distances(centre_columns, points[i], squares)
        best = 0
        for c in range(len(squares)):
            best = c if squares[c] < squares[best] else best
        nearest[i] = best
