"""Decides which rows are the points in the search: all but the outliers, or a sample of those."""

from dataclasses import dataclass, replace

import numpy as np

from permclust._support.arrays import Ints, Matrix
from permclust.constraints.rules import Rules
from permclust.problem import sampling
from permclust.problem.contradictions import first_contradiction
from permclust.problem.groups import is_isolated
from permclust.problem.outliers import find_outliers
from permclust.problem.requested import HANDFUL, RequestedLimits
from permclust.problem.rows import KeptRows, RowMap
from permclust.problem.space import SearchSpace

_TIGHT = 3  # A gap of this many diameters seldom opens by chance, even at the end of a tail.


@dataclass(frozen=True)
class Survey:
    """A look at ``all_rows``. Unless it ``sets_aside`` outliers, it only samples them."""

    all_rows: KeptRows
    requested: RequestedLimits
    rules: Rules
    memory_limit: int
    sets_aside: bool

    def space(self) -> SearchSpace:
        """With k free, a sample is larger than usual only where the data consists of many plain groups."""
        most = max(self.requested.most(self.rules.n), self._fewest)
        if not self.requested.cap_is_default:
            return self._space_of(self._sample(most))
        usual = min(2 * self._fewest, most)
        sample = self._sample(usual, may_grow=self.sets_aside)
        space = self._space_of(sample)
        if not (self.sets_aside and space.row_map.sampled):
            return space
        n_groups = space.groups.count
        if sampling.is_crowded(space.n_points, n_groups) or (sample.has_grown and not n_groups):
            del space  # Two matrices are never held at once.
            return self._space_of(self._sample(max(usual, n_groups)))
        return space

    @property
    def _fewest(self) -> int:
        return max(self.requested.n_clusters or self.requested.min_clusters or 2, self.rules.fewest_clusters)

    def _sample(self, n_clusters: int, may_grow: bool = False) -> sampling.Sample:
        metric, named = self.all_rows.metric, self.rules.named
        return sampling.choose(metric, self.memory_limit, self._fewest, n_clusters, may_grow, named)

    def _space_of(self, sample: sampling.Sample) -> SearchSpace:
        space = SearchSpace(RowMap(self.all_rows, sample.rows))
        if not self.sets_aside:
            return space
        outliers = sample.rows[find_outliers(space.distances, self.requested.min_cluster_size)]
        outliers = _dispensable(outliers, self.requested, self.rules)
        dropped = outliers
        if len(sample.far):
            dropped = np.union1d(outliers, self._tail_of(sample, space))
        if not len(dropped):
            return space
        kept = (
            replace(self.all_rows, rows=np.delete(self.all_rows.rows, outliers))
            if len(outliers)
            else self.all_rows
        )
        all_fit = 4 * len(kept.rows) ** 2 <= self.memory_limit
        rows = kept.rows if all_fit else np.setdiff1d(sample.rows, dropped)
        return SearchSpace(RowMap(kept, np.searchsorted(kept.rows, rows)))

    def _tail_of(self, sample: sampling.Sample, space: SearchSpace) -> Ints:
        """The far rows that prove to be no group of their own, but the end of a long tail.

        They would pass for a cluster, since the sample has too few of the rows that lead up to them.
        """
        groups, is_far = space.groups, np.isin(sample.rows, sample.far)
        is_apart = np.bincount(groups.original)[groups.original] >= HANDFUL  # Copies are no tail.
        with_far_rows = (group for group in groups.small if is_far[group].any())
        if in_doubt := [group for group in with_far_rows if _stands_out(group, space.distances)]:
            ends = sample.rows[[_ends_of_gap(group, space.distances) for group in in_doubt]]
            for group, has_gap in zip(in_doubt, sampling.are_gaps(self.all_rows.metric, ends), strict=True):
                is_apart[group] |= has_gap
        return np.setdiff1d(sample.far, sample.rows[is_apart])


def _stands_out(group: Ints, distances: Matrix) -> bool:
    """Whether a plain group is an island, or is tight beside its gap, as one next to another island is."""
    gap = distances[_ends_of_gap(group, distances)]
    return is_isolated(distances, group) or gap > _TIGHT * distances[np.ix_(group, group)].max()


def _ends_of_gap(group: Ints, distances: Matrix) -> tuple[int, int]:
    """The closest pair of a point in the group and one outside it."""
    block = distances[group]
    block[:, group] = np.inf
    inside, outside = np.unravel_index(block.argmin(), block.shape)
    return int(group[inside]), int(outside)


def _dispensable(outliers: Ints, requested: RequestedLimits, rules: Rules) -> Ints:
    """Those of the ``outliers`` that no rule needs: none that is in a pair, and none if sizes need them."""
    if not len(outliers):
        return outliers
    outliers = np.setdiff1d(outliers, rules.named)
    rest = rules.among(np.delete(np.arange(rules.n), outliers), rules.max_size)
    fewest = requested.n_clusters or requested.min_clusters or 2
    are_equal = requested.n_clusters is not None and rules.max_size == -(-rules.n // fewest)
    lack_rows = fewest * (requested.min_cluster_size or 0) > rest.n or (rules.constraints and fewest > rest.n)
    if are_equal or lack_rows or first_contradiction(rest, requested):
        return outliers[:0]
    return outliers
