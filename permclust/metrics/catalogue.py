"""From a metric's name to the object that computes it."""

from typing import Any

from permclust._support.sparse import is_sparse
from permclust.metrics import gower, whitening
from permclust.metrics.base import Metric, Rows, Statistics
from permclust.metrics.city_block import CityBlock
from permclust.metrics.cosine import Cosine
from permclust.metrics.euclidean import Euclidean
from permclust.metrics.haversine import Haversine
from permclust.metrics.precomputed import Precomputed
from permclust.metrics.scale import is_ordinary
from permclust.metrics.settings import CITY_BLOCK, EUCLIDEAN, Gower, MetricSetting
from permclust.metrics.sparse_euclidean import SparseEuclidean
from permclust.metrics.subset import Subset

_ROWS_FOR_SCALE = 32


def build(data: Any, metric: MetricSetting, rows: Rows) -> Metric:
    """The metric among ``rows`` of checked ``data``, which it numbers from 0."""
    if metric == "precomputed":
        return Precomputed(data, rows)
    if len(rows) == data.shape[0]:
        return among(data, metric, statistics_of(data, metric), rows)
    if _ignores_other_rows(data, metric, rows):
        return Subset(among(data, metric, {}, rows), rows)
    points = data[rows]
    return among(points, metric, statistics_of(points, metric), rows)


def _ignores_other_rows(data: Any, metric: MetricSetting, rows: Rows) -> bool:
    """Whether the metric among all of ``data`` would give ``rows`` the distances that they have alone."""
    if is_sparse(data) or metric not in (*EUCLIDEAN, *CITY_BLOCK):
        return False
    return is_ordinary(data) and is_ordinary(data[rows[:: 1 + len(rows) // _ROWS_FOR_SCALE]])


def statistics_of(points: Any, metric: MetricSetting) -> Statistics:
    """What the metric learns from ``points``, and must keep in order to measure new rows alike."""
    if isinstance(metric, Gower):
        return gower.statistics_of(points)
    if metric in whitening.NAMES:
        return whitening.statistics_of(points, metric)
    return {}


def among(points: Any, metric: MetricSetting, statistics: Statistics, names: Rows) -> Metric:
    """The metric among all ``points``. ``names`` are their rows' numbers, for messages."""
    if isinstance(metric, Gower):
        return gower.GowerDistance(points, [int(column) for column in metric.categories], statistics, names)
    if metric in EUCLIDEAN:
        return SparseEuclidean(points) if is_sparse(points) else Euclidean(points)
    if metric in ("cosine", "correlation"):
        return Cosine(points, names, centred=metric == "correlation")
    if metric in whitening.NAMES:
        return Euclidean(whitening.whitened(points, statistics))
    if metric in CITY_BLOCK:
        return CityBlock(points)
    if metric == "haversine":
        return Haversine(points)
    # The rest import parts of SciPy that are slow to load.
    if metric == "shape":
        from permclust.metrics.shape import Shape

        return Shape(points)
    if metric == "minimax":
        from permclust.metrics.minimax import Minimax

        return Minimax(points)
    from permclust.metrics.pairwise import Pairwise

    return Pairwise(points, metric, names)
