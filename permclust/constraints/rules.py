"""A user's rules on sizes and pairs, as they apply to some of the rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from permclust._support import partitions
from permclust._support.arrays import Ints
from permclust.constraints.assignment import Assignment
from permclust.constraints.links import Links
from permclust.constraints.pairs import CannotLink, MustLink, count_together
from permclust.constraints.protocol import Constraint
from permclust.constraints.sizes import Ceiling, Limits
from permclust_operators.protocols import Labels


@dataclass(frozen=True, eq=False)
class Rules:
    """The largest size of a cluster, if there is one, and the pairs, for ``n`` points."""

    n: int
    max_size: int | None
    must_link: Ints
    cannot_link: Ints

    @cached_property
    def constraints(self) -> tuple[Constraint, ...]:
        """One for each kind of rule that is given."""
        constraints: list[Constraint] = []
        if self.max_size is not None:
            constraints.append(Ceiling(self.max_size))
        if len(self.must_link):
            constraints.append(MustLink(self.must_link))
        if len(self.cannot_link):
            constraints.append(CannotLink(self.cannot_link))
        return tuple(constraints)

    @property
    def ceiling(self) -> int:
        """The most points that a cluster can hold."""
        return min(self.max_size or self.n, self.n)

    @cached_property
    def named(self) -> Ints:
        """The points that are in a pair, in order."""
        return np.union1d(self.must_link, self.cannot_link) if self.constraints else self.must_link.ravel()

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
        return max(-(-self.n // self.ceiling), len(self.clique), self.n_large_groups)

    @property
    def n_large_groups(self) -> int:
        """The groups that fill more than half of a cluster, so that no two of them fit in one."""
        return int(np.count_nonzero(2 * self.links.weights > self.ceiling))

    def assignment(self, limits: Limits) -> Assignment:
        """The assignment that keeps these rules, and the floor of ``limits``."""
        return Assignment(self.links, limits.floor, self.ceiling)

    def broken_by(self, labels: Labels) -> list[Constraint]:
        """The `constraints` that a label for each point fails. One of -1 is in no cluster."""
        fails: dict[type, Any] = {
            Ceiling: partitions.sizes(labels).max() > self.ceiling,
            MustLink: count_together(self.must_link, labels) < len(self.must_link),
            CannotLink: count_together(self.cannot_link, labels) > 0,
        }
        return [rule for rule in self.constraints if fails[type(rule)]]

    def among(self, points: Ints, max_size: int | None) -> "Rules":
        """The rules for some ``points``, with a new size. A pair that names any other is dropped."""
        if not len(self.named):
            return Rules(len(points), max_size, self.must_link, self.cannot_link)
        if max_size == self.max_size and np.array_equal(points, np.arange(self.n)):
            return self
        places = np.full(self.n, -1)
        places[points] = np.arange(len(points))
        must_link, cannot_link = places[self.must_link], places[self.cannot_link]
        return Rules(len(points), max_size, _whole(must_link), _whole(cannot_link))


def _whole(pairs: Ints) -> Ints:
    return pairs[(pairs >= 0).all(axis=1)]
