"""Picks the decoder for a problem that names none."""

import numpy as np

from permclust.decoders import Decoder, LongEdges, Separators
from permclust.metrics import ALONG_THE_DATA, has_coordinates
from permclust.objectives import Objective
from permclust.problem.feasible_set import FeasibleSet
from permclust.reduction.space import SearchSpace

_TINY = 25  # Fewer points are too few to judge by, and easy for either decoder.
_SAMPLED = 32  # Rows and columns of the matrix from which its lower quartile is estimated.
_FEW_COLUMNS = 3  # In so few dimensions a path can go round a stray point or two.
_STRAYS = 5
_MOST_LEVELS = 400  # With k free, `LongEdges` scores every k for each permutation,
_MOST_SUMS = 10**6  # from a table with a sum for each k and each point.


def default_decoder(space: SearchSpace, objective: Objective, feasible_set: FeasibleSet) -> Decoder:
    """`LongEdges` where the steps inside a cluster can be shorter than those between clusters.

    In many dimensions even a nearest neighbour is far; a sparse cluster's steps may exceed the gaps between
    dense ones; and distances along the data are full of ties. Long edges then cannot mark every good
    partition, so `Separators` does. It also needs no matrix, counts the rows of merged points, and serves
    any rule of the user's own.
    """
    kept, limits = space.kept, feasible_set.limits
    if not objective.is_compact:
        return Separators()
    if not objective.needs_matrix or objective.needs_every_partition or kept.metric_setting in ALONG_THE_DATA:
        return Separators()
    if feasible_set.floor_is_tight:  # Borders then run where no edge is long.
        return Separators()
    if any(rule.needs_every_partition for rule in feasible_set.constraints):
        return Separators()
    # `LongEdges` counts points towards the least size, which is too strict where a few may be enough rows.
    if space.weights.counts.max() >= limits.floor > 1 or space.n_points < limits.most * limits.floor:
        return Separators()
    n, distances, path = space.n_points, space.distances, space.path
    if n < _TINY:
        return LongEdges()
    levels = limits.most - limits.fewest
    if levels > _MOST_LEVELS or levels * n > _MOST_SUMS:
        return Separators()

    steps = distances[path[:-1], path[1:]]
    shorter_step = np.minimum(steps[:-1], steps[1:])
    # Different strides, so that the sample is not mostly the diagonal.
    some = np.sort(distances[:: 1 + n // _SAMPLED, :: 1 + n // (_SAMPLED - 1)], axis=None)
    lower_quartile = some[len(some) // 4]
    if (
        has_coordinates(kept.data.values, kept.metric_setting)
        and kept.values(path[:1]).shape[1] <= _FEW_COLUMNS
    ):
        steps_are_short = np.count_nonzero(shorter_step > 2 * lower_quartile) < _STRAYS
    else:
        steps_are_short = shorter_step.max() < lower_quartile
    return LongEdges() if steps_are_short else Separators()
