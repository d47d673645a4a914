"""Every rule of a problem, with the defaults filled in: for the rows, and for the points in the search."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from permclust._support import memory, partitions
from permclust._support.arrays import Floats, Matrix, frozen, sums_by
from permclust.constraints.protocol import Constraint, Partition
from permclust.constraints.rules import Rules
from permclust.constraints.safeguards import Safeguards
from permclust.constraints.sizes import Limits
from permclust.metrics.neighbours import Scan
from permclust.problem.limits import dominant_points, limits_for_points, limits_for_rows
from permclust.problem.specification import Specification
from permclust.reduction import sampling
from permclust.reduction.extension import Extension
from permclust.reduction.space import SearchSpace
from permclust.view import ProblemView
from permclust.weights import Weights
from permclust_operators.protocols import Labels

_COST_TABLES = 5  # The most arrays of k by n costs that a constrained climb holds at once.
_PROHIBITIVE = 20  # Times the greatest distance. More would leave float32 too few digits for the rest.
_FOR_LOADS = 40_000  # The points whose loads are shared out among a sample. Others count by proportion.
_NO_SAY = 1e-6  # The weight in a repair of a row that has none. It gives way first, but to a near cluster.


class FeasibleSet:
    """The one feasible set that binds every search.

    Where the user's rules count rows or name them, each kept point is one row.

    Attributes
    ----------
    row_limits, row_rules
        The limits on k and the least size, and the pairs and greatest size, for all that is kept.
    limits, rules
        The same for the points in the search, which differ if those are a sample.
    constraints
        All that a partition of the points must meet, ``limits`` first.
    assignment
        Gives points to clusters within the rules; None if the user asked for none that could bind.
    barriers
        n by n, from 0 to 1: how far centre i and point j would break the user's own rules; or None.
    floor_is_tight
        Whether the user's floor is above half the mean size, and so likely to bind.
    """

    def __init__(self, problem: ProblemView, asked: Specification) -> None:
        self._space = space = problem.space
        self.row_rules = asked.rules.among(space.kept.rows)
        self.row_limits = limits_for_rows(space, asked, self.row_rules)
        self.limits = limits_for_points(self.row_limits, space)
        self.rules = _rules_for_points(self.row_rules, self.limits, space)

        least_rows = self.row_limits.fewest * self.row_limits.floor
        self.floor_is_tight = asked.has_own_floor and 2 * least_rows > self.row_rules.n
        self.assignment = None
        capacities = [one for rule in asked.constraints if (one := rule.capacity(problem)) is not None]
        self.barriers = _barriers(asked.constraints, problem)
        if self.row_rules.constraints or asked.has_own_floor or capacities or self.barriers is not None:
            self.assignment = self.rules.assignment(self.limits, capacities)
        if asked.objective.is_compact and (self.rules.constraints or self.floor_is_tight):
            _check_room_for_costs(self.limits.most, space.n_points)

        self._on_points = (
            (_safeguards_for(space, self.limits),) if asked.has_safeguards else asked.constraints
        )
        self.constraints: tuple[Constraint, ...] = (self.limits, *self.rules.constraints, *self._on_points)

    def fit_to_limits(self, labels: Labels) -> Labels:
        """Labels near these, which must run from 0 with no gap, that are within `limits`."""
        if self.floor_is_tight:
            sizes = np.bincount(labels)
            if len(sizes) == self.limits.fewest and sizes.min() < self.limits.floor:  # Nothing may merge.
                return self.fit_to_rules(labels)
        return self._fit(self.limits, labels)

    def fit_to_rules(self, labels: Labels) -> Labels:
        """Like `fit_to_limits`, but they also keep the other built-in rules, if a way is found."""
        if self.assignment is None:
            return self._fit(self.limits, labels)
        labels = self._fit(replace(self.limits, floor=1), labels)
        if self.assignment.allows(labels):
            return labels
        _check_room_for_costs(int(labels.max()) + 1, len(labels))
        distances = [self._space.distance_to(np.flatnonzero(labels == c)) for c in range(labels.max() + 1)]
        costs = np.square(distances, dtype=np.float64) * self._space.weights.frequencies
        return self._fit(self.limits, partitions.numbered(self.assignment.repair(costs, labels))[0])

    @cached_property
    def site_costs(self) -> Matrix:
        """The distances, with a prohibitive amount added for the `barriers`."""
        distances = self._space.distances
        return (
            distances
            if self.barriers is None
            else frozen(distances + _PROHIBITIVE * distances.max() * self.barriers)
        )

    def _fit(self, limits: Limits, labels: Labels) -> Labels:
        return limits.fit(labels, self._space.weights.counts, self._space.distance_to)

    def extended(self, extension: Extension) -> Labels:
        """A label for each kept point, with the sizes and pairs kept for them all."""
        labels = extension.labels()
        if self.assignment is None:
            return labels
        assignment, labels = self.row_rules.assignment(self.row_limits), labels.astype(np.int64)
        if assignment.allows(labels):
            return labels
        costs = extension.costs()
        costs *= self._space.kept.weights.frequencies.clip(_NO_SAY)
        return assignment.repair(costs, labels)

    def broken_by(self, of_points: Partition, row_labels: Labels) -> list[Constraint]:
        """The constraints that a partition fails. Sizes and pairs are those of the ``row_labels``."""
        kept = self._space.kept
        sizes = partitions.sizes(row_labels)
        broken: list[Constraint] = [] if self.row_limits.allow(sizes) else [self.row_limits]
        broken += self.row_rules.broken_by(row_labels[kept.rows])
        parts_copies = not kept.keeps_together(np.where(kept.owners < 0, -1, row_labels))
        for rule in self._on_points:
            if rule.violation(of_points) or (parts_copies and isinstance(rule, Safeguards)):
                broken.append(rule)
        return broken


def _rules_for_points(rules: Rules, limits: Limits, space: SearchSpace) -> Rules:
    """The rules of the kept rows, scaled down to a sample if there is one."""
    if space.is_whole:
        return rules
    among = rules.among(space.sample.points)
    if rules.loads is not None and among.loads is not None:
        among = replace(among, loads=replace(among.loads, loads=_loads_around(rules.loads.loads, space)))
    if rules.max_size is None:
        return among
    # A sample favours linked rows, so a cluster may hold more than its share of them.
    share = -(-rules.max_size * space.n_points // rules.n)
    return replace(among, max_size=max(share, limits.floor, int(among.links.weights.max())))


def _loads_around(loads: Floats, space: SearchSpace) -> Floats:
    """For each point of a sample, its own load and that of the other points that are nearest to it."""
    sample, others = space.sample.points, loads.copy()
    others[sample] = 0
    if not others.any():
        return loads[sample]
    unit = max(others[others > 0].min(), others.max() * 1e-30)
    drawn, threshold = sampling.draw(Weights(others / unit, np.ones(len(loads), np.int64), unit), _FOR_LOADS)
    nearest = Scan(space.kept.metric, sample).nearest(drawn)
    around = sums_by(nearest, np.maximum(others[drawn], threshold * unit), len(sample))
    return loads[sample] + around * (others.sum() / around.sum())


def _barriers(constraints: Sequence[Constraint], problem: ProblemView) -> Matrix | None:
    """Any violation counts at least a half, so that a small one is not outweighed."""
    total, n = None, problem.n_points
    for rule in constraints:
        if (violations := rule.violations_from(problem)) is not None:
            matrix = np.asarray(violations, dtype=np.float32)
            if matrix.shape != (n, n) or not (np.isfinite(matrix).all() and matrix.min() >= 0):
                raise ValueError(
                    f"violations_from of {rule.name} must give {n} by {n} finite numbers of at least 0"
                )
            total = matrix if total is None else total + matrix
    if total is None:
        return None
    return ((total > 0) + total / (total.max() or 1)).astype(np.float32) / np.float32(2)


def _check_room_for_costs(k: int, n_points: int) -> None:
    """Refuse now if the costs by which points are assigned under rules would not fit in memory."""
    purpose = f"assigning {n_points:,} points to {k:,} clusters under rules"
    memory.require(_COST_TABLES * 8 * k * n_points, purpose, "fewer clusters need less")


def _safeguards_for(space: SearchSpace, limits: Limits) -> Safeguards:
    """The islands are a point that makes up most of the data and, with k free, the small isolated groups."""
    dominant, counts, islands = dominant_points(space), space.weights.counts, []
    other_rows = counts.sum() - counts[dominant].sum()
    if len(dominant) and limits.most > 1 and other_rows >= (limits.fewest - 1) * limits.floor:
        islands.append(dominant)
    small = space.groups.islands
    if limits.fewest < limits.most and len(small) + 2 <= limits.most:
        islands += small
    return Safeguards.of(space.geometry, space.totals, space.groups.original, islands)
