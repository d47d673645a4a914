"""Decodes and ranks permutations, and remembers the partitions that it has ranked."""

from collections.abc import Sequence

from permclust._support import partitions
from permclust._support.arrays import Ints
from permclust.objectives import Scorer
from permclust.objectives.ranks import Rank
from permclust.problem import Problem
from permclust.search.solution import Solution

_MOST_ENTRIES = 50_000  # A few megabytes. When it is full, it starts again.


class RankCache:
    """Many permutations decode to one partition, so ranks are kept by the partition's hash."""

    def __init__(self, problem: Problem, scorer: Scorer) -> None:
        self._problem, self._scorer = problem, scorer
        self._ranks: dict[int, Rank] = {}
        self._best_levels: dict[int, tuple[int, Rank]] = {}

    def fill_in(self, solutions: Sequence[Solution], permutations: Ints) -> list[int]:
        """Give each solution the labels and rank of its permutation. Returns the places of those computed."""
        if len(self._ranks) + len(self._best_levels) > _MOST_ENTRIES:
            self._ranks.clear()
            self._best_levels.clear()
        labelings, merges = self._problem.decoding.candidates(permutations, self._problem)
        counts, hashes = partitions.number_each(labelings)
        for solution, labels, k, hashed in zip(solutions, labelings, counts, hashes, strict=True):
            solution.labels = labels
            solution.n_clusters = k
            solution.partition = hashed
        if merges is not None:
            were_new = list(map(self._coarsen, solutions, merges))
            return [place for place, was_new in enumerate(were_new) if was_new]

        ranks = self._ranks
        first_place: dict[int, int] = {}
        for place, hashed in enumerate(hashes):
            if hashed not in ranks:
                first_place.setdefault(hashed, place)
        computed = list(first_place.values())
        if computed:
            ranks.update(zip(first_place, self._scorer.rank_each(labelings, computed), strict=True))
        for solution, hashed in zip(solutions, hashes, strict=True):
            solution.rank = ranks[hashed]
        return computed

    def _coarsen(self, solution: Solution, merges: Ints) -> bool:
        """Take the solution to the best level of ``merges``. Returns whether that had to be computed."""
        labels = solution.labels
        assert labels is not None
        key = hash((solution.partition, labels[merges].tobytes()))
        is_new = key not in self._best_levels
        if is_new:
            self._best_levels[key] = self._scorer.best_level(labels, merges)
        level, solution.rank = self._best_levels[key]
        if level:
            solution.labels, solution.n_clusters, solution.partition = partitions.merged(
                labels, merges[:level]
            )
        return is_new
