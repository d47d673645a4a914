"""The climb for rules on sizes and pairs, under which a point can seldom move alone.

The table's assignment costs stand in for the objective, whichever it is, and propose the steps. The true rank
decides whether a step is taken. For the sum of squares, the reassignments are the constrained k-means of
Bradley, Bennett and Demiriz (2000).
"""

from typing import TYPE_CHECKING

import numpy as np

from permclust._support import partitions
from permclust._support.arrays import Floats, Ints
from permclust.constraints.assignment import Assignment
from permclust.objectives.ranks import WORST, Rank, beats
from permclust.polish.workspace import Workspace
from permclust.search.solution import Solution

if TYPE_CHECKING:
    from permclust.polish.local_search import LocalSearch

_MOST_TRIES = 64  # Each costs an evaluation, and moves that look worse than so many others seldom gain.
_SLOW_GAINS = 4  # Reassignments gain less at a time than a climber's sweeps, so they get more of the hope.
_MOMENTUM = 1.5  # How many steps like the last to look ahead. From 1 to 2 serve alike.
_TIE = 1e-9  # As a share of the mean cost: what a move costs at least, so that ties move nothing.


class ConstrainedClimb:
    """Reassigns all the points while that gains, and then forces single groups across a border.

    The assignment completes a forced move in the cheapest way that keeps the rules: with an exchange, a
    cycle through several clusters, or a chain of groups that give way to each other. A step costs one
    evaluation. The caller pays for the first, and one is left for writing the end back.
    """

    def __init__(self, assignment: Assignment, settings: "LocalSearch", workspace: Workspace) -> None:
        self._assignment, self._links, self._rng = assignment, assignment.links, workspace.rng
        self._problem, self._scorer, self._workspace = workspace.problem, workspace.scorer, workspace
        self._hope = _SLOW_GAINS * settings.hope

    def __call__(self, start: Solution, tries: int, incumbent: Rank) -> Solution:
        """The local optimum, ranked. A climb that gains too slowly to reach ``incumbent`` ends early."""
        assert start.labels is not None
        self._labels = start.labels  # Clusters keep their numbers, and so their prices, during a climb.
        self._rank = self._scorer.rank(start.labels) if start.rank == WORST else start.rank
        self._prices = np.zeros(start.n_clusters)
        earlier_costs = None
        while self._can_step():
            before = self._rank
            costs = self._group_costs()
            if self._look_ahead(costs, earlier_costs) or self._reassign(costs):
                earlier_costs = costs
            elif self._force_moves(costs, min(tries, _MOST_TRIES)):
                earlier_costs = None
            else:
                break
            hoped_for = self._rank[1] + self._hope * (self._rank[1] - before[1])
            if before[0] == incumbent[0] == 0 and hoped_for < incumbent[1]:
                break
        return Solution.of_partition(partitions.numbered(self._labels), rank=self._rank)

    def _group_costs(self) -> Floats:
        problem, labels, geometry = self._problem, self._labels, self._problem.geometry
        costs = problem.objective.assignment_costs(labels, problem)
        costs = self._scorer.table.assignment_costs(labels) if costs is None else costs
        if (barriers := problem.feasible_set.barriers) is not None:
            sites = [np.where(labels == cluster, row, np.inf).argmin() for cluster, row in enumerate(costs)]
            costs = costs + costs.sum() * barriers[sites]
        if not geometry.is_even:
            costs *= geometry.weights
        return self._assignment.group_costs(costs)

    def _look_ahead(self, costs: Floats, earlier_costs: Floats | None) -> bool:
        """Reassign as if the clusters had drifted on, which halves the steps of a long, slow descent."""
        if earlier_costs is None or self._assignment.is_annealed:
            return False
        ahead = costs - earlier_costs
        ahead *= _MOMENTUM
        ahead += costs
        colours = self._labels[self._links.leaders]
        return self._accept(self._assignment.solve(ahead, colours, self._prices, self._rng))

    def _reassign(self, costs: Floats) -> bool:
        colours = self._labels[self._links.leaders]
        if self._accept(self._assignment.solve(costs, colours, self._prices, self._rng)):
            return True
        # Where sizes bind, a colouring can misjudge the room that it takes from the other points.
        may_have_misjudged = self._links.n_linked and self._prices.any() and self._rank[0] == 0
        return bool(may_have_misjudged) and self._accept(self._assignment.exchange(costs, colours, self._rng))

    def _force_moves(self, costs: Floats, tries: int) -> bool:
        """Try the most promising moves, until one gains."""
        if len(costs) < 2 or self._assignment.is_annealed or not self._assignment.allows(self._labels):
            return False
        colours = self._labels[self._links.leaders]
        groups = np.arange(len(colours))
        regrets = costs + np.outer(self._prices, self._links.weights)
        regrets -= regrets[colours, groups]
        regrets[colours, groups] = np.inf
        targets = regrets.argmin(axis=0)
        most_promising = self._promise(costs, colours, targets, regrets[targets, groups]).argsort()[:tries]

        np.maximum(regrets, _TIE * costs.mean() or 1.0, out=regrets)
        regrets[colours, groups] = 0.0
        reward = 2 * regrets.sum()
        for group in most_promising.tolist():
            if not self._can_step():
                break
            regret = regrets[targets[group], group]
            regrets[targets[group], group] = -reward
            if self._accept(self._assignment.solve(regrets, colours, np.zeros(len(costs)), self._rng)):
                return True
            regrets[targets[group], group] = regret
        return False

    def _promise(self, costs: Floats, colours: Ints, targets: Ints, regrets: Floats) -> Floats:
        """Lowest for the moves whose cost is most in doubt: a move shifts a cluster by its share of it."""
        links, groups = self._links, np.arange(len(colours))
        group, neighbour = links.edges.T
        in_the_way = colours[neighbour] == targets[group]
        regrets = regrets + np.bincount(group[in_the_way], regrets[neighbour[in_the_way]], len(groups))
        sizes = np.bincount(self._labels)
        doubt = costs[colours, groups] / sizes[colours] + costs[targets, groups] / sizes[targets]
        return regrets / np.maximum(doubt * links.weights, np.finfo(float).tiny ** 0.5)

    def _accept(self, colours: Ints) -> bool:
        """Score a cluster for each group, and move there if that is better."""
        labels = colours[self._links.group_of]
        if (labels == self._labels).all() or not self._can_step():
            return False
        if np.bincount(labels, minlength=len(self._prices)).min() < self._problem.limits.floor:
            return False
        self._workspace.budget.spend(computed=1)
        rank = self._scorer.rank(labels)
        if not beats(rank, self._rank):
            return False
        self._labels, self._rank = labels, rank
        return True

    def _can_step(self) -> bool:
        budget = self._workspace.budget
        has_arrived = self._rank[0] == 0 and budget.reaches_target(self._rank[1])
        return budget.can_step and not has_arrived
