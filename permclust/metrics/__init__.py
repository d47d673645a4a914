"""Distances between points."""

from collections.abc import Callable
from typing import Any, TypeAlias

from numpy.typing import NDArray

from permclust._support.points import as_points
from permclust.metrics.base import Metric, Rows
from permclust.metrics.euclidean import Euclidean
from permclust.metrics.precomputed import Precomputed, as_matrix

MetricSetting: TypeAlias = str | Callable[[NDArray[Any], NDArray[Any]], float]

EUCLIDEAN = ("euclidean", "l2")
#: Metrics in which the distance between two points depends on the points that lie between them.
ALONG_THE_DATA = ("shape", "minimax")


def checked_data(X: Any, metric: MetricSetting) -> NDArray[Any]:
    """``X`` as checked points, or as a checked matrix of distances."""
    if not isinstance(metric, str) and not callable(metric):
        raise TypeError(f"metric must be a name or a function of two points, not {metric!r}")
    return as_matrix(X) if metric == "precomputed" else as_points(X)


def build(data: NDArray[Any], metric: MetricSetting, rows: Rows) -> Metric:
    """The metric among ``rows`` of checked ``data``, which it numbers from 0."""
    if metric == "precomputed":
        return Precomputed(data, rows)
    points = data if len(rows) == len(data) else data[rows]
    if metric in EUCLIDEAN:
        return Euclidean(points)
    if metric == "shape":
        from permclust.metrics.shape import Shape

        return Shape(points)
    if metric == "minimax":
        from permclust.metrics.minimax import Minimax

        return Minimax(points)
    from permclust.metrics.pairwise import Pairwise

    return Pairwise(points, metric, rows)
