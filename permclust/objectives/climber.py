"""What an incremental climber is."""

from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np

from permclust_operators.protocols import Labels


class Effort(NamedTuple):
    """How hard a sweep should try.

    Attributes
    ----------
    allowance
        The most trial moves that it may make, which is never fewer than there are points.
    tries
        Where moves are tried best first or at random: how many failures in a row end the attempt.
    merge
        Whether clusters may be merged, where the limits allow fewer.
    thorough
        True for a new best solution, on which no move should be skipped for having failed before.
    tenure
        In a tabu search, for about how many steps a point that has moved should stay. Otherwise None.
        It is given only if the objective declares ``forbids_moves``.
    """

    allowance: int
    tries: int
    merge: bool
    thorough: bool
    tenure: int | None = None


class Sweep(NamedTuple):
    """The ``score`` after a sweep, and its ``trial_moves``, each of which costs 1/n of an evaluation.

    ``complete`` is False if it paused early, as a long one must so that Ctrl-C and time limits get through.
    """

    score: float
    trial_moves: int
    complete: bool = True


class Climber(Protocol):
    """Improves one partition at a time by moves that it scores incrementally, within ``problem.limits``.

    Local search calls `sweep` until the score stops rising, and sees to the budget and to other constraints.
    Scores are higher for better, so they are minus the value of an objective that is minimised.
    With the attribute ``keeps_rules = True`` it declares that it also keeps the built-in rules, and with
    ``mends_rules = True`` that it needs no start that does.
    """

    @property
    def labels(self) -> Labels:
        """The partition as it stands, in any numbers below n."""

    def start(self, labels: Labels) -> float:
        """Take on a partition, numbered from 0 to k-1, and return its score. The array is the climber's."""

    def sweep(self, effort: Effort, rng: np.random.Generator) -> Sweep:
        """Try the moves once, and make those that raise the score."""


@runtime_checkable
class Learner(Protocol):
    """A climber that remembers what failed. Those that work side by side tell each other between climbs."""

    def lessons(self) -> Any:
        """What it has found out since it was last asked."""

    def learn(self, lessons: list[Any]) -> None:
        """Take in the `lessons` of some other climbers."""
