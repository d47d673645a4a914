"""A few distances in float64 and in the data's own units.

A search compares distances in the problem's matrix, which is float32 and may be rescaled. An objective whose
value is made of a few of them measures those again here.
"""

from typing import TYPE_CHECKING

import numpy as np

from permclust._support.arrays import Floats, Ints
from permclust_operators.jit import kernel

if TYPE_CHECKING:
    from permclust.metrics.base import Metric
    from permclust.problem import Problem


def exact_distances(problem: "Problem", rows: Ints, partners: Ints, scope: Ints) -> Floats:
    """The distance from each of ``rows`` of X to its partner. All are among ``scope``, the labelled rows."""
    metric_name = problem.settings["metric"]
    if metric_name == "precomputed":
        return np.where(rows == partners, 0.0, problem.X[rows, partners].astype(np.float64))
    if problem.points is None:
        return _from_metric(problem, rows, partners, scope)

    points = problem.X
    if metric_name in ("euclidean", "l2"):
        distances = np.empty(len(rows))
        _fill_euclidean(points, rows, partners, distances)
        return distances
    if metric_name in ("cityblock", "manhattan", "l1"):
        return np.abs(points[rows] - points[partners]).sum(axis=1)
    if metric_name in ("cosine", "correlation"):
        centred = metric_name == "correlation"
        chords = _directions(points[rows], centred) - _directions(points[partners], centred)
        return np.square(chords).sum(axis=1) / 2
    return _from_metric(problem, rows, partners, scope)


def _directions(points: Floats, centred: bool) -> Floats:
    scaled = points / np.abs(points).max(axis=1, keepdims=True)  # So that their squares can be held.
    if centred:
        scaled -= scaled.mean(axis=1, keepdims=True)
    return scaled / np.linalg.norm(scaled, axis=1, keepdims=True)


def _from_metric(problem: "Problem", rows: Ints, partners: Ints, scope: Ints) -> Floats:
    metric, positions = problem.row_map.metric_for(scope)
    distances = np.empty(len(rows))
    for partner in np.unique(partners):
        paired = partners == partner
        sources = positions[np.searchsorted(scope, rows[paired])]
        target = positions[np.searchsorted(scope, [partner])]
        distances[paired] = _block(metric, sources, target)[:, 0]
    return distances


def _block(metric: "Metric", rows: Ints, columns: Ints) -> Floats:
    """Distances before they are rounded, from a metric that has them. The others work in float32."""
    if hasattr(metric, "_distances"):
        return metric._distances(rows, columns)
    block = np.empty((len(rows), len(columns)), dtype=np.float32)
    metric.against(columns)(rows, block)
    return np.ldexp(block, -metric.exponent, dtype=np.float64)


@kernel
def _fill_euclidean(points: Floats, rows: Ints, partners: Ints, distances: Floats) -> None:
    """Differences are divided by the widest, so that their squares neither overflow nor vanish."""
    for i in range(len(rows)):
        a, b = rows[i], partners[i]
        widest, square = 0.0, 0.0
        for axis in range(points.shape[1]):
            widest = max(widest, abs(points[a, axis] - points[b, axis]))
        if widest > 0:
            for axis in range(points.shape[1]):
                square += ((points[a, axis] - points[b, axis]) / widest) ** 2
        distances[i] = widest * np.sqrt(square)
