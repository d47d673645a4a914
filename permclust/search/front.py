"""The solutions of a run with several objectives that no other beats in all of them."""

import numpy as np

from permclust._support.arrays import Floats
from permclust.objectives.several import members_of
from permclust.problem import Problem
from permclust.search.solution import Solution

#: Each member becomes a result with a label for each row, and nobody looks through more.
MOST_MEMBERS = 200


class Front:
    """A feasible solution beats any other. ``scores`` has a row for each of the ``members``."""

    def __init__(self, problem: Problem, incremental: bool) -> None:
        objectives = members_of(problem.objective)
        self._scorers = [problem.for_objective(other).scorer(incremental) for other in objectives[1:]]
        self.members: list[Solution] = []
        self.scores = np.empty((0, len(objectives)))

    def offer(self, solution: Solution) -> bool:
        """Give a ranked solution its ``scores``, and say whether it has joined the front."""
        assert solution.labels is not None
        solution.scores = solution.score, *(scorer.score(solution.labels) for scorer in self._scorers)
        feasibility = solution.rank[0]
        to_match = self.members[0].rank[0] if self.members else feasibility
        if feasibility < to_match:
            return False
        if feasibility == to_match and (self.scores >= solution.scores).all(axis=1).any():
            return False
        self._keep(np.flatnonzero((self.scores > solution.scores).any(axis=1) & (feasibility == to_match)))
        self.members.append(solution)
        self.scores = np.vstack([self.scores, solution.scores])
        if len(self.members) > MOST_MEMBERS:
            self._drop_the_least_use()
        return self.members[-1] is solution

    def knee(self) -> int:
        """The place of the member with the best sum of scores, each scaled to run from 0 to 1."""
        return int(_scaled(self.scores).sum(axis=1).argmax())

    def _drop_the_least_use(self) -> None:
        """That is the member which adds the least hypervolume, as in Beume, Naujoks and Emmerich (2007)."""
        import moocore

        costs = 1 - _scaled(self.scores)
        volumes = moocore.hv_contributions(costs, ref=np.full(costs.shape[1], 2.0))
        volumes[costs.argmin(axis=0)] = np.inf
        self._keep(np.delete(np.arange(len(costs)), volumes.argmin()))

    def _keep(self, places: np.ndarray) -> None:
        self.members = [self.members[place] for place in places.tolist()]
        self.scores = self.scores[places]


def _scaled(scores: Floats) -> Floats:
    spans = np.ptp(scores, axis=0)
    return (scores - scores.min(axis=0)) / np.where(spans > 0, spans, 1)
