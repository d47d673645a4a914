"""Bounds on the total load of each cluster, and clusters that must each hold one of some centres."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from permclust._support import checks
from permclust._support.arrays import NO_ROWS, Floats, Ints, sums_by
from permclust.constraints.protocol import Constraint, Partition
from permclust.view import ProblemView
from permclust.weights import checked_amounts
from permclust_operators.protocols import Labels

#: Of a bound. In floating point, 0.1 + 0.2 is more than 0.3.
ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Capacity(Constraint):
    """The ``loads`` of a cluster's rows add up to at least ``least`` and at most ``most``.

    A size is a load of one for each row. With k ``centres``, a bound may have an entry for each.
    """

    loads: Floats
    most: Any = np.inf
    least: Any = 0.0
    centres: Ints = field(default_factory=NO_ROWS.copy)
    called: str = "Capacity"

    def __post_init__(self) -> None:
        object.__setattr__(self, "loads", checked_amounts("loads", self.loads, np.size(self.loads)))

    @classmethod
    def of(
        cls, n_rows: int, loads: Any, min_load: Any, max_load: Any, centres: Ints, k: int | None
    ) -> Self | None:
        """From the arguments of `Problem`."""
        limits = {"min_load": min_load, "max_load": max_load}
        given = [name for name, limit in limits.items() if limit is not None]
        if loads is None:
            if given:
                raise ValueError(f"{given[0]} needs loads, a number for each row")
            return None
        for name in given:
            if np.ndim(limits[name]) and not len(limits[name]) == len(centres) == k:
                raise ValueError(f"{name} may be a list only with n_clusters centres, and an entry for each")
            for limit in np.ravel(np.array(limits[name], dtype=object)):
                checks.number(name, limit, 0)
        most = np.inf if max_load is None else np.array(max_load, dtype=np.float64)
        least = 0.0 if min_load is None else np.array(min_load, dtype=np.float64)
        return cls(checked_amounts("loads", loads, n_rows), most, least, centres, " and ".join(given))

    @property
    def name(self) -> str:
        return self.called

    def capacity(self, problem: ProblemView) -> "Capacity":
        if len(self.loads) != problem.n_points:
            raise ValueError(f"{self.name} has {len(self.loads)} loads, for {problem.n_points} rows")
        return self

    def violation(self, partition: Partition) -> float:
        return self.excess(partition.labels)

    def excess(self, labels: Labels) -> float:
        """By how many mean loads the clusters are beyond their bounds. The label -1 is no cluster."""
        totals = sums_by(labels + 1, self.loads)[1:]
        least, most = self.bounds(labels, len(totals))
        beyond = float(np.maximum(least - totals, totals - most).clip(0).sum())
        return beyond and beyond / (float(self.loads.mean()) or 1.0)

    def bounds(self, labels: Labels, k: int) -> tuple[Floats, Floats]:
        """The least and the greatest total of each of ``k`` clusters, with room for rounding."""
        least, most = np.full(k, np.min(self.least), float), np.full(k, np.max(self.most), float)
        if np.ndim(self.least) or np.ndim(self.most):
            least[labels[self.centres]], most[labels[self.centres]] = self.least, self.most
        return least * (1 - ROUNDING), most * (1 + ROUNDING)

    @property
    def fewest_clusters(self) -> int:
        """Fewer could not hold the total."""
        most = float(np.max(self.most)) * (1 + ROUNDING)
        return max(1, int(np.ceil(min(self.loads.sum() / (most or 1e-300), len(self.loads) + 1))))

    @property
    def most_clusters(self) -> int:
        """More could not all be filled."""
        least = float(np.min(self.least)) * (1 - ROUNDING)
        return int(min(self.loads.sum() / least, len(self.loads))) if least else len(self.loads)


@dataclass(frozen=True, eq=False)
class Centres(Constraint):
    """No two of these ``points`` share a cluster."""

    points: Ints

    @property
    def name(self) -> str:
        return "centres"

    def violation(self, partition: Partition) -> float:
        return self.excess(partition.labels)

    def excess(self, labels: Labels) -> float:
        """How many of them lack a cluster of their own."""
        return len(self.points) - len(np.setdiff1d(labels[self.points], -1))
