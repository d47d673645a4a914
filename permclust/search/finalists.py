"""Guards a search on a sample against clusters that fit only the sample.

A search flatters the score of its own points, and the more so the fewer of them each cluster has. So the
best with many clusters may do worse, on all rows, than a rival with few.
"""

from collections.abc import Callable, Iterable
from typing import Protocol, TypeVar

from permclust.problem import Problem
from permclust.search.solution import Solution, by_rank


class _Scored(Protocol):
    @property
    def score(self) -> float: ...


Scored = TypeVar("Scored", bound=_Scored)


class Finalists:
    """The best feasible solution for each doubling of k, in a sampled problem with k free."""

    def __init__(self, problem: Problem) -> None:
        self._is_needed = problem.sampled and problem.limits.fewest < problem.limits.most
        self._by_octave: dict[int, Solution] = {}

    def offer(self, solutions: Iterable[Solution]) -> None:
        """Note some scored solutions."""
        for solution in solutions if self._is_needed else ():
            octave = solution.n_clusters.bit_length()
            if solution.feasible:
                self._by_octave[octave] = max(self._by_octave.get(octave, solution), solution, key=by_rank)

    def choose(self, best: Solution, on_all_rows: Callable[[Solution], Scored]) -> Scored:
        """``on_all_rows`` of ``best``, or of a rival with far fewer clusters if that scores higher there."""
        chosen = on_all_rows(best)
        for rival in sorted(self._by_octave.values(), key=by_rank, reverse=True):
            if 2 * rival.n_clusters <= best.n_clusters and rival.score > chosen.score:
                chosen = max(chosen, on_all_rows(rival), key=lambda answer: answer.score)
        return chosen
