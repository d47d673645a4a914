"""The run that a permutation search drives."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing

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
        construct: Callable[[bool], list[Solution]],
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
        side_by_side = self._improver is not None and self._improver.works_side_by_side
        while len(solutions) < count:
            # The first goes alone, since its rank lets the other climbs give up early.
            together = side_by_side and bool(solutions)
            solutions += self.finish(self._new_starts(count - len(solutions) if together else 1, together))
        return solutions

    def _new_starts(self, count: int, planned: bool) -> Iterator[Solution]:
        for _ in range(count):
            self._evaluator.check_budget()
            yield from self._construct(planned)

    def finish(self, new: Iterable[Solution]) -> list[Solution]:
        """Improve new solutions if there is a local search, score them, and credit their operators.

        Given a generator, local search may begin on the first solutions while the others are being made.
        """
        children: list[Solution] = []
        finished: list[Solution] = []
        try:
            if self._improver is None:
                finished = children = list(new)
                self._evaluator.evaluate_all(children)
            else:
                with closing(self._improver.improve_all(_recorded(new, children))) as improved:
                    for found in improved:
                        finished.append(found)
        finally:  # The run may end halfway, and what was scored by then still counts.
            for child, found in zip(children, finished + children[len(finished) :], strict=True):
                call = child.origin
                if call is not None and self._evaluator.is_gain(found, call.to_beat):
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


def _recorded(solutions: Iterable[Solution], record: list[Solution]) -> Iterator[Solution]:
    for solution in solutions:
        record.append(solution)
        yield solution
