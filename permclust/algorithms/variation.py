"""Calls operators on behalf of a search: chooses one, guards its inputs, checks its output, and counts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from permclust._support import checks
from permclust.polish import MergedCells, Polisher
from permclust.search.solution import Solution
from permclust_operators.labels import label_form
from permclust_operators.moves import two_opt, two_opt_many


@dataclass(frozen=True)
class Adaptive:
    """Chooses among ``operators`` in proportion to their recent rates of improvement (probability matching).

    Parameters
    ----------
    operators
        Mutations, crossovers or constructions.
    memory
        About how many of an operator's latest calls its rate reflects.
    exploration
        The share of choices made evenly, so that no operator is dropped for good.
    """

    operators: Sequence[Any]
    memory: int = 50
    exploration: float = 0.2

    def __post_init__(self) -> None:
        object.__setattr__(self, "operators", as_setting("operators", list(self.operators)))
        checks.whole("memory", self.memory, 1)
        checks.number("exploration", self.exploration, 0, 1)


#: One operator, a sequence to choose from evenly, or an `Adaptive`.
Operators: TypeAlias = Callable[..., Any] | MergedCells | Sequence[Any] | Adaptive


def as_setting(name: str, setting: Any) -> Operators:
    """A checked operator setting, with a list frozen into a tuple."""
    if isinstance(setting, Adaptive):
        return setting
    several = isinstance(setting, list | tuple)
    if several and not setting:
        raise ValueError(f"{name} is an empty list")
    for operator in setting if several else [setting]:
        if not (isinstance(operator, MergedCells) and name in ("construction", "operators")):
            checks.function(name, operator)
    return tuple(setting) if several else setting


class _Caller:
    """One operator in one run."""

    def __init__(self, operator: Any, polisher: Polisher, rng: np.random.Generator, name: str) -> None:
        self.name, self._polisher, self._rng = name, polisher, rng
        self._evaluator, self._problem = polisher.evaluator, polisher.evaluator.problem
        self._tally = self._evaluator.tallies.setdefault(name, [0, 0])
        self.recent_calls = self.recent_improvements = 0.0
        on_labels = label_form(operator)
        if isinstance(operator, MergedCells):
            on_labels = lambda problem, rng: operator.start(polisher, rng)  # noqa: E731
        self._on_labels, self._function = on_labels is not None, on_labels or operator
        # Built-in operators neither change their inputs nor return nonsense, so they skip copy and check.
        self._trusted = getattr(self._function, "__globals__", {}).get("__package__") == "permclust_operators"

    def credit(self) -> None:
        self._tally[1] += 1
        self.recent_improvements += 1

    def __call__(self, *parents: Solution) -> list[Solution]:
        inputs = list(map(self._labels if self._on_labels else self._evaluator.permutation_of, parents))
        if not self._trusted:
            inputs = [array.copy() for array in inputs]
        self._tally[0] += 1
        made = self._function(*inputs, self._problem, self._rng)
        if len(parents) < 2:
            made = (made,)
        elif not self._trusted and not (isinstance(made, tuple | list | np.ndarray) and len(made) == 2):
            raise ValueError(f"the crossover {self.name} returned {repr(made)[:60]}, not a pair of children")
        origin = ([self.credit],)  # The first child to improve takes the credit out of this list.
        if parents:
            to_beat, origin = max(parents[0].score, parents[-1].score), parents[0].origin + origin
        else:
            to_beat = self._evaluator.best.score if self._evaluator.best else -np.inf
        problem = self._problem
        if self._on_labels:
            return [
                Solution(None, checks.labels(child, problem.n_points, self.name), to_beat, origin)
                for child in made
            ]
        if not self._trusted:
            made = [
                checks.permutation(c, problem.n_genes, self.name) if parents else problem.check(c, self.name)
                for c in made
            ]
        return [Solution(child, None, to_beat, origin) for child in made]

    def sample(self, parent: Solution, count: int) -> list[Solution]:
        if self._function is not two_opt:
            return [self(parent)[0] for _ in range(count)]
        # A neighbour costs so little to score that one call for each would be most of tabu search's time.
        self._tally[0] += count
        children = two_opt_many(self._evaluator.permutation_of(parent), count, self._rng)
        score, credit = parent.score, self.credit
        return [Solution(child, None, score, ([credit],)) for child in children]

    def _labels(self, parent: Solution) -> Any:
        if parent.labels is None:
            self._evaluator.evaluate_all([parent])
        return parent.labels


class Variation:
    """An operator setting, ready for one run. Called with up to two parents, it returns children."""

    def __init__(self, setting: Operators, polisher: Polisher, rng: np.random.Generator) -> None:
        self._adaptive, self._rng = setting if isinstance(setting, Adaptive) else None, rng
        operators = setting.operators if isinstance(setting, Adaptive) else setting
        self._callers = []
        for operator in operators if isinstance(operators, tuple) else [operators]:
            self._callers.append(_Caller(operator, polisher, rng, polisher.evaluator.name_for(operator)))

    def __call__(self, *parents: Solution) -> list[Solution]:
        callers = self._callers
        if len(callers) == 1:
            return callers[0](*parents)
        if self._adaptive is None:
            return callers[int(self._rng.random() * len(callers))](*parents)
        return self._choose(self._adaptive)(*parents)

    def sample(self, parent: Solution, count: int) -> list[Solution]:
        """``count`` mutations of a scored solution."""
        if len(self._callers) == 1:
            return self._callers[0].sample(parent, count)
        return [self(parent)[0] for _ in range(count)]

    def _choose(self, adaptive: Adaptive) -> _Caller:
        rates = np.array([(c.recent_improvements + 0.1) / (c.recent_calls + 1) for c in self._callers])
        weights = adaptive.exploration / len(rates) + (1 - adaptive.exploration) * rates / rates.sum()
        chosen = self._callers[int(weights.cumsum()[:-1].searchsorted(self._rng.random()))]
        fade = 1 - 1 / adaptive.memory
        chosen.recent_calls, chosen.recent_improvements = (
            fade * chosen.recent_calls + 1,
            fade * chosen.recent_improvements,
        )
        return chosen
