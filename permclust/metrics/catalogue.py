"""From a metric's name to the object that computes it."""

from typing import Any

import numpy as np

from permclust._support.arrays import Floats
from permclust._support.sparse import is_sparse
from permclust.metrics import gower, whitening
from permclust.metrics.base import Metric, Rows, Statistics
from permclust.metrics.city_block import CityBlock
from permclust.metrics.cosine import Cosine
from permclust.metrics.euclidean import Euclidean
from permclust.metrics.haversine import Haversine
from permclust.metrics.neighbours import Index
from permclust.metrics.precomputed import Precomputed
from permclust.metrics.scale import is_ordinary, rescaled
from permclust.metrics.settings import ALONG_THE_DATA, CITY_BLOCK, DIRECTIONS, EUCLIDEAN, Gower, MetricSetting
from permclust.metrics.sparse_euclidean import SparseEuclidean
from permclust.metrics.subset import Subset

_ROWS_FOR_SCALE = 32


def build(data: Any, metric: MetricSetting, rows: Rows, weights: Floats) -> Metric:
    """The metric among ``rows`` of checked ``data``, which it numbers from 0. They have ``weights``."""
    if metric == "precomputed":
        return Precomputed(data, rows)
    if metric == "affinity":
        raise ValueError("an affinity matrix holds no distances; it serves only the objective pair_sum")
    are_all_in_order = len(rows) == data.shape[0] and (rows[1:] > rows[:-1]).all()
    if not are_all_in_order and _ignores_other_rows(data, metric, rows):
        return Subset(among(data, metric, {}, rows), rows)
    points = data if are_all_in_order else data[rows]
    if metric in ALONG_THE_DATA:
        return _along(points, metric, weights)
    return among(points, metric, statistics_of(points, metric, weights), rows)


def _along(points: Floats, metric: MetricSetting, weights: Floats) -> Metric:
    """Along the data, a row of weight 0 is no stepping stone, and lies where the nearest one does."""
    # These import parts of SciPy that are slow to load.
    from permclust.metrics.minimax import Minimax
    from permclust.metrics.shape import Shape

    if not weights.all():
        with_say = np.flatnonzero(weights)
        scaled, _ = rescaled(points)
        nearest = Index(scaled[with_say]).nearest(scaled)
        return Subset(_along(points[with_say], metric, weights[with_say]), nearest)
    return Shape(points, weights) if metric == "shape" else Minimax(points)


def _ignores_other_rows(data: Any, metric: MetricSetting, rows: Rows) -> bool:
    """Whether the metric among all of ``data`` would give ``rows`` the distances that they have alone."""
    if is_sparse(data) or metric not in (*EUCLIDEAN, *CITY_BLOCK):
        return False
    return is_ordinary(data) and is_ordinary(data[rows[:: 1 + len(rows) // _ROWS_FOR_SCALE]])


def statistics_of(points: Any, metric: MetricSetting, weights: Floats) -> Statistics:
    """What the metric learns from ``points``, and must keep in order to measure new rows alike."""
    if isinstance(metric, Gower):
        return gower.statistics_of(points[weights > 0])
    if metric in whitening.NAMES:
        return whitening.statistics_of(points, metric, weights)
    return {}


def among(points: Any, metric: MetricSetting, statistics: Statistics, names: Rows) -> Metric:
    """Any metric but one along the data, among all ``points``. ``names`` are their rows, for messages."""
    if isinstance(metric, Gower):
        return gower.GowerDistance(points, [int(column) for column in metric.categories], statistics, names)
    if metric in EUCLIDEAN:
        return SparseEuclidean(points) if is_sparse(points) else Euclidean(points)
    if metric in DIRECTIONS:
        return Cosine(points, names, centred=metric == "correlation")
    if metric in whitening.NAMES:
        return Euclidean(whitening.whitened(points, statistics))
    if metric in CITY_BLOCK:
        return CityBlock(points)
    if metric == "haversine":
        return Haversine(points)
    from permclust.metrics.pairwise import Pairwise  # SciPy's part is slow to load.

    return Pairwise(points, metric, names)
