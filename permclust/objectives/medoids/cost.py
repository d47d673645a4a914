"""The medoids of a given partition, and their cost."""

from typing import TYPE_CHECKING

import numpy as np

from permclust._support.arrays import Floats, Ints, Matrix
from permclust.clusters.streaming import sum_by_cluster
from permclust_operators.jit import vector_kernel
from permclust_operators.protocols import Labels

if TYPE_CHECKING:
    from permclust.metrics.base import Metric
    from permclust.problem import Problem

_FIRST_MEASURED = 32  # Enough to tell the central half of a cluster from the rest.
_FINALISTS = 128


def exact_cost(problem: "Problem", rows: Ints, labels: Labels, medoids: Ints) -> float:
    """The summed distance from ``rows`` of X to their ``medoids``, which are positions in ``rows``."""
    metric, positions = problem.row_map.metric_for(rows)
    return float(metric.paired(positions, positions[medoids[labels]]).sum())


def best_members(matrix: Matrix, labels: Labels) -> Ints:
    """For each cluster, the first member whose summed distance to the others is least."""
    sizes = np.bincount(labels)
    medoids = np.empty(len(sizes), dtype=np.int64)
    _find_best_members(matrix, labels, sizes.cumsum(), np.empty(len(labels), dtype=np.uint32), medoids)
    return medoids


def best_rows(problem: "Problem", rows: Ints, labels: Labels, by_halving: bool = False) -> Ints:
    """`best_members` for any ``rows`` of X, as positions in ``rows``. It needs no matrix.

    That takes the square of a cluster's size, unless its contenders are first narrowed ``by_halving``.
    """
    metric, positions = problem.row_map.metric_for(rows)
    medoids = np.empty(labels.max() + 1, dtype=np.int64)
    for cluster in range(len(medoids)):
        members = np.flatnonzero(labels == cluster)
        contenders = members[_contenders(metric, positions[members])] if by_halving else members
        medoids[cluster] = contenders[_summed(metric, positions[contenders], positions[members]).argmin()]
    return medoids


def _contenders(metric: "Metric", members: Ints) -> Ints:
    """The places of the members that may be the medoid, by correlated halving (Baharav and Tse, 2019).

    All contenders are measured against the same random members, the worse half drop out, and the number
    of those members doubles.
    """
    shuffled = np.random.default_rng(0).permutation(members)
    contenders, n_measured = np.arange(len(members)), _FIRST_MEASURED
    while len(contenders) > _FINALISTS and n_measured < len(members):
        sums = _summed(metric, members[contenders], shuffled[:n_measured])
        contenders = np.sort(contenders[sums.argsort(kind="stable")[: len(contenders) // 2]])
        n_measured *= 2
    return contenders


def _summed(metric: "Metric", rows: Ints, members: Ints) -> Floats:
    totals = np.empty(len(rows))

    def keep(part: slice, sums: Floats) -> None:
        totals[part] = sums[0]

    sum_by_cluster(metric, rows, members, np.zeros_like(members), keep, "Finding a medoid")
    return totals


@vector_kernel
def _find_best_members(
    matrix: Matrix, labels: Labels, bounds: Ints, grouped: np.ndarray, medoids: Ints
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
                total += np.float64(row[members[j]])
            if i == 0 or total < least:
                medoids[c], least = members[i], total
