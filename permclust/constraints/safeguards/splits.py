"""Two ways to divide a group of points, which need only their distances."""

import numpy as np

from permclust._support.arrays import ZERO, Floats, Ints, Matrix
from permclust.clusters.updates import add_rows
from permclust_operators.geometry import Geometry

_PIVOTS = 100  # Points enough to find a principal axis, or a remote point.
_POWER_STEPS = 5
_FAR_END = 0.1  # The share of a group that founds a new cluster at its far end (0.05 to 0.15 do alike).


def principal_half(geometry: Geometry, members: Ints) -> Ints:
    """The half of ``members`` that is on one side of their first principal coordinate."""
    block = _to_pivots(geometry.matrix, members)
    block -= block.mean(axis=0)
    block -= block.mean(axis=1, keepdims=True)
    axis = block[np.abs(block).sum(axis=1).argmax()]
    for _ in range(_POWER_STEPS):  # By einsum, since BLAS rounds differently on several threads.
        axis = axis / (np.abs(axis).max() or 1.0)
        axis = np.einsum("i,ij->j", np.einsum("ij,j->i", block, axis), block)
    return _first_share(geometry, members[axis.argsort(kind="stable")], 1 / 2)


def far_end(geometry: Geometry, members: Ints) -> Ints:
    """The most remote of ``members``, with its nearest neighbours among them."""
    remote = members[_to_pivots(geometry.matrix, members).sum(axis=0).argmax()]
    return _first_share(geometry, members[geometry.matrix[remote, members].argsort(kind="stable")], _FAR_END)


def halving_gain(geometry: Geometry, totals: Floats) -> float:
    """The scatter that cutting all the points into their principal halves explains."""
    n, weights = len(totals), geometry.weights
    if n < 2:
        return 0.0
    half = principal_half(geometry, np.arange(n))
    to_half = np.zeros(n)
    add_rows(geometry.matrix, weights, half, 1.0, to_half, ZERO)
    to_half *= weights
    within_all, within_half = (totals * weights).sum(), to_half[half].sum()
    within_rest = within_all - 2 * to_half.sum() + within_half
    half_mass, rest_mass = weights[half].sum(), np.delete(weights, half).sum()
    return float(within_all / (half_mass + rest_mass) - within_half / half_mass - within_rest / rest_mass) / 2


def _first_share(geometry: Geometry, points: Ints, share: float) -> Ints:
    """The first of ``points`` that hold this ``share`` of their mass: at least one."""
    running = geometry.weights[points].cumsum()
    return points[: max(1, running.searchsorted(share * running[-1], side="right"))]


def _to_pivots(distances: Matrix, members: Ints) -> Floats:
    pivots = members[:: 1 + len(members) // _PIVOTS]
    return distances[pivots].take(members, axis=1).astype(np.float64)
