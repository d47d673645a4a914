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
    data = problem.X
    if problem.metric_name == "precomputed":
        return np.where(rows == partners, 0.0, data[rows, partners].astype(np.float64))
    distances = np.empty(len(rows))
    if problem.settings["metric"] in ("euclidean", "l2"):
        _fill_euclidean(data, rows, partners, distances)
        return distances

    metric, positions = problem.row_map.metric_for(scope)
    for partner in np.unique(partners):
        paired = partners == partner
        sources = positions[np.searchsorted(scope, rows[paired])]
        target = positions[np.searchsorted(scope, [partner])]
        distances[paired] = _block(metric, sources, target)[:, 0]
    return distances


def _block(metric: "Metric", rows: Ints, columns: Ints) -> np.ndarray:
    """Distances before they are rounded, from a metric that has them. The others work in float32."""
    if hasattr(metric, "_distances"):
        return metric._distances(rows, columns)
    block = np.empty((len(rows), len(columns)), dtype=np.float32)
    metric.against(columns)(rows, block)
    return block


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
