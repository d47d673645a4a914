"""Euclidean distances between coordinates that are worked out only for the rows that are measured."""

from collections.abc import Callable

import numpy as np

from permclust.metrics.base import Block, Filler, Metric, Rows
from permclust.metrics.euclidean import Euclidean, Points

#: So many rows are placed in one step, whose arrays stay in the processor's cache.
ROWS_AT_ONCE = 2**13
_ROWS_PER_BLOCK = 256  # Each call of a filler copies its columns' coordinates.


class OnDemand(Metric):
    """``coordinates(rows)`` must be bounded, as memberships of clusters are."""

    is_bounded = True

    def __init__(self, coordinates: Callable[[Rows], Points], n_rows: int) -> None:
        self._coordinates, self.n_rows = coordinates, n_rows

    def against(self, columns: Rows) -> Filler:
        known = self._placed(columns)

        def fill(rows: Rows, out: Block) -> None:
            both = Euclidean(np.vstack([known, self._placed(rows)]))
            both.against(np.arange(len(columns)))(len(columns) + np.arange(len(rows)), out)

        return fill

    def block_rows(self, n_columns: int) -> int:
        return _ROWS_PER_BLOCK

    def matrix(self, rows: Rows) -> Block:
        return Euclidean(self._placed(rows)).matrix(np.arange(len(rows)))

    def _placed(self, rows: Rows) -> Points:
        return np.vstack(list(map(self._coordinates, np.array_split(rows, 1 + len(rows) // ROWS_AT_ONCE))))
