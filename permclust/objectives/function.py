"""An objective made from a plain function."""

from contextvars import ContextVar
from dataclasses import dataclass

from permclust._support import checks
from permclust.objectives.protocol import Objective, ObjectiveFunction
from permclust.view import ProblemView
from permclust_operators.protocols import Labels

_being_scored: ContextVar[ProblemView | None] = ContextVar("being_scored", default=None)


@dataclass(frozen=True)
class FunctionObjective(Objective):
    """``function(labels, problem)``, for which higher is better.

    It may have the attributes ``is_compact`` and ``takes_weights``.
    """

    function: ObjectiveFunction

    guards = "sizes"

    def __post_init__(self) -> None:
        for name in ("is_compact", "takes_weights"):
            object.__setattr__(self, name, bool(getattr(self.function, name, False)))

    @property
    def name(self) -> str:
        return checks.name_of(self.function)

    def value(self, labels: Labels, problem: ProblemView) -> float:
        if _being_scored.get() is problem:
            raise ValueError(
                f"the objective {self.name} asks its own problem for a score, which would never end. "
                "To build on a built-in objective, call its value: pc.Silhouette().value(labels, problem)"
            )
        token = _being_scored.set(problem)
        try:
            return self.function(labels, problem)
        finally:
            _being_scored.reset(token)

    def unit(self, score: float) -> float:
        return 1.0
