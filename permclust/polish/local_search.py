"""The settings of the built-in local search."""

from dataclasses import dataclass

import numpy as np

from permclust._support import checks
from permclust.polish.in_turn import InTurn
from permclust.polish.polisher import Polisher
from permclust.search.evaluator import Evaluator
from permclust.search.improver import Improver


@dataclass(frozen=True)
class LocalSearch:
    """Climbs from a partition to a local optimum, with the objective's own `Climber` if it has one.

    Without one, the worst-fitting points cross a border first, in groups that double while that helps, and
    each move costs a whole evaluation.

    Parameters
    ----------
    tries
        Give up a kind of move, such as crossing one border, after this many failures in a row.
    merge
        With k free, merge neighbouring clusters.
    hope
        Abandon a climb when this many more sweeps like its last would not reach the incumbent.
    """

    tries: int = 2
    merge: bool = True
    hope: float = 2.0

    @property
    def tenure(self) -> int | None:
        """As in `Effort`."""
        return None

    def __post_init__(self) -> None:
        checks.whole("tries", self.tries, 1)
        checks.number("hope", self.hope, 0)

    def in_run(self, evaluator: Evaluator, rng: np.random.Generator) -> Improver:
        """This local search, ready for one run."""
        return (Polisher if evaluator.front is None else InTurn)(self, evaluator, rng)


@dataclass(frozen=True)
class TabuWalk(LocalSearch):
    """The local search of a tabu search, whose climber keeps the list of moved points."""

    tenure: int = 0
