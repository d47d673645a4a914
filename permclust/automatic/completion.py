"""Takes a dense table with gaps or categories to complete rows of numbers."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from permclust._support.arrays import has_gaps
from permclust._support.sparse import is_sparse
from permclust.automatic import filling, indicators
from permclust.metrics.base import Rows
from permclust.metrics.euclidean import Points

# A column with a smaller share of the fullest one's values is left out. Filling would spread its few values
# over patches of rows, and those pass for clusters.
_LEAST_FILLED = 0.5


@dataclass(frozen=True, eq=False)
class Completion:
    """The preparation of a dense table. Complete rows of measurements pass through it unchanged.

    The columns that are ``left_out`` become 0 and stay in place, so that the others keep their positions.
    """

    left_out: Rows
    indicators: indicators.Indicators
    filling: filling.Filling

    @property
    def owners(self) -> Rows:
        """For each column that `transform` gives, the category of which it is an indicator, or -1."""
        n_own = len(self.filling.medians) - len(self.indicators.owners)
        return np.concatenate([np.full(n_own, -1), self.indicators.owners])

    def transform(self, rows: Any) -> Points:
        """``rows`` with their indicators, and with no gap."""
        dense = rows.toarray() if is_sparse(rows) else rows  # New rows, no wider than the dense fitted ones.
        return self.filling.transform(self.indicators.transform(_zeroed(dense, self.left_out)))


def of(values: Points, rows: Rows, categories: list[int]) -> Completion:
    """The completion fitted to some ``rows`` of ``values``."""
    left_out = np.zeros(0, dtype=np.int64)
    if has_gaps(values):
        present = ~np.isnan(values)[rows]
        counts = present.sum(axis=0)
        if not counts.any():
            raise ValueError("every cell of X is missing")
        is_used = counts >= _LEAST_FILLED * counts.max()
        left_out, rows = np.flatnonzero(~is_used), rows[present[:, is_used].any(axis=1)]
    added = indicators.of(values, rows, [column for column in categories if column not in left_out])
    donors = _zeroed(values[filling.donors_among(rows)], left_out)
    return Completion(left_out, added, filling.of(added.transform(donors)))


def _zeroed(rows: Points, columns: Rows) -> Points:
    return np.where(np.isin(np.arange(rows.shape[1]), columns), 0.0, rows) if len(columns) else rows
