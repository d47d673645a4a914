"""What a constraint is."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from permclust._support import checks, partitions
from permclust._support.arrays import Ints
from permclust.clusters.table import ClusterTable
from permclust.view import ProblemView
from permclust_operators.protocols import Labels

if TYPE_CHECKING:
    from permclust.constraints.capacity import Capacity


@dataclass(slots=True)
class Partition:
    """What a constraint looks at. It must not change ``labels``.

    Attributes
    ----------
    labels
        A label for each point in the search, from 0 to k-1 with no gap.
    problem
        The problem being solved.
    table
        The run's `ClusterTable`.
    """

    labels: Labels
    problem: ProblemView
    table: ClusterTable

    @property
    def sizes(self) -> Ints:
        """The number of rows in each cluster."""
        return partitions.sizes_in_rows(self.labels, self.problem.geometry.counts)


class Constraint:
    """A rule for ``Problem(constraints=[...])``. A subclass writes `violation`, and may write `repair`.

    Feasible partitions rank above all others, and the others by their summed violation. A function
    ``f(labels, problem)`` that returns True when its rule is met also serves, but shows no way towards it.

    Attributes
    ----------
    needs_every_partition
        Whether its feasible partitions may be ones that long edges cannot mark. The default decoder is then
        `Separators`.
    """

    needs_every_partition: bool = True

    @property
    def name(self) -> str:
        """What messages call it."""
        return type(self).__name__

    def violation(self, partition: Partition) -> float:
        """0 if the rule is met; otherwise how far the partition is from that, such as in points."""
        raise NotImplementedError(f"the constraint {self.name} needs a method violation(partition)")

    def repair(self, partition: Partition) -> Labels:
        """Labels near the partition's that meet the rule, or come closer. Local search calls it."""
        return partition.labels

    def capacity(self, problem: ProblemView) -> "Capacity | None":
        """If the rule bounds a sum over each cluster's rows, that `Capacity`.

        The search then keeps it directly.
        """
        return None

    def violations_from(self, problem: ProblemView) -> NDArray[Any] | None:
        """If the rule is about a row and its cluster's centre: n by n, how far centre i and row j would break
        it.

        The search then assigns rows, and moves medoids, with these in view.
        """
        return None


ConstraintSetting: TypeAlias = Constraint | Callable[[Labels, ProblemView], bool]


@dataclass(frozen=True)
class Predicate(Constraint):
    """A constraint made from a function that says whether it is met."""

    is_met: Callable[[Labels, ProblemView], bool]

    @property
    def name(self) -> str:
        return checks.name_of(self.is_met)

    def violation(self, partition: Partition) -> float:
        met = self.is_met(partition.labels.copy(), partition.problem)
        if not isinstance(met, bool | np.bool_):
            raise ValueError(
                f"the constraint {self.name} returned {met!r}, not True or False. "
                "To give a degree of violation, subclass Constraint"
            )
        return 0.0 if met else 1.0


def as_constraints(settings: Iterable[ConstraintSetting]) -> tuple[Constraint, ...]:
    """A user's constraints, checked, with each function wrapped."""
    if not isinstance(settings, list | tuple):
        raise TypeError(f"constraints must be a list, not {settings!r}")
    constraints: list[Constraint] = []
    for setting in settings:
        if isinstance(setting, Constraint):
            constraints.append(setting)
        elif callable(setting) and not isinstance(setting, type):
            constraints.append(Predicate(setting))
        else:
            raise TypeError(f"a constraint is a function or a Constraint object, not {setting!r}")
    return tuple(constraints)


def total_violation(partition: Partition) -> float:
    """The sum over all of the problem's constraints."""
    total = 0.0
    for constraint in partition.problem.constraints:
        violation = constraint.violation(partition)
        if not 0 <= violation < math.inf:
            raise ValueError(
                f"the constraint {constraint.name} gave the violation {violation!r}, "
                "not a finite number of at least 0"
            )
        total += violation
    return total


def repaired(partition: Partition) -> Labels:
    """The labels after each broken constraint, in the problem's order, has made its repair."""
    problem = partition.problem
    for constraint in problem.constraints:
        if constraint.violation(partition):
            source = f"repair of the constraint {constraint.name}"
            labels = checks.labels(constraint.repair(partition), problem.n_points, source)
            partition = Partition(problem.fit_to_limits(labels), problem, partition.table)
    return partition.labels
