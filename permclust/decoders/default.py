"""Picks the decoder for a problem that names none."""

from typing import TYPE_CHECKING

import numpy as np

from permclust.decoders.long_edges import LongEdges
from permclust.decoders.protocol import Decoder
from permclust.decoders.separators import Separators
from permclust.metrics import ALONG_THE_DATA

if TYPE_CHECKING:
    from permclust.problem import Problem

_TINY = 25  # Fewer points are too few to judge by, and easy for either decoder.
_SAMPLED = 32  # Rows and columns of the matrix from which its lower quartile is estimated.
_FEW_COLUMNS = 3  # In so few dimensions a path can go round a stray point or two.
_STRAYS = 5
_MOST_LEVELS = 400  # With k free, `LongEdges` scores every k for each permutation,
_MOST_SUMS = 10**6  # from a table with a sum for each k and each point.


def default_decoder(problem: "Problem") -> Decoder:
    """`LongEdges` where the steps inside a cluster can be shorter than those between clusters.

    In many dimensions even a nearest neighbour is far; a sparse cluster's steps may exceed the gaps between
    dense ones; and distances along the data are full of ties. Long edges then cannot mark every good
    partition, so `Separators` does. It also needs no matrix, and serves any rule of the user's own.
    """
    if not problem.objective.needs_matrix or problem.metric_name in ALONG_THE_DATA:
        return Separators()
    if problem.objective.needs_every_partition:
        return Separators()
    if problem.feasible_set.floor_is_tight:  # Borders then run where no edge is long.
        return Separators()
    if any(constraint.needs_every_partition for constraint in problem.constraints):
        return Separators()
    n, distances, path = problem.n_points, problem.distances, problem.space.path
    if n < _TINY:
        return LongEdges()
    levels = problem.limits.most - problem.limits.fewest
    if levels > _MOST_LEVELS or levels * n > _MOST_SUMS:
        return Separators()

    steps = distances[path[:-1], path[1:]]
    shorter_step = np.minimum(steps[:-1], steps[1:])
    # Different strides, so that the sample is not mostly the diagonal.
    some = np.sort(distances[:: 1 + n // _SAMPLED, :: 1 + n // (_SAMPLED - 1)], axis=None)
    lower_quartile = some[len(some) // 4]
    if problem.points is not None and problem.X.shape[1] <= _FEW_COLUMNS:
        steps_are_short = np.count_nonzero(shorter_step > 2 * lower_quartile) < _STRAYS
    else:
        steps_are_short = shorter_step.max() < lower_quartile
    return LongEdges() if steps_are_short else Separators()
