"""A user's rules on sizes, loads, pairs and centres, as they apply to some of the rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from permclust._support.arrays import NO_ROWS, Ints
from permclust.constraints.assignment import Assignment
from permclust.constraints.capacity import Capacity, Centres
from permclust.constraints.links import Links
from permclust.constraints.pairs import CannotLink, MustLink
from permclust.constraints.protocol import Constraint
from permclust.constraints.sizes import Limits
from permclust_operators.protocols import Labels

Rule = Capacity | Centres | MustLink | CannotLink


@dataclass(frozen=True, eq=False)
class Rules:
    """The largest size of a cluster, the pairs, the ``loads`` with their bounds, and the ``centres``, for
    ``n`` points.
    """

    n: int
    max_size: int | None
    must_link: Ints
    cannot_link: Ints
    loads: Capacity | None = None
    centres: Ints = field(default_factory=NO_ROWS.copy)

    @cached_property
    def constraints(self) -> tuple[Rule, ...]:
        """One for each kind of rule that is given."""
        constraints: list[Rule] = []
        if self.max_size is not None:
            constraints.append(Capacity(np.ones(self.n), self.max_size, called="max_cluster_size"))
        if len(self.must_link):
            constraints.append(MustLink(self.must_link))
        if len(self.cannot_link):
            constraints.append(CannotLink(self.cannot_link))
        if self.bounded_loads is not None:
            constraints.append(self.bounded_loads)
        if len(self.centres):
            constraints.append(Centres(self.centres))
        return tuple(constraints)

    @property
    def bounded_loads(self) -> Capacity | None:
        """`loads`, unless they have no bound and are only to be reported."""
        return self.loads if self.loads is not None and self.loads.name else None

    @property
    def are_territories(self) -> bool:
        """Whether there are loads or centres, so that every row must be served."""
        return self.loads is not None or bool(len(self.centres))

    @property
    def ceiling(self) -> int:
        """The most points that a cluster can hold."""
        return min(self.max_size or self.n, self.n)

    @cached_property
    def named(self) -> Ints:
        """The points that are in a pair or are centres, in order."""
        return (
            np.union1d(np.append(self.must_link, self.cannot_link), self.centres)
            if self.constraints
            else NO_ROWS
        )

    @cached_property
    def links(self) -> Links:
        """The pairs as a graph."""
        return Links(self.n, self.must_link, self.cannot_link)

    @cached_property
    def clique(self) -> Ints:
        """A point from each of some groups, of which no two may share a cluster."""
        return np.sort(self.links.leaders[self.links.clique()])

    @property
    def fewest_clusters(self) -> int:
        """No partition into fewer clusters keeps the rules."""
        if not self.constraints:
            return 1
        for_loads = [rule.fewest_clusters for rule in self.constraints if isinstance(rule, Capacity)]
        return max(1, *for_loads, len(self.clique), self.n_large_groups, len(self.centres))

    @property
    def n_large_groups(self) -> int:
        """The groups that fill more than half of a cluster, so that no two of them fit in one."""
        return int(np.count_nonzero(2 * self.links.weights > self.ceiling))

    def assignment(self, limits: Limits, more: Sequence[Capacity] = ()) -> Assignment:
        """The assignment that keeps these rules, the floor of ``limits``, and some ``more`` capacities."""
        capacities = (*filter(None, [self.bounded_loads]), *more)
        return Assignment(self.links, limits.floor, self.ceiling, capacities, self.centres)

    def broken_by(self, labels: Labels) -> list[Constraint]:
        """The `constraints` that a label for each point fails. One of -1 is in no cluster."""
        return [rule for rule in self.constraints if rule.excess(labels)]

    def among(self, points: Ints) -> "Rules":
        """The rules for some ``points``, which include the centres.

        A pair that names any other is dropped.
        """
        if not len(self.named) and self.loads is None:
            return replace(self, n=len(points))
        if np.array_equal(points, np.arange(self.n)):
            return self
        places = np.full(self.n, -1)
        places[points] = np.arange(len(points))
        must_link, cannot_link = _whole(places[self.must_link]), _whole(places[self.cannot_link])
        centres = places[self.centres]
        loads = self.loads and replace(self.loads, loads=self.loads.loads[points], centres=centres)
        return Rules(len(points), self.max_size, must_link, cannot_link, loads, centres)


def _whole(pairs: Ints) -> Ints:
    return pairs[(pairs >= 0).all(axis=1)]
