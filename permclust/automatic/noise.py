"""Finds background noise: rows that are strewn evenly over the data's bounding box.

A noise row's distance to its neighbours is distributed as that of a probe which is placed at random in the
box. Comparing the two gives the share of noise, and the distance from which it prevails: a local false
discovery rate (Efron and others, 2001).
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from permclust._support.arrays import Floats, Ints, blocks
from permclust.automatic import relevance, ties
from permclust.automatic.scaling import Scales, Scaling
from permclust.clusters.lloyd import means_of
from permclust.metrics.neighbours import Index
from permclust.reduction.cells import cells_of
from permclust.reduction.isolation import FEWEST_ROWS
from permclust.reduction.sampling import some_of

_FEWEST_ROWS, _MOST_ROWS, _PROBES = 30, 5000, 2000
_EMPTY = 0.4  # The share of the box that is taken to hold nothing but noise.
_MOST_NOISE = 0.6  # Rows that mostly look like noise are one even cloud, and no background to anything.
_LIKELY = 0.4  # The chance of being noise from which a row is called so. F1 is best a little below a half.


@dataclass(frozen=True, eq=False)
class Background:
    """After a ``scaling``, a row is noise if it is beyond ``reach`` of all the other rows' ``cells``."""

    scaling: Scaling
    cells: Floats
    reach: float

    @classmethod
    def of(cls, values: Floats, rows: Ints, owners: Ints) -> Self | None:
        """The background among some ``rows``, if there is any. Only related measurements are looked at."""
        sample = values[some_of(rows, _MOST_ROWS)]
        unused = np.union1d(relevance.unrelated(sample, owners), np.flatnonzero(ties.are_discrete(sample)))
        if len(sample) < _FEWEST_ROWS or len(unused) == values.shape[1]:
            return None
        scaling = Scales(sample, owners, unused).by_range()
        points = scaling.transform(sample)
        is_noise = _are_noise(points)
        if not is_noise.any():
            return None
        others = points[~is_noise]
        cells = means_of(others, cells_of(others, np.zeros(len(others), dtype=np.int64)))
        distances = _to_nearest(cells, points)
        farthest_first = np.argsort(-distances)
        last = np.where(is_noise[farthest_first], 1, -1).cumsum().argmax()  # Where they best part the two.
        return cls(scaling, cells, float(distances[farthest_first[last : last + 2]].mean()))

    def marks(self, values: Floats) -> NDArray[np.bool_]:
        """Which rows are noise. One with a gap is not."""
        is_noise = np.zeros(len(values), dtype=bool)
        for part in blocks(len(values), max(1, values.shape[1] // 8)):
            points = self.scaling.transform(values[part])
            is_whole = ~np.isnan(points).any(axis=1)
            is_noise[part] = is_whole & (
                _to_nearest(self.cells, np.nan_to_num(points).clip(-1e9, 1e9)) > self.reach
            )
        return is_noise


def _are_noise(points: Floats) -> NDArray[np.bool_]:
    count, index = max(FEWEST_ROWS, math.isqrt(len(points)) // 3), Index(points)
    probes = np.random.default_rng(0).uniform(
        points.min(axis=0), points.max(axis=0), (_PROBES, points.shape[1])
    )
    of_probes = np.sort(_mean_distances(probes, points, index.neighbours(probes, count)))
    of_points = _mean_distances(points, points, index.neighbours(points, count + 1)[:, 1:])
    share = np.mean(of_points > np.quantile(of_probes, 1 - _EMPTY)) / _EMPTY

    thresholds = np.sort(of_points)[::-1]
    noise_beyond = share * (1 - of_probes.searchsorted(thresholds) / _PROBES)
    gains = noise_beyond - _LIKELY * np.arange(1, len(points) + 1) / len(points)
    return (of_points >= thresholds[gains.argmax()]) & (gains.max() > 0) & (share < _MOST_NOISE)


def _mean_distances(queries: Floats, points: Floats, neighbours: Ints) -> Floats:
    return np.mean([np.linalg.norm(queries - points[column], axis=1) for column in neighbours.T], axis=0)


def _to_nearest(cells: Floats, points: Floats) -> Floats:
    return np.linalg.norm(points - cells[Index(cells).nearest(points)], axis=1)
