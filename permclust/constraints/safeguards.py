"""Default rules that keep the silhouette from rewarding useless clusters."""

from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np

from permclust._support.arrays import Ints
from permclust.clusters.sums import ClusterSums
from permclust.clusters.updates import Sums
from permclust.constraints.protocol import Constraint, Partition
from permclust_operators.jit import kernel
from permclust_operators.protocols import Labels


class Guarded(NamedTuple):
    """Group g is ``members[bounds[g] : bounds[g + 1]]``."""

    members: Ints
    bounds: Ints


NO_SAFEGUARDS = Guarded(np.zeros(0, dtype=np.int64), np.zeros(1, dtype=np.int64))


@dataclass(frozen=True, eq=False)
class Safeguards(Constraint):
    guards: Guarded

    @property
    def needs_every_partition(self) -> bool:  # type: ignore[override]
        return len(self.guards.members) > 0

    def violation(self, partition: Partition) -> float:
        return safeguard_violation(cast(ClusterSums, partition.table).assign(partition.labels), self.guards)

    def repair(self, partition: Partition) -> Labels:
        labels = partition.labels.copy()
        members, bounds = self.guards
        for group in range(len(bounds) - 1):
            labels[members[bounds[group] : bounds[group + 1]]] = len(labels) + group
        return labels


@kernel
def safeguard_violation(table: Sums, guards: Guarded) -> float:
    sums, sizes, labels = table.sums, table.sizes, table.labels
    violation, k = 0.0, 0
    for group in range(len(guards.bounds) - 1):
        size = guards.bounds[group + 1] - guards.bounds[group]
        violation += sizes[labels[guards.members[guards.bounds[group]]]] > 2 * size
    for c in range(len(sizes)):
        k += sizes[c] > 0
    total = np.zeros(len(sizes))
    for j in range(len(labels)):
        own = labels[j]
        if 2 * k * sizes[own] < len(labels) and sizes[own] > 1:
            near = np.inf
            for c in range(len(sizes)):
                if sizes[c] and c != own:
                    near = min(near, sums[c, j] / sizes[c])
            a = sums[own, j] / (sizes[own] - 1)
            total[own] += (near - a) / (max(a, near) + 1e-300)
    for c in range(len(sizes)):
        violation += total[c] < 0
    return violation
