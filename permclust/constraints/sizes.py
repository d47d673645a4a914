"""How many clusters there may be, and how small or large."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from permclust._support import partitions
from permclust._support.arrays import Ints
from permclust.constraints.protocol import Constraint, Partition
from permclust_operators.jit import kernel
from permclust_operators.protocols import Labels

#: Every point's mean distance to the given points.
DistanceTo: TypeAlias = Callable[[Ints], NDArray[Any]]


@dataclass(frozen=True)
class Limits(Constraint):
    """From ``fewest`` to ``most`` clusters, each of at least ``floor`` rows.

    Every problem has this constraint. Decoders and climbers keep within it, and operators' labels are
    fitted to it.
    """

    fewest: int
    most: int
    floor: int

    needs_every_partition = False

    @property
    def name(self) -> str:
        return "the limits on k and on sizes"

    def allow(self, sizes: Ints) -> bool:
        """Whether clusters of these sizes are within the limits."""
        return not size_violation(sizes, self.fewest, self.most, self.floor)

    def violation(self, partition: Partition) -> float:
        return size_violation(partition.sizes, self.fewest, self.most, self.floor)

    def repair(self, partition: Partition) -> Labels:
        return partition.problem.fit_to_limits(partition.labels)

    def fit(self, labels: Labels, counts: Ints, distance_to: DistanceTo) -> Labels:
        """A partition near ``labels``, which run from 0 with no gap, that is within the limits.

        Points stand for ``counts`` rows. Shared out evenly, even the lightest must fill ``fewest`` clusters.
        """
        while not self.allow(sizes := partitions.sizes_in_rows(labels, counts)):
            if len(sizes) < self.fewest:
                labels = _halve_largest(labels, distance_to)
            elif len(sizes) > self.fewest:
                labels = _merge_smallest(labels, sizes, distance_to)
            else:
                labels = _fill_smallest(labels, counts, sizes, self.floor, distance_to)
        return labels


@kernel
def size_violation(sizes: Ints, fewest: int, most: int, floor: int) -> float:
    """The rows that clusters lack, plus the clusters too few or too many. A size of 0 is no cluster."""
    k, lacking = 0, 0
    for size in sizes:
        if size:
            k += 1
            lacking += max(0, floor - size)
    return float(lacking + max(0, fewest - k) + max(0, k - most))


def _halve_largest(labels: Labels, distance_to: DistanceTo) -> Labels:
    """Make a new cluster of the half that is nearest to a point on the largest cluster's edge."""
    members = np.flatnonzero(labels == np.bincount(labels).argmax())
    edge = members[distance_to(members[:1])[members].argmax()]
    nearest_first = distance_to(np.array([edge]))[members].argsort(kind="stable")
    halved = labels.copy()
    halved[members[nearest_first[: len(members) // 2]]] = labels.max() + 1
    return halved


def _merge_smallest(labels: Labels, sizes: Ints, distance_to: DistanceTo) -> Labels:
    """Put the smallest cluster in the one that is nearest to it."""
    smallest = sizes.argmin()
    means = np.bincount(labels, distance_to(np.flatnonzero(labels == smallest))) / np.bincount(labels)
    means[smallest] = np.inf
    return partitions.numbered(np.where(labels == smallest, means.argmin(), labels))[0]


def _fill_smallest(labels: Labels, counts: Ints, sizes: Ints, floor: int, distance_to: DistanceTo) -> Labels:
    """Bring the smallest cluster up to the floor, with the nearest points that other clusters can spare."""
    smallest = sizes.argmin()
    filled = labels.copy()
    for point in distance_to(np.flatnonzero(labels == smallest)).argsort(kind="stable"):
        if sizes[smallest] >= floor:
            break
        if sizes[filled[point]] - counts[point] >= floor:
            sizes[filled[point]] -= counts[point]
            sizes[smallest] += counts[point]
            filled[point] = smallest
    return filled
