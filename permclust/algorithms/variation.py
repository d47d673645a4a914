"""Operator settings, and how a search chooses among the operators in one."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from permclust._support import checks
from permclust.search.evaluator import Evaluator
from permclust.search.operator_calls import Caller, StatefulOperator
from permclust.search.solution import Solution
from permclust_operators.draws import below, weighted
from permclust_operators.traits import traits_of

# An untried operator counts as having had this rate of improvement, over one call.
_PRIOR_RATE = 0.1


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
Operators: TypeAlias = Callable[..., Any] | StatefulOperator | Sequence[Any] | Adaptive


def as_setting(name: str, setting: Any) -> Operators:
    """A checked operator setting, with a list frozen into a tuple."""
    if isinstance(setting, Adaptive):
        return setting
    several = isinstance(setting, list | tuple)
    if several and not setting:
        raise ValueError(f"{name} is an empty list")
    for operator in setting if several else [setting]:
        if not hasattr(operator, "in_run"):
            checks.function(name, operator)
    return tuple(setting) if several else setting


class Variation:
    """An operator setting, ready for one run. Called with up to two parents, it returns children."""

    def __init__(self, setting: Operators, evaluator: Evaluator, rng: np.random.Generator) -> None:
        listed = setting.operators if isinstance(setting, Adaptive) else setting
        operators = listed if isinstance(listed, tuple) else (listed,)
        suitable = [operator for operator in operators if _suits(operator, evaluator)]
        self._callers = [Caller(operator, evaluator, rng) for operator in suitable or operators]
        self._rates = _Rates(setting, self._callers) if isinstance(setting, Adaptive) else None
        self._rng = rng

    def __call__(self, *parents: Solution) -> list[Solution]:
        return self._choose()(*parents)

    def start(self, planned: bool) -> list[Solution]:
        """A new start from one of the constructions, which may be only ``planned``."""
        caller = self._choose()
        return caller.planned() if planned else caller()

    def _choose(self) -> Caller:
        callers = self._callers
        if len(callers) == 1:
            return callers[0]
        return callers[
            below(len(callers), self._rng) if self._rates is None else self._rates.choose(self._rng)
        ]

    def sample(self, parent: Solution, count: int) -> Iterable[Solution]:
        """``count`` mutations of a scored solution."""
        if len(self._callers) == 1:
            return self._callers[0].sample(parent, count)
        return (self(parent)[0] for _ in range(count))


def _suits(operator: object, evaluator: Evaluator) -> bool:
    suits = traits_of(operator).suits
    return suits is None or suits(evaluator.problem)


class _Rates:
    """The recent calls and improvements of an `Adaptive`'s operators. Each call fades those before it."""

    def __init__(self, settings: Adaptive, callers: list[Caller]) -> None:
        self._settings = settings
        self._tallies = [caller.tally for caller in callers]
        self._calls = np.zeros(len(callers))
        self._improvements = np.zeros(len(callers))
        self._counted = np.zeros(len(callers))

    def choose(self, rng: np.random.Generator) -> int:
        totals = np.array([tally.improvements for tally in self._tallies], dtype=np.float64)
        self._improvements += totals - self._counted
        self._counted = totals

        rates = (self._improvements + _PRIOR_RATE) / (self._calls + 1)
        exploration = self._settings.exploration
        chosen = weighted(exploration / len(rates) + (1 - exploration) * rates / rates.sum(), rng.random())

        fade = 1 - 1 / self._settings.memory
        self._calls[chosen] = fade * self._calls[chosen] + 1
        self._improvements[chosen] *= fade
        return chosen
