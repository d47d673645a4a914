"""Tabu search."""

from collections import deque
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from permclust._support import checks
from permclust.algorithms.search import AS_PUBLISHED, CLUSTER_MOVES, NEIGHBOUR_MOVES, PURE, Search
from permclust.algorithms.variation import Operators, Variation
from permclust.polish.local_search import LocalSearch, TabuWalk
from permclust.search.evaluator import Evaluator
from permclust.search.run import Run
from permclust.search.solution import Solution, by_rank
from permclust_operators import two_opt

_TENURE = 20


@dataclass(frozen=True, kw_only=True)
class TabuSearch(Search):
    """Steps to the best sampled neighbour not visited lately (Glover and Laguna, 1998).

    It also takes the settings of `Search`.

    Parameters
    ----------
    neighbourhood
        The mutation, or mutations, that sample a neighbour.
    neighbours
        How many are sampled at each step.
    tenure
        How long something stays tabu. Where the objective's climber can forbid moves, as for pair sums, it
        is a point that has moved, for up to so many moves. Otherwise it is a solution, for so many steps: a
        permutation, or with local search its partition, unless that is the best since the last start.
        By default it is 20, but 0 for partitions, since forbidding those does more harm than good.
    starts
        Begin at the best of this many starts.
    incremental
        Score each neighbour by updating the sums of the last. The scores are the same either way.
    restart_after
        Start afresh after this many iterations in a row without a gain; None never does.
    """

    neighbourhood: Operators = CLUSTER_MOVES
    neighbours: int = 8
    tenure: int | None = None
    starts: int = 8
    incremental: bool = True
    restart_after: int | None = 20

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.whole("restart_after", self.restart_after, 1, optional=True)
        self._freeze("neighbourhood")
        checks.whole("neighbours", self.neighbours, 1)
        checks.whole("tenure", self.tenure, 0, optional=True)
        checks.whole("starts", self.starts, 1)

    @classmethod
    def paper(cls, **changes: Any) -> "TabuSearch":
        """As published: a random start and 2-opt neighbours. The numbers are our choice."""
        published: dict[str, Any] = {"neighbourhood": two_opt, "neighbours": 50, "tenure": 20, "starts": 1}
        return cls(**AS_PUBLISHED | published | changes)

    @classmethod
    def pure(cls, **changes: Any) -> "TabuSearch":
        """On permutations alone: the best of some short tours, then neighbour moves. It suits `Split`."""
        settings: dict[str, Any] = {
            "neighbourhood": NEIGHBOUR_MOVES,
            "neighbours": 20,
            "starts": 30,
            "tenure": _TENURE,
        }
        return cls(**PURE | settings | changes)

    def run(self, evaluator: Evaluator, rng: np.random.Generator) -> None:
        """Step until the evaluator ends the run."""
        search, n_forbidden = self._with_its_list(evaluator)
        run = search.begin(evaluator, rng, self.restart_after)
        move = Variation(self.neighbourhood, evaluator, rng)
        current = max(run.starts(1 if evaluator.starts else self.starts), key=by_rank)
        tabu = deque([self._identity(current)], maxlen=n_forbidden)
        for _ in evaluator.iterations():
            neighbours = run.finish(move.sample(current, self.neighbours))
            for neighbour in sorted(neighbours, key=by_rank, reverse=True):
                if self._is_aspired(neighbour, run) or self._identity(neighbour) not in tabu:
                    current = neighbour
                    break
            if run.stuck(current.rank):
                current = max(run.starts(self.starts), key=by_rank)
            tabu.append(self._identity(current))
            evaluator.population = [current, *(other for other in neighbours if other is not current)]

    def _with_its_list(self, evaluator: Evaluator) -> tuple[Search, int]:
        """The search to run, and how many whole solutions it forbids."""
        tenure, settings = _TENURE if self.tenure is None else self.tenure, self.local_search
        if settings is None:
            return self, tenure
        if type(settings) is LocalSearch and evaluator.problem.objective.forbids_moves:
            return replace(self, local_search=TabuWalk(**asdict(settings), tenure=tenure)), 0
        return self, self.tenure or 0

    def _is_aspired(self, neighbour: Solution, run: Run) -> bool:
        return self.local_search is not None and neighbour.rank >= run.incumbent

    def _identity(self, solution: Solution) -> int | bytes | None:
        if self.local_search is not None or solution.permutation is None:
            return solution.partition
        return solution.permutation.tobytes()
