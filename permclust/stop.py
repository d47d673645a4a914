"""When a run ends."""

from dataclasses import dataclass

from permclust._support import checks


@dataclass(frozen=True)
class Stop:
    """Conditions that end a run. The first one met ends it.

    Parameters
    ----------
    evaluations
        The budget, which a run never exceeds. Scoring a permutation costs 1, and a trial move of
        local search costs 1/n.
    iterations
        Generations of the GA, steps of tabu search, flights of the swarm.
    seconds
        Wall time. A run with a time limit cannot be replayed from its seed.
    patience
        Iterations in a row without a better score.
    target
        A score that is good enough: minus the value, for an objective that is minimised. On its own it
        never ends a run that cannot reach it.
    tolerance
        For ``patience``, a better score counts only once it is this far above the last that did. For an
        objective in the data's own units, such as the sum of squares, it is a share of the score.
    """

    evaluations: int | None = None
    iterations: int | None = None
    seconds: float | None = None
    patience: int | None = None
    target: float | None = None
    tolerance: float = 0.0

    def __post_init__(self) -> None:
        for name in ("evaluations", "iterations", "patience"):
            checks.whole(name, getattr(self, name), 1, optional=True)
        checks.number("seconds", self.seconds, 0, optional=True)
        checks.number("target", self.target, optional=True)
        checks.number("tolerance", self.tolerance, 0)
        conditions = self.evaluations, self.iterations, self.seconds, self.patience, self.target
        if all(condition is None for condition in conditions):
            raise ValueError("Stop needs one of evaluations, iterations, seconds, patience or target")


USUAL_BUDGET = 20_000
#: The default for an algorithm that has no local search, and names no other.
PLAIN_STOP = Stop(patience=100, evaluations=USUAL_BUDGET)
