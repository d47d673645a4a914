"""Two ways to divide a group of points, which need only their distances."""

import numpy as np

from permclust._support.arrays import ZERO, Floats, Ints, Matrix
from permclust.clusters.updates import add_rows

_PIVOTS = 100  # Points enough to find a principal axis, or a remote point.
_POWER_STEPS = 5
_FAR_END = 0.1  # The share of a group that founds a new cluster at its far end (0.05 to 0.15 do alike).


def principal_half(distances: Matrix, members: Ints) -> Ints:
    """The half of ``members`` that is on one side of their first principal coordinate."""
    block = _to_pivots(distances, members)
    block -= block.mean(axis=0)
    block -= block.mean(axis=1, keepdims=True)
    axis = block[np.abs(block).sum(axis=1).argmax()]
    for _ in range(_POWER_STEPS):  # By einsum, since BLAS rounds differently on several threads.
        axis = axis / (np.abs(axis).max() or 1.0)
        axis = np.einsum("i,ij->j", np.einsum("ij,j->i", block, axis), block)
    return members[axis.argsort(kind="stable")[: len(members) // 2]]


def far_end(distances: Matrix, members: Ints) -> Ints:
    """The most remote of ``members``, with its nearest neighbours among them."""
    remote = members[_to_pivots(distances, members).sum(axis=0).argmax()]
    nearest_first = distances[remote, members].argsort(kind="stable")
    return members[nearest_first[: 1 + int(_FAR_END * len(members))]]


def halving_gain(distances: Matrix, totals: Floats) -> float:
    """The scatter that cutting all the points into their principal halves explains."""
    n = len(distances)
    if n < 2:
        return 0.0
    half = principal_half(distances, np.arange(n))
    to_half = np.zeros(n)
    add_rows(distances, half, 1.0, to_half, ZERO)
    within_half = to_half[half].sum()
    within_rest = totals.sum() - 2 * to_half.sum() + within_half
    return float(totals.sum() / n - within_half / len(half) - within_rest / (n - len(half))) / 2


def _to_pivots(distances: Matrix, members: Ints) -> Floats:
    pivots = members[:: 1 + len(members) // _PIVOTS]
    return distances[pivots].take(members, axis=1).astype(np.float64)
