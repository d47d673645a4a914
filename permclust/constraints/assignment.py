"""The cheapest assignment of points to k clusters that keeps the sizes and the pairs together."""

import numpy as np

from permclust._support.arrays import Floats, Ints
from permclust.constraints.colouring import Room, independent_set, recolour_forest, resolve_conflicts
from permclust.constraints.links import Links
from permclust.constraints.transport import transport
from permclust_operators.protocols import Labels

_FORESTS = 3  # Each leaves out other groups, so a few reach nearly every chain of recolourings.
_TABU_STEPS = 200  # And this many more for each linked group:
_TABU_STEPS_PER_GROUP = 4


class Assignment:
    """Assigns whole groups, given their costs: k by the number of groups. It keeps no state.

    Without pairs the answer is exact. With them, the linked groups are coloured first, and the points that
    are left fill the room that remains. Where no colouring is found, the answer breaks a rule.
    """

    def __init__(self, links: Links, floor: int, ceiling: int) -> None:
        self.links = links
        self._room = Room(floor, ceiling, len(links.weights) - links.n_linked)
        self._heavy_weights = np.unique(links.weights[links.weights > 1]).tolist()

    def allows(self, labels: Labels) -> bool:
        """Whether a label for each point, from 0 with no gap, keeps the sizes and the pairs."""
        links, sizes = self.links, np.bincount(labels)
        if sizes.min() < self._room.floor or sizes.max() > self._room.ceiling:
            return False
        if not links.n_linked:
            return True
        colours = labels[links.leaders]
        ends = colours[links.edges]
        return bool((colours[links.group_of] == labels).all() and (ends[:, 0] != ends[:, 1]).all())

    def finds_room(self, k: int) -> bool:
        """Whether any way is found to keep the rules with ``k`` clusters."""
        n_linked = self.links.n_linked
        if not k * self._room.floor <= len(self.links.group_of) <= k * self._room.ceiling:
            return False
        if not n_linked:
            return True
        colours = np.arange(n_linked) % k
        return self._colour(np.zeros((k, n_linked)), colours, np.zeros(k), np.random.default_rng(0))

    def group_costs(self, costs: Floats) -> Floats:
        """From a column for each point to one for each group."""
        links = self.links
        if not links.n_linked:
            return costs
        return np.array([np.bincount(links.group_of, row) for row in costs])

    def repair(self, costs: Floats, labels: Labels) -> Labels:
        """New labels, given each point's ``costs``. They depend on the arguments alone."""
        colours = labels[self.links.leaders]
        colours = self.solve(self.group_costs(costs), colours, np.zeros(len(costs)), np.random.default_rng(0))
        return colours[self.links.group_of]

    def solve(self, costs: Floats, colours: Ints, prices: Floats, rng: np.random.Generator) -> Ints:
        """A cluster for each group, starting from ``colours``. ``prices`` are as for `transport`."""
        k, room, n_linked = len(costs), self._room, self.links.n_linked
        if not k * room.floor <= len(self.links.group_of) <= k * room.ceiling:
            return colours
        if not n_linked:
            return transport(costs, np.full(k, room.floor), np.full(k, room.ceiling), prices)
        if room.floor > 1 or room.ceiling < len(self.links.group_of):
            self._estimate_prices(costs, prices)
        colours = colours.copy()
        is_coloured = self._colour(costs, colours[:n_linked], prices, rng)
        loads = np.bincount(colours[:n_linked], self.links.graph.weights, k).astype(np.int64)
        lower, upper = np.maximum(room.floor - loads, 0), np.maximum(room.ceiling - loads, 0)
        if room.spare and lower.sum() <= room.spare:
            spare_costs = np.ascontiguousarray(costs[:, n_linked:])
            colours[n_linked:] = transport(spare_costs, lower, upper, prices.copy())
        sizes = np.bincount(colours, self.links.weights, k)
        heaviest = max(self._heavy_weights, default=1)
        sizes_bind = sizes.min() - heaviest < room.floor or sizes.max() + heaviest > room.ceiling
        return self.exchange(costs, colours, rng) if is_coloured and sizes_bind else colours

    def exchange(self, costs: Floats, colours: Ints, rng: np.random.Generator) -> Ints:
        """Colours that cost no more than these, which must keep the rules: equal groups trade places."""
        colours = colours.copy()
        for weight in (*self._heavy_weights, 1):
            self._exchange_equals(costs, colours, weight, rng)
        return colours

    def _estimate_prices(self, costs: Floats, prices: Floats) -> None:
        """Set the prices of a relaxation, in which groups may be split and nothing must be apart."""
        k, links = len(costs), self.links
        by_point = (costs / links.weights).take(links.group_of, axis=1)
        transport(by_point, np.full(k, self._room.floor), np.full(k, self._room.ceiling), prices)

    def _colour(self, costs: Floats, colours: Ints, prices: Floats, rng: np.random.Generator) -> bool:
        """Colour the linked groups in place. Returns whether the rules can then all be kept."""
        graph, n = self.links.graph, self.links.n_linked
        priced = np.ascontiguousarray(costs[:, :n].T + np.outer(graph.weights, prices))
        penalty = _prohibitive(priced)
        for _ in range(_FORESTS):
            if recolour_forest(graph, priced, penalty, rng.permutation(n), colours):
                break
        draws = rng.random(_TABU_STEPS + _TABU_STEPS_PER_GROUP * n)
        return not resolve_conflicts(graph, priced, self._room, draws, colours)

    def _exchange_equals(self, costs: Floats, colours: Ints, weight: int, rng: np.random.Generator) -> None:
        """Reassign, in place, groups of one weight of which no two are neighbours. That is exact."""
        links, room, k = self.links, self._room, len(costs)
        chosen = np.zeros(len(colours), dtype=np.int64)
        chosen[links.n_linked :] = weight == 1
        independent_set(links.graph, rng.permutation(np.flatnonzero(links.graph.weights == weight)), chosen)
        movers = np.flatnonzero(chosen)
        if not len(movers):
            return
        own_costs = np.ascontiguousarray(costs[:, movers])
        group, neighbour = links.edges[chosen[links.edges[:, 0]] == 1].T
        own_costs[colours[neighbour], np.searchsorted(movers, group)] += _prohibitive(own_costs)
        loads = np.bincount(colours, links.weights * (1 - chosen), k).astype(np.int64)
        lower = np.maximum(-((loads - room.floor) // weight), 0)
        upper = (room.ceiling - loads) // weight
        colours[movers] = transport(own_costs, lower, upper, np.zeros(k))


def _prohibitive(costs: Floats) -> float:
    """More than any change of assignment can save."""
    return 2 * float(np.abs(costs).sum()) or 1.0
