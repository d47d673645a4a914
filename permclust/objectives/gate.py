"""Keeps a climber from leaving the feasible set, where its objective's optimum lies far outside."""

from permclust._support import partitions
from permclust.view import ProblemView
from permclust_operators.protocols import Labels


class Gate:
    """Admits a climb's steps only if they break the problem's constraints no more than the last did.

    Local search repairs the end of a climb, which serves if that is nearly feasible. But an index that
    rewards splitting off a few points ends where the safeguards forbid, and the repair loses all its gains.
    """

    def __init__(self, problem: ProblemView) -> None:
        # The first constraint is the limits, which every climber keeps anyway.
        self._scorer = problem.scorer() if len(problem.constraints) > 1 else None
        self._violation = 0.0

    def start(self, labels: Labels) -> None:
        """Begin a climb."""
        self._violation = self._violation_of(labels)

    def admits(self, labels: Labels) -> bool:
        """Whether the climb may step to ``labels``. If so, it is taken to have done."""
        violation = self._violation_of(labels)
        if violation > self._violation:
            return False
        self._violation = violation
        return True

    def _violation_of(self, labels: Labels) -> float:
        return 0.0 if self._scorer is None else self._scorer.violation(partitions.numbered(labels)[0])
