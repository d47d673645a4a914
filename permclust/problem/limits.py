"""How many clusters there may be, and how small."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permclust._support import checks, partitions
from permclust_operators.protocols import Labels


@dataclass(frozen=True)
class Limits:
    """From ``fewest`` to ``most`` clusters, each of at least ``floor`` points."""

    fewest: int
    most: int
    floor: int

    def allow(self, sizes: NDArray[np.int64]) -> bool:
        """Whether clusters of these sizes are within the limits."""
        return self.fewest <= len(sizes) <= self.most and int(sizes.min()) >= self.floor

    def repair(self, labels: Labels, distance_to: Callable[[NDArray[np.int64]], NDArray[Any]]) -> Labels:
        """A partition near ``labels`` that is within the limits. ``labels`` are numbered from 0 with no gap.

        ``distance_to(points)`` is every point's mean distance to ``points``.
        """
        while not self.allow(sizes := np.bincount(labels)):
            labels, smallest = labels.copy(), int(sizes.argmin())
            if len(sizes) < self.fewest:  # Halve the largest cluster.
                members = np.flatnonzero(labels == sizes.argmax())
                edge = members[distance_to(members[:1])[members].argmax()]
                order = distance_to(np.array([edge]))[members].argsort(kind="stable")
                labels[members[order[: len(members) // 2]]] = len(sizes)
                continue
            distance = distance_to(np.flatnonzero(labels == smallest))
            if len(sizes) > self.fewest:  # Merge the smallest into the cluster nearest to it.
                means = np.bincount(labels, distance) / sizes
                means[smallest] = np.inf
                labels[labels == smallest] = means.argmin()
                labels = partitions.numbered(labels)[0]
                continue
            for point in distance.argsort(kind="stable"):  # Fill it up with the nearest spare points.
                if sizes[smallest] == self.floor:
                    break
                if sizes[labels[point]] > self.floor:
                    sizes[labels[point]] -= 1
                    sizes[smallest] += 1
                    labels[point] = smallest
        return labels


@dataclass(frozen=True)
class Wishes:
    """The limits as the user gave them; None leaves one to the default."""

    n_clusters: int | None
    min_clusters: int | None
    max_clusters: int | None
    min_cluster_size: int | None

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            checks.whole(name, value, 1, optional=True)
        given = [name for name in ("min_clusters", "n_clusters", "max_clusters") if getattr(self, name)]
        for low, high in zip(given, given[1:], strict=False):
            if getattr(self, low) > getattr(self, high):
                raise ValueError(f"{low}={getattr(self, low)} is more than {high}={getattr(self, high)}")

    def most(self, n: int) -> int:
        """The largest k to consider for ``n`` points, before sizes and duplicates are taken into account."""
        default = max(10, round(math.sqrt(n)), 2 * (self.min_clusters or 0))
        return int(min(n, self.n_clusters or self.max_clusters or default))

    def resolve(self, n: int, distinct: int, isolated: int, set_aside: int = 0) -> Limits:
        """The limits for ``n`` points, of which ``distinct`` differ. ``isolated`` is a size to allow for."""
        name = "n_clusters" if self.n_clusters else "min_clusters"
        needed, most = int(self.n_clusters or self.min_clusters or 1), self.most(n)
        floor = int(self.min_cluster_size or self._default_floor(n, most, isolated))
        hint = f" once {set_aside} far-off points are set aside" if set_aside else ""
        if set_aside or (not self.min_cluster_size and needed <= distinct):
            hint += "; min_cluster_size=1 keeps every point, and lets it stand alone"
        if needed > n:
            raise ValueError(f"{name}={needed} is more than the {n} points{hint}")
        if needed > distinct:
            words = {1: "is only one distinct point", 2: "are only two distinct points"}
            count = words.get(distinct, f"are only {distinct} distinct points")
            raise ValueError(f"{name}={needed}, but there {count}{hint}")
        if self.min_cluster_size and not (self.n_clusters or self.min_clusters) and floor > 1:
            needed = min(2, most)
        if needed * floor > n:
            raise ValueError(f"{name}={needed} times min_cluster_size={floor} is more than {n} points{hint}")
        most = min(most, distinct, n // floor)
        return Limits(int(self.n_clusters or min(most, max(2, needed))), most, floor)

    def _default_floor(self, n: int, most: int, isolated: int) -> int:
        share = n // (10 * most) if self.n_clusters else min(n // 100, n // (2 * most))
        handful = min(5, n // 10, n // (2 * most))
        return min(n, max(2, min(max(share, handful), isolated)))
