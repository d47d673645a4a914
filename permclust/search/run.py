"""The run that a permutation search drives."""

import math
from collections.abc import Callable

from permclust.objectives.ranks import WORST, Rank, beats
from permclust.search.credit import credit
from permclust.search.evaluator import Evaluator
from permclust.search.improver import Improver
from permclust.search.solution import Solution


class Run:
    """Makes a search's starts, finishes its new solutions, and notices when it is stuck.

    Attributes
    ----------
    incumbent
        The best rank of an iteration since the last start.
    """

    def __init__(
        self,
        evaluator: Evaluator,
        construct: Callable[[], list[Solution]],
        improver: Improver | None,
        restart_after: int | None,
    ) -> None:
        self._evaluator, self._construct, self._improver = evaluator, construct, improver
        self._unused_starts = list(evaluator.starts)
        self._patience = restart_after or math.inf
        self._stale_iterations = 0
        self.incumbent = WORST

    def starts(self, count: int) -> list[Solution]:
        """All the user's starts that are not used yet, and new ones up to ``count``, finished."""
        self.incumbent = WORST
        self._stale_iterations = 0
        if self._improver is not None:
            self._improver.restart()
        given, self._unused_starts = self._unused_starts, []
        solutions = self.finish([Solution(permutation) for permutation in given])
        while len(solutions) < count:
            self._evaluator.check_budget()
            solutions += self.finish(self._construct())
        return solutions

    def finish(self, children: list[Solution]) -> list[Solution]:
        """Improve new solutions if there is a local search, score them, and credit their operators."""
        finished = list(children)
        try:
            if self._improver is None:
                self._evaluator.evaluate_all(children)
            else:
                for place, child in enumerate(children):
                    finished[place] = self._improver.improve(child)
        finally:  # The run may end halfway, and what was scored by then still counts.
            for child, found in zip(children, finished, strict=True):
                call = child.origin
                if call is not None and found.rank > call.to_beat and beats(found.rank, call.to_beat):
                    credit(child)
                child.origin = None
        return finished

    def stuck(self, rank: Rank) -> bool:
        """Note an iteration's best rank, and say whether it is time to start afresh."""
        if beats(rank, self.incumbent):
            self._stale_iterations = 0
        else:
            self._stale_iterations += 1
        self.incumbent = max(self.incumbent, rank)
        if self._stale_iterations < self._patience:
            return False
        if self._improver is not None:
            self._improver.intensify()
        return True
