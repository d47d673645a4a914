"""What local search is to a run: it turns new solutions into scored ones."""

from collections.abc import Callable, Generator, Iterable
from typing import TYPE_CHECKING, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from permclust._support import checks
from permclust.search.solution import Solution
from permclust_operators.protocols import Permutation

if TYPE_CHECKING:
    from permclust.search.evaluator import Evaluator


class Improver:
    """A local search within one run. A subclass writes `improve`."""

    #: Whether `improve_all` gains from being given several solutions.
    works_side_by_side = False

    def improve(self, solution: Solution) -> Solution:
        """A scored solution: ``solution`` itself, or a better one near it."""
        raise NotImplementedError

    def improve_all(self, solutions: Iterable[Solution]) -> Generator[Solution, None, None]:
        """`improve` for each solution in turn. All of them are made before the first is yielded."""
        yield from map(self.improve, list(solutions))

    def restart(self) -> None:
        """Called when the search starts afresh."""

    def intensify(self) -> None:
        """Called when the search is stuck, and about to leave its best solution behind."""


class StatefulLocalSearch(Protocol):
    """A ``local_search`` that keeps something from one solution to the next, as `LocalSearch` does."""

    def in_run(self, evaluator: "Evaluator", rng: np.random.Generator) -> Improver:
        """A new `Improver` for one run."""


#: ``f(permutation, evaluator, rng)`` returns a permutation, and gets its scores from the evaluator.
LocalSearchFunction: TypeAlias = Callable[[Permutation, "Evaluator", np.random.Generator], ArrayLike]
LocalSearchSetting: TypeAlias = StatefulLocalSearch | LocalSearchFunction


def improver_for(setting: LocalSearchSetting, evaluator: "Evaluator", rng: np.random.Generator) -> Improver:
    """Make a ``local_search`` ready for one run."""
    if hasattr(setting, "in_run"):
        return setting.in_run(evaluator, rng)
    return _FunctionImprover(setting, evaluator, rng)


class _FunctionImprover(Improver):
    def __init__(
        self, function: LocalSearchFunction, evaluator: "Evaluator", rng: np.random.Generator
    ) -> None:
        self._function, self._evaluator, self._rng = function, evaluator, rng

    def improve(self, solution: Solution) -> Solution:
        evaluator = self._evaluator
        returned = self._function(evaluator.permutation_of(solution).copy(), evaluator, self._rng)
        found = Solution(
            evaluator.problem.check(returned, f"the local search {checks.name_of(self._function)}")
        )
        evaluator.evaluate_all([found])
        return found
