"""Every rule of a problem, with the defaults filled in: for the rows, and for the points in the search."""

from dataclasses import replace

import numpy as np

from permclust._support import memory, partitions
from permclust.constraints.assignment import Assignment
from permclust.constraints.protocol import Constraint, Partition
from permclust.constraints.rules import Rules
from permclust.constraints.safeguards import Safeguards
from permclust.constraints.sizes import Ceiling, Limits
from permclust.objectives import Objective
from permclust.problem import proximity, sampling
from permclust.problem.requested import HANDFUL, RequestedLimits, default_floor
from permclust.problem.rows import RowMap
from permclust.problem.space import SearchSpace
from permclust_operators.protocols import Labels

_COST_TABLES = 5  # The most arrays of k by n costs that a constrained climb holds at once.


class FeasibleSet:
    """The one feasible set that binds every search.

    Attributes
    ----------
    row_limits, row_rules
        The limits on k and the least size, and the pairs and greatest size, for the rows that are kept.
    limits, rules
        The same for the points in the search, which differ if those are a sample.
    constraints
        All that a partition of the points must meet, ``limits`` first.
    assignment
        Gives points to clusters within the sizes and pairs; None if the user asked for none that could bind.
    has_safeguards
        Whether the default rules against useless clusters are among the constraints.
    is_raw
        Whether the objective's usual floor has been lifted, so that two points can be a cluster.
    floor_is_tight
        Whether the user's floor is above half the mean size, and so likely to bind.
    """

    def __init__(
        self,
        space: SearchSpace,
        objective: Objective,
        requested: RequestedLimits,
        given_rules: Rules,
        own_constraints: tuple[Constraint, ...],
        safeguards: bool,
    ) -> None:
        self._space = space
        self._row_map = row_map = space.row_map
        self.row_rules = given_rules.among(row_map.kept.rows, given_rules.max_size)
        self.row_limits = _limits_for_rows(space, objective, requested, self.row_rules, bool(own_constraints))
        self.limits = _limits_for_points(self.row_limits, row_map)
        self.rules = _rules_for_points(self.row_rules, self.limits, row_map)

        self.is_raw = objective.guards != "none" and requested.min_cluster_size in (1, 2)
        has_own_floor = (requested.min_cluster_size or 1) > 1 and not self.is_raw
        least_rows = self.row_limits.fewest * self.row_limits.floor
        self.floor_is_tight = has_own_floor and 2 * least_rows > self.row_rules.n
        self.assignment = None
        if self.rules.constraints or has_own_floor:
            self.assignment = self.rules.assignment(self.limits)
        if self.rules.constraints or self.floor_is_tight:
            _check_room_for_costs(self.limits, space.n_points)

        self.constraints: tuple[Constraint, ...] = (self.limits, *self.rules.constraints, *own_constraints)
        has_own_rules = requested.min_cluster_size or len(self.constraints) > 1
        self.has_safeguards = objective.guards == "all" and safeguards and not has_own_rules
        if self.has_safeguards:
            self.constraints += (_safeguards_for(space, self.limits),)

    def fit_to_limits(self, labels: Labels) -> Labels:
        """Labels near these, which must run from 0 with no gap, that are within `limits`."""
        if self.floor_is_tight:
            sizes = np.bincount(labels)
            if len(sizes) == self.limits.fewest and sizes.min() < self.limits.floor:  # Nothing may merge.
                return self.fit_to_rules(labels)
        return self.limits.fit(labels, self._space.distance_to)

    def fit_to_rules(self, labels: Labels) -> Labels:
        """Like `fit_to_limits`, but they also keep the largest size and the pairs, if a way is found."""
        limits, distance_to = self.limits, self._space.distance_to
        if self.assignment is None:
            return limits.fit(labels, distance_to)
        labels = replace(limits, floor=1).fit(labels, distance_to)
        if self.assignment.allows(labels):
            return labels
        distances = [distance_to(np.flatnonzero(labels == c)) for c in range(labels.max() + 1)]
        repaired = self.assignment.repair(np.square(distances, dtype=np.float64), labels)
        return limits.fit(partitions.numbered(repaired)[0], distance_to)

    def row_labels(self, labels: Labels) -> Labels:
        """From a label for each point to one for each row, with the sizes and pairs kept for all rows."""
        if not self._row_map.sampled or self.assignment is None:
            return self._row_map.row_labels(labels, self.row_limits.floor)
        return self._row_map.ruled_row_labels(labels, self.row_rules.assignment(self.row_limits))

    def broken_by(self, partition: Partition, kept_labels: Labels) -> list[Constraint]:
        """The constraints that a partition fails. With a sample, sizes are those of the ``kept_labels``."""
        if not self._row_map.sampled:
            return [constraint for constraint in self.constraints if constraint.violation(partition)]
        on_sizes: list[Constraint] = [self.row_limits]
        if self.row_rules.max_size is not None:
            on_sizes.append(Ceiling(self.row_rules.max_size))
        others = [rule for rule in self.constraints if not isinstance(rule, Limits | Ceiling)]
        of_rows = replace(partition, labels=kept_labels)
        broken = [rule for rule in on_sizes if rule.violation(of_rows)]
        return broken + [rule for rule in others if rule.violation(partition)]


def _limits_for_rows(
    space: SearchSpace,
    objective: Objective,
    requested: RequestedLimits,
    rules: Rules,
    has_own_constraints: bool,
) -> Limits:
    """The limits as they apply to all the rows that are kept, for which ``rules`` are given."""
    n = len(space.row_map.kept.rows)
    guarded = objective.guards != "none"
    cap_is_default = requested.cap_is_default
    looks_for_groups = guarded and cap_is_default and requested.min_cluster_size != 1
    plain_groups = space.groups.count if looks_for_groups else 0
    most = requested.most(n, plain_groups, sampling.clusters_shown_by(space.n_points))
    enough = rules.links.clusters_that_suffice(rules.ceiling) if rules.constraints else 0
    if cap_is_default:
        most = min(n, max(most, 2 * enough))
    has_default_floor = guarded and not requested.min_cluster_size and not has_own_constraints
    floor = default_floor(n, most) if has_default_floor else 1
    distinct, fewest_copies = proximity.count_distinct(space.geometry, space.n_points, floor * most + 1)
    if distinct < min(floor * most, space.n_points):  # No default may force equal points apart.
        fewest = requested.n_clusters or requested.min_clusters or 2
        floor = min(floor, max(fewest_copies, distinct // most, min(2, distinct // fewest)))
    if not rules.constraints:
        return requested.resolve(n, most, distinct, floor, len(space.row_map.outliers))

    k = requested.n_clusters or min(most, max(enough, requested.min_clusters or 2))
    if floor > 1 and not Assignment(rules.links, floor, rules.ceiling).finds_room(k):
        floor = 1
    if enough > 1:  # The rules may part equal rows.
        distinct = max(distinct, k)
    limits = requested.resolve(n, most, distinct, floor, len(space.row_map.outliers))
    most = min(limits.most, int(np.minimum(rules.links.weights, limits.floor).sum()) // limits.floor)
    return Limits(min(most, max(limits.fewest, rules.fewest_clusters)), most, limits.floor)


def _limits_for_points(limits: Limits, row_map: RowMap) -> Limits:
    """The limits scaled down to a sample, if there is one."""
    if not row_map.sampled:
        return limits
    n_points = len(row_map.rows)
    floor = max(limits.floor * n_points // len(row_map.kept.rows), min(limits.floor, HANDFUL))
    return Limits(limits.fewest, min(limits.most, n_points // floor), floor)


def _rules_for_points(rules: Rules, limits: Limits, row_map: RowMap) -> Rules:
    """The rules of the kept rows, scaled down to a sample if there is one."""
    if not row_map.sampled or rules.max_size is None:
        return rules.among(row_map.sample, rules.max_size)
    # The linked rows are all in the sample, so a cluster may hold more than its share of them.
    share = -(-rules.max_size * len(row_map.sample) // rules.n)
    return rules.among(row_map.sample, max(share, limits.floor, int(rules.links.weights.max())))


def _check_room_for_costs(limits: Limits, n_points: int) -> None:
    """Refuse now if the costs by which points are assigned under rules would not fit in memory."""
    purpose = f"assigning {n_points:,} points to {limits.most:,} clusters under rules"
    memory.require(_COST_TABLES * 8 * limits.most * n_points, purpose, "fewer clusters need less")


def _safeguards_for(space: SearchSpace, limits: Limits) -> Safeguards:
    """The islands are a point that makes up most of the data and, with k free, the small isolated groups."""
    original = space.groups.original
    commonest = np.flatnonzero(original == np.bincount(original).argmax())
    others = space.n_points - len(commonest)
    islands = []
    if limits.most > 1 and len(commonest) > others >= (limits.fewest - 1) * limits.floor:
        islands.append(commonest)
    small = space.groups.islands
    if limits.fewest < limits.most and len(small) + 2 <= limits.most:
        islands += small
    return Safeguards.of(space.distances, space.totals, original, islands)
