"""A climb under capacities: anneal the whole if need be, then region after region, ever less leniently."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from permclust._support.arrays import Ints, frozen
from permclust.clusters.means import moments
from permclust.constraints.annealing import (
    FINAL_PASSES,
    Costs,
    Region,
    anneal,
    count,
    total_cost,
    total_excess,
)
from permclust.objectives.capacitated.regions import Saved, improve
from permclust.objectives.climber import Effort, Sweep
from permclust.view import ProblemView
from permclust_operators.protocols import Labels

_WHOLE_PASSES = 150
_CLUSTERS_A_PASS = 10  # An exact reassignment takes about as long as a pass for each so many clusters.
#: Each climb visits each point more often than the last, so a run is good early, and better the longer it
#: goes.
_FIRST_PASSES, _GROWTH, _MOST_PASSES = 40, 1.35, 30_000
_FIRST_PASSES_A_CLUSTER = 0.4  # Many clusters take longer to find their places.
_FOR_A_NEW_BEST = 12  # It is climbed again for so many times as long.
_SHARE_OF_BUDGET = 1 / 24  # The most that one climb takes of what is left.
#: The loss that a region may make, in a point's mean cost, at first and at last; as temperatures.
_LENIENT, _STRICT = 0.4, 0.015
_VISITS_PER_CALL = 200_000  # Some milliseconds, for which Ctrl-C and the clock must wait.
#: A visit counts as a trial move, and as more in large clusters and among many points, which bounds a default
#: run.
_MEMBERS_A_TRIAL, _MOST_TRIALS, _POINTS_A_TRIAL = 25, 5, 1300
_FAR_BEHIND = 1.05  # A start that costs so much more than the record is annealed whole.
_FEWEST_CALLS = 12
_MANY_CLUSTERS = 200  # With sizes alone, fewer means are better served by exact reassignment.


class CapacitatedClimber:
    """Holds the best labels that it has met.

    ``medoids_of`` finds a partition's medoids; without it, means count.
    """

    keeps_rules = mends_rules = True

    def __init__(
        self, problem: ProblemView, medoids_of: Callable[[Labels, ProblemView], Ints] | None
    ) -> None:
        self._problem, self._medoids_of = problem, medoids_of
        self._assignment = problem.feasible_set.assignment
        n, k = problem.n_points, problem.limits.most
        self._trials_a_visit = 1 + min(n / k / _MEMBERS_A_TRIAL, _MOST_TRIALS) + n / _POINTS_A_TRIAL
        self._n_climbs = 0
        self._record = math.inf  # The least cost of any climb.
        self._passes = max(_FIRST_PASSES, _FIRST_PASSES_A_CLUSTER * k)

    @staticmethod
    def suits(problem: ProblemView) -> bool:
        """Whether there are rules for it to keep, and none of them is a pair."""
        feasible = problem.feasible_set
        if feasible.assignment is None or feasible.rules.links.n_linked:
            return False
        if feasible.barriers is not None:
            return problem.objective.needs_matrix
        sizes_bind = feasible.rules.max_size is not None or feasible.floor_is_tight
        has_many_clusters = problem.limits.most >= _MANY_CLUSTERS
        return feasible.assignment.is_annealed or (
            sizes_bind and (problem.objective.needs_matrix or has_many_clusters)
        )

    def start(self, labels: Labels) -> float:
        if self._assignment.centres.excess(labels):
            labels = self._problem.feasible_set.fit_to_rules(labels)
        self._take_on(labels)
        self._best = math.inf, math.inf
        self._schedule: Iterator[int] | None = None
        self._hold_if_best()
        return self._score

    def sweep(self, effort: Effort, rng: np.random.Generator) -> Sweep:
        """Some milliseconds of the climb."""
        self._schedule = self._schedule or self._climb(effort, rng)
        n_visits = next(self._schedule, 0)
        self._hold_if_best()
        return Sweep(self._score, int(n_visits * self._trials_a_visit), complete=n_visits == 0)

    def _climb(self, effort: Effort, rng: np.random.Generator) -> Iterator[int]:
        """It yields the visits to points that each step makes."""
        n, k = len(self._labels), len(self._costs.sites)
        region = Region.whole(n, k, rng)
        is_first = self._n_climbs == 0
        self._n_climbs += 1
        is_far_behind = not effort.thorough and self._best[1] > _FAR_BEHIND * self._record
        yield self._anneal_whole(_WHOLE_PASSES if is_first or is_far_behind else 0, rng)
        if self._best[0]:
            yield self._anneal_whole(_WHOLE_PASSES, rng)
        self._take_on(self.labels)

        affordable = _SHARE_OF_BUDGET * effort.allowance / self._trials_a_visit
        n_visits = min(n * self._passes, affordable) * (_FOR_A_NEW_BEST if effort.thorough else 1)
        self._passes = min(self._passes * _GROWTH, _MOST_PASSES)
        n_calls = max(_FEWEST_CALLS, int(n_visits // _VISITS_PER_CALL))
        saved = Saved(self._labels.copy(), self._costs.sites.copy(), self._costs.means.copy(), np.empty(k))
        for leniency in np.geomspace(
            _STRICT * (_LENIENT / _STRICT) ** rng.uniform(1 / 2, 1), _STRICT, n_calls
        ):
            yield improve(
                self._costs, self._loads, self._labels, region, saved, leniency, 1 + int(n_visits / n_calls)
            )

    def _anneal_whole(self, n_passes: int, rng: np.random.Generator) -> int:
        """Sizes alone are then met exactly, which is far cheaper than what ever higher prices would force."""
        problem, assignment, labels = self._problem, self._assignment, self._labels
        n, k = len(labels), len(self._costs.sites)
        is_exact = not assignment.is_annealed and problem.feasible_set.barriers is None
        n_final = 1 if is_exact else FINAL_PASSES
        n_passes = anneal(
            self._costs, self._loads, labels, Region.whole(n, k, rng), math.sqrt(k / n), n_passes, n_final
        )
        if is_exact and not assignment.allows(labels):
            costs = problem.objective.assignment_costs(labels, problem) * problem.geometry.weights
            self._take_on(assignment.repair(costs, labels))
            n_passes += k // _CLUSTERS_A_PASS
        return n * n_passes

    def _take_on(self, labels: Labels) -> None:
        problem, fixed = self._problem, self._assignment.centres.points
        n, k, weights = len(labels), int(labels.max()) + 1, problem.geometry.weights
        is_free, is_pinned = np.ones(k, np.int64), np.zeros(n, np.int64)
        is_free[labels[fixed]], is_pinned[fixed] = 0, 1
        if self._medoids_of is None:
            matrix, points, sites = (
                frozen(np.empty((0, 0), np.float32)),
                problem.space.coordinates.points,
                np.arange(k),
            )
            means = moments(points, weights, labels)[0]
            means[labels[fixed]] = points[fixed]
        else:
            matrix, points, means = problem.feasible_set.site_costs, np.empty((0, 0)), np.empty((k, 0))
            sites = self._medoids_of(labels, problem)
            is_pinned[sites] = 1
        self._costs = Costs(
            matrix,
            points,
            weights,
            sites,
            means,
            np.zeros(k),
            is_free,
            is_pinned,
            self._assignment.links.graph,
        )
        self._labels, self._loads = labels.copy(), self._assignment.loads_for(labels, k)
        self._whole = Region.whole(n, k, np.random.default_rng(0))

    def _hold_if_best(self) -> None:
        count(self._loads, self._labels, self._whole)
        found = total_excess(self._loads, self._whole), total_cost(self._costs, self._labels, self._whole)
        if found < self._best:
            self._best, self.labels = found, self._labels.copy()
            self._record = min(self._record, math.inf if found[0] else found[1])
            self._score = -self._problem.objective.value(self.labels, self._problem)
