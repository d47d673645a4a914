"""Counts each operator's calls, and credits it with the improvements in which it had a part."""

from dataclasses import dataclass

from permclust._support import checks
from permclust.objectives.ranks import Rank
from permclust.result import OperatorCount
from permclust.search.solution import Solution


@dataclass(slots=True)
class Tally:
    """One operator's counts in one run."""

    name: str
    calls: int = 0
    improvements: int = 0


@dataclass(slots=True)
class Call:
    """One call of an operator. ``to_beat`` is the best rank among the scored solutions that it came from."""

    tally: Tally
    parents: tuple[Solution, ...]
    to_beat: Rank
    credited: bool = False


def credit(child: Solution) -> None:
    """Credit the calls that made ``child``, which led to an improvement, each at most once.

    A call that only handed on one of its parents gets nothing: the gain was another operator's, or that of
    local search.
    """
    while (call := child.origin) is not None:
        if not call.credited and not child.is_unchanged:
            call.credited = True
            call.tally.improvements += 1
        if not call.parents:
            return
        child = call.parents[0]


class Tallies:
    """The counts of all the operators in a run."""

    def __init__(self) -> None:
        # It holds each operator, so that no id is reused.
        self._by_operator: dict[int, tuple[object, Tally]] = {}
        self._namesakes: dict[str, int] = {}

    def of(self, operator: object) -> Tally:
        """An operator's tally. A second operator of one name gets a number."""
        if id(operator) not in self._by_operator:
            name = checks.name_of(operator)
            number = self._namesakes[name] = self._namesakes.get(name, 0) + 1
            self._by_operator[id(operator)] = operator, Tally(f"{name} ({number})" if number > 1 else name)
        return self._by_operator[id(operator)][1]

    def counts(self) -> dict[str, OperatorCount]:
        """By name, in the order of first use."""
        return {t.name: OperatorCount(t.calls, t.improvements) for _, t in self._by_operator.values()}
