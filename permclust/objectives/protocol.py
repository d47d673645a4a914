"""What an objective is."""

from collections.abc import Callable, Sequence
from typing import Any, Literal, TypeAlias

import numpy as np

from permclust._support.arrays import Floats, Ints
from permclust.objectives.climber import Climber
from permclust.objectives.scorer import Scorer
from permclust.view import ProblemView
from permclust_operators.protocols import Labels

#: Rows. Beyond these, measuring every pair of a sampled problem's rows takes longer than its search.
MOST_SCORED_EXACTLY = 30_000

Guards: TypeAlias = Literal["none", "sizes", "all"]


class Objective:
    """What a search optimises. A subclass writes `value`; the rest has defaults.

    An objective never changes, so runs can share it. What changes in a run belongs to its scorer or climber.

    Attributes
    ----------
    minimised
        Whether a lower value is better. The score is then minus the value.
    needs_k, needs_coordinates
        Whether it needs ``n_clusters``, and Euclidean coordinates. A problem that lacks them is refused.
    needs_matrix
        If False, operators work from Euclidean coordinates: no matrix is built, and no sample taken.
    is_compact
        Whether its good clusters are made of points that are near each other. If not, random starts compete
        with compact ones, and local search tries moves and swaps between any clusters. As with
        ``takes_weights``, a subclass that rewrites `value` must say so again.
    needs_every_partition
        Whether a compact objective's best partitions may have borders that no long edge marks. The default
        decoder is then one that can express any partition, as it is if the objective is not compact.
    needs_exact_distances
        Whether `value` reads a precomputed matrix as it was given, and not only its float32 copy.
    guards
        The defaults that protect it from degenerate clusters. "sizes" is a floor on a cluster's size, with
        outliers set aside; "all" adds the safeguards.
    takes_weights
        Whether it counts each point ``problem.weights`` times. Equal rows may then become one point.
        Otherwise ``sample_weight`` is refused. A subclass that rewrites `value` must say so again.
    has_centres
        Whether it measures each point to its cluster's centre, and so to one that the problem fixes.
    forbids_moves
        Whether its climber keeps a tabu list of moved points, given a ``tenure`` in its `Effort`.
    thread_safe
        Whether several of its scorers and climbers may work at once, each on its own thread.
    """

    minimised: bool = False
    needs_k: bool = False
    needs_coordinates: bool = False
    needs_matrix: bool = True
    is_compact: bool = False
    needs_every_partition: bool = False
    needs_exact_distances: bool = False
    guards: Guards = "none"
    takes_weights: bool = False
    has_centres: bool = False
    forbids_moves: bool = False
    thread_safe: bool = False

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "value" in vars(cls) and "takes_weights" not in vars(cls):
            cls.takes_weights = False
        if "value" in vars(cls) and "is_compact" not in vars(cls):
            cls.is_compact = False

    @property
    def name(self) -> str:
        """What results and messages call it."""
        return type(self).__name__

    def value(self, labels: Labels, problem: ProblemView) -> float:
        """The objective, for a label from 0 to k-1 for each point in the search."""
        raise NotImplementedError(f"the objective {self.name} needs a method value(labels, problem)")

    def climber(self, problem: ProblemView) -> Climber | None:
        """A new incremental `Climber`. With None, local search pays a whole evaluation for each move."""
        return None

    def start(self, problem: ProblemView, rng: np.random.Generator) -> Labels | None:
        """Labels from 0 to k-1 for `MergedCells` to offer in place of its own, if there are any."""
        return None

    def scorer(self, problem: ProblemView, incremental: bool = True) -> Scorer:
        """A new `Scorer`. The default one calls `value` for each partition."""
        return Scorer(problem, incremental)

    def value_of_rows(self, rows: Ints, labels: Labels, problem: ProblemView) -> float:
        """The objective for any ``rows`` of ``problem.X``, which need not be in the search.

        Without this method, a problem cannot be sampled.
        """
        raise ValueError(f"the objective {self.name} needs -1 for problem.outliers, and only for them")

    def estimate(self, labels: Labels, problem: ProblemView) -> tuple[float, float]:
        """The value that a sampled run reports for a label for each row, and its standard error.

        By default it is exact. An objective whose cost outgrows the number of rows may estimate it.
        """
        return problem.value(labels), 0.0

    def centres(self, labels: Labels, problem: ProblemView) -> Ints | None:
        """The point at the centre of each cluster, if it names any. Other rows then join the nearest."""
        return None

    def assignment_costs(self, labels: Labels, problem: ProblemView) -> Floats | None:
        """k by n: each point's cost in each cluster, for a unit of weight.

        By default the run's table guesses.
        """
        return None

    def unit(self, score: float) -> float:
        """What `Stop.tolerance` is a share of: the score's own size, unless it has a fixed range."""
        return abs(score)

    def details(self, labels: Labels, problem: ProblemView) -> dict[str, Any]:
        """Entries for `Result.details`, given the final label of each row."""
        return {}


ObjectiveFunction: TypeAlias = Callable[[Labels, ProblemView], float]
ObjectiveSetting: TypeAlias = str | Objective | ObjectiveFunction | Sequence[Any]
