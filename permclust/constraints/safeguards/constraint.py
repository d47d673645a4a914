"""The safeguards as a constraint, and how a partition that breaks them is repaired."""

from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from permclust._support import checks
from permclust._support.arrays import Floats, Ints
from permclust.clusters.lloyd import lloyd_steps
from permclust.clusters.sums import ClusterSums
from permclust.clusters.updates import Sums
from permclust.constraints.protocol import Constraint, Partition
from permclust.constraints.safeguards.rules import DOMINANT, Guarded, nearest_centres, safeguard_violation
from permclust.constraints.safeguards.splits import far_end, halving_gain, principal_half
from permclust_operators.geometry import Geometry
from permclust_operators.protocols import Labels


@dataclass(frozen=True, eq=False)
class Safeguards(Constraint):
    """Four rules.

    1. Small clusters are settled: if every point went to the nearest centre, none would change by more
       than a tenth. A tail is not, since it would grow; nor is a handful of unrelated points.
    2. A cluster holds over 85% of the points only if the rest really stand apart from it.
    3. An island is a cluster of its own.
    4. Equal points share a cluster.
    """

    guards: Guarded
    needs_every_partition: bool

    @classmethod
    def of(cls, geometry: Geometry, totals: Floats, original: Ints, islands: list[Ints]) -> "Safeguards":
        """The rules for a space in which point j is a copy of ``original[j]``."""
        copies = np.flatnonzero(original != np.arange(len(original)))
        islanders = np.concatenate([copies[:0], *islands])
        bounds = np.cumsum([0, *map(len, islands)])
        guards = Guarded(islanders, bounds, copies, original[copies], halving_gain(geometry, totals))
        return cls(guards, needs_every_partition=bool(islands))

    @property
    def name(self) -> str:
        return "the safeguards against useless clusters"

    def violation(self, partition: Partition) -> float:
        return safeguard_violation(_sums_of(partition), self.guards)

    def repair(self, partition: Partition) -> Labels:
        """Settle the partition. If a cluster dominates, or that fails, also try dividing the largest."""
        partition = self._with_groups_whole(partition, partition.labels)
        if not self.violation(partition):
            return partition.labels
        settled, violation = self._settle(partition)
        problem = partition.problem
        masses = np.bincount(partition.labels, problem.geometry.weights)
        if not violation and masses.max() <= DOMINANT * masses.sum():
            return settled

        options = [settled]
        for part_of in (principal_half, far_end):
            divided = partition.labels.copy()
            divided[part_of(problem.geometry, np.flatnonzero(divided == masses.argmax()))] = len(masses)
            options.append(self._settle(self._with_groups_whole(partition, divided))[0])
        return max(options, key=problem.scorer().rank)

    def _with_groups_whole(self, partition: Partition, labels: Labels) -> Partition:
        """``labels`` with each copy beside its original and each island alone, within the limits."""
        guards, n = self.guards, len(labels)
        labels = labels.copy()
        labels[guards.copies] = labels[guards.originals]
        labels[guards.islanders] = n + np.repeat(np.arange(len(guards.bounds) - 1), np.diff(guards.bounds))
        return _relabelled(partition, labels)

    def _settle(self, partition: Partition) -> tuple[Labels, float]:
        """Take Lloyd's steps to their end. Returns the last that broke the rules least, and its violation."""

        def step(labels: Labels) -> Labels:
            table = _sums_of(replace(partition, labels=labels))
            nearest = np.empty_like(labels)
            nearest_centres(table, self.guards, np.zeros(len(table.sizes)), nearest)
            nearest[self.guards.copies] = nearest[self.guards.originals]
            return _relabelled(partition, nearest).labels

        best, least = partition.labels, np.inf
        for labels in reversed(lloyd_steps(partition.labels, step)):
            violation = self.violation(replace(partition, labels=labels))
            if violation < least:
                best, least = labels, violation
            if least == 0:
                break
        return best, least


def _sums_of(partition: Partition) -> Sums:
    return cast(ClusterSums, partition.table).assign(partition.labels)


def _relabelled(partition: Partition, labels: Labels) -> Partition:
    fitted = partition.problem.fit_to_limits(checks.labels(labels, len(labels), "labels"))
    return replace(partition, labels=fitted)
