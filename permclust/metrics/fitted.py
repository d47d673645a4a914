"""Measures new rows against some fitted ones, in any metric."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from permclust._support.arrays import Floats, Ints, Matrix
from permclust._support.sparse import is_sparse
from permclust.metrics import catalogue
from permclust.metrics.base import Statistics
from permclust.metrics.cosine import directions
from permclust.metrics.neighbours import Index, Scan
from permclust.metrics.scale import exponent_for
from permclust.metrics.settings import CITY_BLOCK, DIRECTIONS, EUCLIDEAN, MetricSetting

_INDEXED = (*EUCLIDEAN, *CITY_BLOCK, *DIRECTIONS)
_FARTHEST = 1e150  # Its square can be held.


@dataclass(frozen=True, eq=False)
class FittedMetric:
    """A ``metric`` with the ``statistics`` that it was fitted to, and the ``places`` that it measures to.

    Places are checked rows. For "precomputed" they are the columns that hold the distances to them, and a
    place may be a row of several, whose mean distance counts.
    """

    metric: MetricSetting
    places: Any
    statistics: Statistics

    def nearest(self, new: Any) -> Ints:
        """For each checked row, the position of the nearest place."""
        if self.metric == "precomputed":
            return new[:, self.places].argmin(axis=1)
        if self.metric in _INDEXED and not (is_sparse(self.places) or is_sparse(new)):
            return self._index.nearest(self._placed(new))
        scan, rows, _ = self._scan(new)
        return scan.nearest(rows)

    def distances(self, new: Any) -> Floats | Matrix:
        """From each checked row to each place, in the data's own units."""
        if self.metric == "precomputed":
            return new[:, self.places].reshape(len(new), len(self.places), -1).mean(axis=2)
        scan, rows, exponent = self._scan(new)
        distances = scan.distances(rows)
        return np.ldexp(distances, -exponent, dtype=np.float64) if exponent else distances

    def _scan(self, new: Any) -> tuple[Scan, Ints, int]:
        """A scan of the places, the numbers of the new rows in it, and its metric's exponent."""
        if is_sparse(self.places) or is_sparse(new):
            from scipy.sparse import csr_array, vstack

            both = vstack([csr_array(self.places), csr_array(new)], format="csr")
        else:
            both = np.vstack([self.places, new])
        known, others = np.arange(self.places.shape[0]), np.arange(new.shape[0])
        metric = catalogue.among(both, self.metric, self.statistics, np.concatenate([known, others]))
        return Scan(metric, known), len(known) + others, metric.exponent

    @cached_property
    def _index(self) -> Index:
        return Index(self._placed(self.places), city_blocks=self.metric in CITY_BLOCK)

    def _placed(self, rows: Floats) -> Floats:
        """Coordinates in which the index ranks points as the metric does, and cannot overflow."""
        if self.metric in DIRECTIONS:
            return directions(rows, np.arange(len(rows)), centred=self.metric == "correlation")
        if self._exponent == 0 and max(rows.max(), -rows.min()) < _FARTHEST:
            return rows
        with np.errstate(over="ignore"):
            return np.ldexp(rows, self._exponent).clip(-_FARTHEST, _FARTHEST)

    @cached_property
    def _exponent(self) -> int:
        return exponent_for(float(max(self.places.max(), -self.places.min())))
