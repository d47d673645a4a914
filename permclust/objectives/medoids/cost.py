"""The medoids of a given partition, and their cost."""

import numpy as np

from permclust._support.arrays import Floats, Ints, Matrix
from permclust.metrics.sums import sum_by_cluster
from permclust.reduction.labelled import Labelled
from permclust.reduction.sampling import draw
from permclust.weights import Weights
from permclust_operators.geometry import Geometry
from permclust_operators.jit import vector_kernel
from permclust_operators.protocols import Labels

_FIRST_MEASURED = 32  # Enough to tell the central half of a cluster from the rest.
_FINALISTS = 128


def exact_cost(labelled: Labelled, medoids: Ints) -> float:
    """The weighted distance from the points to their ``medoids``, which are places among them."""
    positions = labelled.positions
    distances = labelled.metric.paired(positions, positions[medoids[labelled.labels]])
    return float((distances * labelled.weights).sum()) * labelled.unit


def best_members(geometry: Geometry, labels: Labels) -> Ints:
    """For each cluster, the first member whose weighted distance to the others is least."""
    bounds = np.bincount(labels).cumsum()
    medoids, grouped = np.empty(len(bounds), dtype=np.int64), np.empty(len(labels), dtype=np.uint32)
    _find_best_members(geometry.matrix, geometry.weights, labels, bounds, grouped, medoids)
    return medoids


def best_of(labelled: Labelled, by_halving: bool = False) -> Ints:
    """`best_members` for any points, with no matrix.

    That takes the square of a cluster's size, unless its contenders are first narrowed ``by_halving``.
    """
    medoids = np.empty(labelled.labels.max() + 1, dtype=np.int64)
    for cluster in range(len(medoids)):
        members = np.flatnonzero(labelled.labels == cluster)
        contenders = _contenders(labelled, members) if by_halving else members
        medoids[cluster] = contenders[
            _summed(labelled, contenders, members, labelled.weights[members]).argmin()
        ]
    return medoids


def _contenders(labelled: Labelled, members: Ints) -> Ints:
    """The members that may be the medoid, by correlated halving (Baharav and Tse, 2019).

    All contenders are measured against the same random members, the worse half drop out, and the number
    of those members doubles.
    """
    weights = Weights.of(labelled.weights[members], len(members))
    contenders, n_measured = members, _FIRST_MEASURED
    while len(contenders) > _FINALISTS and n_measured < len(members):
        drawn, threshold = draw(weights, n_measured)
        sums = _summed(labelled, contenders, members[drawn], weights.frequencies[drawn].clip(threshold))
        contenders = np.sort(contenders[sums.argsort(kind="stable")[: len(contenders) // 2]])
        n_measured *= 2
    return contenders


def _summed(labelled: Labelled, points: Ints, members: Ints, weights: Floats) -> Floats:
    totals = np.empty(len(points))

    def keep(part: slice, sums: Floats) -> None:
        totals[part] = sums[0]

    rows, columns = labelled.positions[points], labelled.positions[members]
    sum_by_cluster(labelled.metric, rows, columns, weights, np.zeros_like(members), keep, "Finding a medoid")
    return totals


@vector_kernel
def _find_best_members(
    matrix: Matrix, weights: Floats, labels: Labels, bounds: Ints, grouped: np.ndarray, medoids: Ints
) -> None:
    """``bounds`` comes as the end of each cluster in ``grouped``, and counts down to its start."""
    n, k = len(labels), len(medoids)
    for point in range(n - 1, -1, -1):
        bounds[labels[point]] -= 1
        grouped[bounds[labels[point]]] = point
    for c in range(k):
        members = grouped[bounds[c] : bounds[c + 1] if c + 1 < k else n]
        least = 0.0
        for i in range(len(members)):
            row = matrix[members[i]]
            total = 0.0
            for j in range(len(members)):
                total += weights[members[j]] * row[members[j]]
            if i == 0 or total < least:
                medoids[c], least = members[i], total
