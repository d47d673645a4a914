"""The rows on which the answer is decided, and what the user's limits and rules ask of them."""

from dataclasses import replace

import numpy as np

from permclust._support.arrays import NO_ROWS, Ints
from permclust.automatic import repeats
from permclust.automatic.posing import islanders_of
from permclust.metrics.neighbours import Scan
from permclust.problem import Problem
from permclust.problem.contradictions import first_contradiction
from permclust.problem.specification import Specification
from permclust.reduction.isolation import FEWEST_ROWS
from permclust.reduction.points import Points
from permclust.reduction.sampling import SHOWN, by_value
from permclust_operators.protocols import Labels

_USUAL_SIZE = 1000  # The consensus costs its square.
_MOST_FOR_GROUPS = 5000


class Sample:
    """Some ``rows`` of the ``kept`` points of a ``stated`` problem. A row that counts twice is there twice.

    Attributes
    ----------
    counted
        The distinct points, each standing for the rows that should count.
    wanted
        The numbers of clusters that the user allows, and that the sample can show.
    """

    def __init__(self, stated: Problem, kept: Points) -> None:
        self._stated, self._kept, self.counted = stated, kept, repeats.counted(kept.merged())
        asked, n = stated.specification, kept.n_rows
        fewest = max(2, asked.fewest, asked.rules.among(kept.rows).fewest_clusters)
        most = min(
            stated.max_clusters if asked.ties_are_rounding else asked.most or n, n // stated.min_cluster_size
        )
        self.allowed = range(fewest, most + 1)

        for_groups = min(_MOST_FOR_GROUPS, SHOWN * stated.space.groups.count) if fewest < most else 0
        size = max(_USUAL_SIZE, FEWEST_ROWS * fewest, for_groups)
        if stated.sample_weight is None:
            self.rows = self.with_islands(by_value(stated.X, repeats.rows_that_count(self.counted), size))
        else:
            self.rows = self.with_islands(repeats.sample_by_weight(self.counted, size))
        shown = min(
            max(fewest, len(self.rows) // FEWEST_ROWS), len(self.rows) // 2, len(np.unique(self.rows))
        )
        self.wanted = range(fewest, min(most, shown) + 1)

    def with_islands(self, rows: Ints) -> Ints:
        """``rows``, and enough of each small isolated group for it to be seen."""
        counted = self.counted
        points = counted.owners[islanders_of(self._stated)]
        points = np.unique(points[(points >= 0) & ~np.isin(counted.rows[points], rows)])
        return np.append(
            rows, np.repeat(counted.rows[points], counted.weights.counts[points].clip(max=SHOWN))
        )

    def with_islands_apart(self, labels: Labels) -> Labels:
        """Where k is free, each island as a cluster. So few rows would hardly sway the consensus."""
        space = self._stated.space
        if not space.groups.islands or labels.max() + 1 + len(space.groups.islands) not in self.allowed:
            return labels
        nearest = Scan(space.kept.metric, space.sample.points).nearest(space.kept.owners[self.rows])
        parted = labels.copy()
        for island in space.groups.islands:
            is_inside = np.isin(nearest, island)
            if is_inside.sum() >= self.floor and np.isin(labels[~is_inside], labels[is_inside]).any():
                parted[is_inside] = parted.max() + 1
        return np.unique(parted, return_inverse=True)[1]

    @property
    def floor(self) -> int:
        """The least size of a cluster, in the sample."""
        floor, m = self._stated.min_cluster_size, len(self.rows)
        return min(max(min(floor, FEWEST_ROWS), floor * m // self._kept.n_rows), m // self.wanted[0])

    def specification(self) -> Specification:
        """A pair sum of the sample, with the user's limits, sizes and pairs scaled down to it."""
        m, fewest, rules = len(self.rows), self.wanted[0], self._stated.specification.rules
        asked = Specification.of(
            m,
            objective="pair_sum",
            min_clusters=fewest,
            max_clusters=max(fewest, min(self.wanted[-1], m // self.floor)),
            min_cluster_size=self.floor,
            max_cluster_size=rules.max_size and max(self.floor, -(-rules.max_size * m // self._kept.n_rows)),
        )
        paired = replace(
            asked.rules, must_link=self._among(rules.must_link), cannot_link=self._among(rules.cannot_link)
        )
        for within in (paired, asked.rules):
            if not first_contradiction(within, asked):
                return replace(asked, rules=within)
        return replace(asked, rules=replace(asked.rules, max_size=None))

    def _among(self, pairs: Ints) -> Ints:
        """The ``pairs`` of rows that are both in the sample, as its positions."""
        if not len(pairs):
            return NO_ROWS.reshape(0, 2)
        places = np.full(len(self.counted), -1)
        places[self.counted.owners[self.rows]] = np.arange(len(self.rows))
        found = places[self.counted.owners[pairs]]
        return found[(found >= 0).all(axis=1) & (found[:, 0] != found[:, 1])]
