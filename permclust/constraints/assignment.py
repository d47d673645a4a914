"""The cheapest assignment of points to k clusters that keeps the sizes, loads, pairs and centres."""

import math
from collections.abc import Sequence

import numpy as np

from permclust._support.arrays import NO_ROWS, Floats, Ints, frozen
from permclust.constraints.annealing import FINAL_PASSES, NEVER, Costs, Loads, Region, anneal
from permclust.constraints.capacity import Capacity, Centres
from permclust.constraints.colouring import Room, independent_set, recolour_forest, resolve_conflicts
from permclust.constraints.links import Links
from permclust.constraints.transport import transport
from permclust_operators.protocols import Labels

_FORESTS = 3  # Each leaves out other groups, so a few reach nearly every chain of recolourings.
_STEP_PASSES = 40  # Of annealing, as one step of a climb.
_REPAIR_PASSES = (20, 100, 500)  # A repair tries these in turn, until one is enough.
_MANY_POINTS = 8000  # Annealing would take too long to find their prices.
_SHARES_A_CLUSTER = 1000
_TABU_STEPS = 200  # And this many more for each linked group:
_TABU_STEPS_PER_GROUP = 4


class Assignment:
    """Assigns whole groups, given their costs: k by the number of groups. It keeps no state.

    Without pairs the answer is exact. With them, the linked groups are coloured first, and the points that
    are left fill the room that remains. With ``capacities`` or ``centres`` it is annealed. Where no way is
    found, the answer breaks a rule.
    """

    def __init__(
        self,
        links: Links,
        floor: int,
        ceiling: int,
        capacities: Sequence[Capacity] = (),
        centres: Ints = NO_ROWS,
    ) -> None:
        self.links, self.centres = links, Centres(centres)
        self.is_annealed = bool(capacities) or bool(len(centres))
        n = len(links.group_of)
        sizes = [Capacity(np.ones(n), ceiling, floor)] if floor > 1 or ceiling < n else []
        self._capacities = [*capacities, *sizes]
        self._room = Room(floor, ceiling, len(links.weights) - links.n_linked)
        self._heavy_weights = np.unique(links.weights[links.weights > 1]).tolist()

    def allows(self, labels: Labels) -> bool:
        """Whether a label for each point, from 0 with no gap, keeps the rules."""
        links, sizes = self.links, np.bincount(labels)
        if sizes.min() < self._room.floor or sizes.max() > self._room.ceiling:
            return False
        if self.is_annealed and (
            self.centres.excess(labels) or any(one.excess(labels) for one in self._capacities)
        ):
            return False
        if not links.n_linked:
            return True
        colours = labels[links.leaders]
        return bool((colours[links.group_of] == labels).all()) and self._keeps_apart(colours)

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
        """New labels, given each point's ``costs``.

        They depend on the arguments alone, and it may overwrite those.
        """
        colours = labels[self.links.leaders]
        costs, rng = self.group_costs(costs), np.random.default_rng(0)
        if not self.is_annealed:
            return self.solve(costs, colours, np.zeros(len(costs)), rng)[self.links.group_of]
        if len(labels) > _MANY_POINTS and self._capacities and not self.links.n_linked:
            costs, colours = self._priced(costs, labels)
        for n_passes in _REPAIR_PASSES:
            colours = self._annealed(costs, colours, n_passes, rng)
            if self.allows(colours[self.links.group_of]):
                break
        return colours[self.links.group_of]

    def _priced(self, costs: Floats, labels: Labels) -> tuple[Floats, Labels]:
        """The costs with prices for the first kind of load, and the labels that are then cheapest.

        The prices are those of a transportation problem, in which the load is cut into equal shares.
        """
        k, capacity = len(costs), self._capacities[0]
        order, n_shares = labels.argsort(kind="stable"), min(_SHARES_A_CLUSTER * k, len(labels))
        totals = capacity.loads[order].cumsum()
        if not totals[-1]:
            return costs, labels
        share = totals[-1] / n_shares
        owners = order[totals.searchsorted((np.arange(n_shares) + 1 / 2) * share)]
        least, most = (bound / share for bound in capacity.bounds(labels, k))
        lower, upper = np.floor(least).astype(np.int64), np.ceil(most.clip(max=n_shares)).astype(np.int64)
        prices = np.zeros(k)
        if lower.sum() <= n_shares <= upper.sum():
            transport(costs.take(owners, axis=1) / capacity.loads[owners], lower, upper, prices)
        for row, price in zip(costs, prices - prices.min(), strict=True):
            row += price * capacity.loads
        return costs, _with(costs.argmin(axis=0), self.centres.points, labels[self.centres.points])

    def loads_for(self, labels: Labels, k: int) -> Loads:
        """The groups' loads, and the bounds of ``k`` clusters in which the centres have these ``labels``."""
        demands = np.empty((len(self.links.weights), len(self._capacities)))
        lower, upper, totals, under_prices, over_prices = np.zeros((5, k, len(self._capacities)))
        for kind, capacity in enumerate(self._capacities):
            unit = capacity.loads.mean() or 1.0
            demands[:, kind] = np.bincount(self.links.group_of, capacity.loads) / unit
            lower[:, kind], upper[:, kind] = np.clip(np.divide(capacity.bounds(labels, k), unit), 0, NEVER)
        return Loads(demands, lower, upper, totals, under_prices, over_prices)

    def _annealed(self, costs: Floats, colours: Ints, n_passes: int, rng: np.random.Generator) -> Ints:
        (k, n), centres = costs.shape, self.links.group_of[self.centres.points]
        homes = self._homes(costs, colours, centres)
        if self.links.n_linked and not self._keeps_apart(colours := _with(colours, centres, homes)):
            pinned = costs.copy()
            pinned[:, centres] += _prohibitive(costs) * (np.arange(k)[:, None] != homes)
            self._colour(pinned, colours[: self.links.n_linked], np.zeros(k), rng)
        colours = _with(colours, centres, homes)
        table = frozen(
            np.divide(costs, costs.max() or 1.0, out=np.empty((k, n), np.float32), casting="same_kind")
        )
        is_pinned = _with(np.zeros(n, np.int64), centres, 1)
        fixed = Costs(
            table,
            np.empty((0, 0)),
            np.ones(n),
            np.arange(k),
            np.empty((k, 0)),
            np.empty(0),
            np.zeros(k, np.int64),
            is_pinned,
            self.links.graph,
        )
        loads = self.loads_for(colours[self.links.group_of], k)
        anneal(
            fixed,
            loads,
            colours,
            Region.whole(n, k, rng),
            math.sqrt(k / n) * (n <= _MANY_POINTS),
            n_passes,
            FINAL_PASSES,
        )
        return colours

    @staticmethod
    def _homes(costs: Floats, colours: Ints, centres: Ints) -> Ints:
        """A different cluster for each centre: its own, or else those that cost least in all."""
        if len(np.unique(colours[centres])) == len(centres) or len(centres) > len(costs):
            return colours[centres]
        from scipy.optimize import linear_sum_assignment

        return linear_sum_assignment(costs[:, centres].T)[1]

    def _keeps_apart(self, colours: Ints) -> bool:
        ends = colours[self.links.edges]
        return bool((ends[:, 0] != ends[:, 1]).all())

    def solve(self, costs: Floats, colours: Ints, prices: Floats, rng: np.random.Generator) -> Ints:
        """A cluster for each group, starting from ``colours``. ``prices`` are as for `transport`."""
        if self.is_annealed:
            return self._annealed(costs, colours, _STEP_PASSES, rng)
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


def _with(array: Ints, places: Ints, values: Ints | int) -> Ints:
    changed = array.copy()
    changed[places] = values
    return changed
