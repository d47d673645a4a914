"""Assigns points to clusters of bounded load, by annealing (Kirkpatrick, Gelatt and Vecchi, 1983).

A load beyond a bound is allowed at a price, so the search can pass through infeasible assignments. Each bound
has a price of its own, which rises while it is broken and falls while it is not, and so hovers near its
Lagrangian multiplier. At the end prices only rise, until every bound holds. Centres that are free move along
with the points.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from permclust._support.arrays import Floats, Ints, Matrix
from permclust.constraints.links import Graph
from permclust_operators.geometry import squared_distance
from permclust_operators.jit import inlined_kernel, lean_inner_kernel, lean_kernel
from permclust_operators.protocols import Labels

#: The nearest clusters, which are all that a point tries until it is cold and tries one at random too.
NEAR = 4
_PASSES_PER_LIST = 16  # How long those lists serve before they are made again.
_PARTNERS, _COLD_PARTNERS = 4, 24  # That a point tries to swap with.
_COOLING = 0.03  # The last temperature, over the first.
_FIRST_RISE, _LAST_RISE, _FINAL_RISE = 1.25, 1.05, 1.4  # Of a price in one pass.
_FIRST_PRICE, _LEAST_PRICE = 0.3, 0.03  # In a point's mean cost for each mean load.
_FINAL_CREEP = 1.15  # Of the other prices at the end, or an excess could be passed round for ever.
#: Enough for the end, since prices have then risen by a factor of 10**8.
FINAL_PASSES = 60
_ROUNDING = 1e-9
NEVER = 1e300


class Costs(NamedTuple):
    """What a point costs in a cluster, for each unit of its weight.

    That is its entry in the row of the ``matrix`` that is the cluster's site or, if there are ``points``, its
    squared distance to the cluster's row of ``means``. A point that is a site stays in its cluster.
    """

    matrix: Matrix
    points: Floats
    weights: Floats
    sites: Ints
    means: Floats
    masses: Floats
    is_free: Ints  # 1 for each cluster whose centre may move.
    is_pinned: Ints  # 1 for each point that may not.
    apart: Graph  # The points that may not share a cluster.


class Loads(NamedTuple):
    """Arrays with a column for each kind of load: ``demands`` by point, whose mean is 1, and the others by
    cluster.
    """

    demands: Floats
    lower: Floats
    upper: Floats
    totals: Floats
    under_prices: Floats
    over_prices: Floats


class Region(NamedTuple):
    """The first ``counts[0]`` of the ``clusters``, with their ``counts[1]`` ``points``; and working space."""

    clusters: Ints
    points: Ints
    counts: Ints
    sizes: Ints
    near: Ints
    near_costs: Floats
    members: Ints  # Cluster c was ``members[starts[c] : ends[c]]`` when the pass began.
    starts: Ints
    ends: Ints
    random: NDArray[np.uint64]

    @classmethod
    def whole(cls, n: int, k: int, rng: np.random.Generator) -> "Region":
        """All of ``n`` points and ``k`` clusters."""
        sizes, starts, ends = np.zeros((3, k), np.int64)
        near, seed = np.zeros((n, NEAR), np.int64), rng.integers(2**63, size=1).astype(np.uint64)
        counts = np.array([k, n])
        return cls(
            np.arange(k), np.arange(n), counts, sizes, near, np.zeros(NEAR), np.arange(n), starts, ends, seed
        )


@lean_kernel
def anneal(
    costs: Costs, loads: Loads, labels: Labels, region: Region, heat: float, n_passes: int, n_final: int
) -> int:
    """Reassign the region's points, and return the passes made.

    It cools for ``n_passes``, from ``heat`` times the points' mean cost, and settles in up to ``n_final``
    more.
    """
    count(loads, labels, region)
    if len(costs.points):
        _move_centres(costs, region, 0.0)
    mean_cost = total_cost(costs, labels, region) / region.counts[1] + 1e-300
    _adjust_prices(loads, region, 0.0, 0.0, _FIRST_PRICE * mean_cost)
    for step in range(n_passes + n_final):
        is_final, progress = step >= n_passes, step / max(n_passes, 1)
        temperature = 0.0 if is_final else heat * mean_cost * _COOLING**progress
        if step % _PASSES_PER_LIST == 0 or step == n_passes:
            _list_near(costs, loads, region)
        n_changes = _make_pass(costs, loads, labels, region, temperature, _ROUNDING * mean_cost)
        _list_members(labels, region)
        n_changes += _move_centres(costs, region, temperature)
        rise = _FINAL_RISE if is_final else _FIRST_RISE * (_LAST_RISE / _FIRST_RISE) ** progress
        n_broken = _adjust_prices(
            loads, region, rise, _FINAL_CREEP if is_final else 1 / math.sqrt(rise), _LEAST_PRICE * mean_cost
        )
        if is_final and n_changes + n_broken == 0:
            return step + 1
    return n_passes + n_final


@inlined_kernel
def cost_of(costs: Costs, point: int, cluster: int) -> float:
    """The weighted cost of a point in a cluster."""
    if len(costs.points):
        return costs.weights[point] * squared_distance(costs.points[point], costs.means[cluster])
    return costs.weights[point] * costs.matrix[np.uint64(costs.sites[cluster]), np.uint64(point)]


@lean_kernel
def total_cost(costs: Costs, labels: Labels, region: Region) -> float:
    """That of the region's points."""
    total = 0.0
    for point in region.points[: region.counts[1]]:
        total += cost_of(costs, point, labels[point])
    return total


@lean_kernel
def total_excess(loads: Loads, region: Region) -> float:
    """By how much the region's totals are beyond their bounds."""
    total = 0.0
    for c in region.clusters[: region.counts[0]]:
        for kind in range(loads.totals.shape[1]):
            load = loads.totals[c, kind]
            total += max(0.0, load - loads.upper[c, kind]) + max(0.0, loads.lower[c, kind] - load)
    return total


@lean_kernel
def count(loads: Loads, labels: Labels, region: Region) -> None:
    """Work out the sizes, totals and members of the region's clusters."""
    for c in region.clusters[: region.counts[0]]:
        region.sizes[c] = 0
        for kind in range(loads.totals.shape[1]):
            loads.totals[c, kind] = 0.0
    for point in region.points[: region.counts[1]]:
        _add(loads, region, point, labels[point], 1)
    _list_members(labels, region)


@inlined_kernel
def draw(region: Region) -> float:
    """A number from 0 to 1, by Knuth's linear congruential generator."""
    region.random[0] = region.random[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return (np.int64(region.random[0] >> np.uint64(11)) + 0.5) / 2**53


@lean_inner_kernel
def _make_pass(
    costs: Costs, loads: Loads, labels: Labels, region: Region, temperature: float, least: float
) -> int:
    """Offer each point its best move, or else some swaps, by Metropolis' rule.

    Returns the number of changes.
    """
    n_changes = 0
    for point in region.points[: region.counts[1]]:
        if costs.is_pinned[point]:
            continue
        own = labels[point]
        here, leaving = cost_of(costs, point, own), _price_of(loads, own, point, -1)
        shifting = _shift_of(costs, own, point, -1) if region.sizes[own] > 1 else 0.0
        tolerated = -temperature * math.log(draw(region)) - least
        target, best, rival, rival_step = own, NEVER, own, NEVER
        for place in range(NEAR + (temperature == 0)):
            other = (
                region.near[point, place]
                if place < NEAR
                else region.clusters[int(draw(region) * region.counts[0])]
            )
            if other == own or _is_barred(costs, labels, point, other):
                continue
            step = cost_of(costs, point, other) - here
            joining = _price_of(loads, other, -1, point)
            change = step + leaving + joining - shifting - _shift_of(costs, other, -1, point)
            if change < best:
                target, best = other, change
            hope = step - shifting + min(leaving, 0.0) + min(joining, 0.0)
            if hope < tolerated and (rival == own or draw(region) < 1 / 2):
                rival, rival_step = other, step
        if best < tolerated and region.sizes[own] > 1:
            _move(costs, loads, labels, region, point, target)
            n_changes += 1
        elif rival != own:
            n_changes += _swap(
                costs, loads, labels, region, point, rival, tolerated - rival_step, temperature > 0
            )
    return n_changes


@inlined_kernel
def _swap(
    costs: Costs,
    loads: Loads,
    labels: Labels,
    region: Region,
    point: int,
    other: int,
    room: float,
    is_hot: bool,
) -> int:
    """Trade places with the best of some points of an ``other`` cluster, if that costs less than ``room``."""
    own, start, size = labels[point], region.starts[other], region.ends[other] - region.starts[other]
    partner, place = -1, int(draw(region) * size)
    for _ in range(min(size, _PARTNERS if is_hot else _COLD_PARTNERS)):
        place = place + 1 if place + 1 < size else 0
        member = region.members[start + place]
        if labels[member] != other or costs.is_pinned[member] or _is_barred(costs, labels, member, own):
            continue
        change = cost_of(costs, member, own) - cost_of(costs, member, other)
        change += _price_of(loads, own, point, member) + _price_of(loads, other, member, point)
        change -= _shift_of(costs, own, point, member) + _shift_of(costs, other, member, point)
        if change < room:
            partner, room = member, change
    if partner < 0:
        return 0
    _move(costs, loads, labels, region, point, other)
    _move(costs, loads, labels, region, partner, own)
    return 1


@inlined_kernel
def _price_of(loads: Loads, cluster: int, leaver: int, joiner: int) -> float:
    """How much more a cluster's breaches cost once one point has left and another joined. -1 is no point."""
    change, c = 0.0, np.uint64(cluster)
    for kind in range(loads.totals.shape[1]):
        before = after = loads.totals[c, kind]
        after += loads.demands[np.uint64(joiner), kind] if joiner >= 0 else 0.0
        after -= loads.demands[np.uint64(leaver), kind] if leaver >= 0 else 0.0
        lower, upper = loads.lower[c, kind], loads.upper[c, kind]
        change += loads.over_prices[c, kind] * (max(after - upper, 0.0) - max(before - upper, 0.0))
        change += loads.under_prices[c, kind] * (max(lower - after, 0.0) - max(lower - before, 0.0))
    return change


@inlined_kernel
def _shift_of(costs: Costs, cluster: int, leaver: int, joiner: int) -> float:
    """What a free mean saves by following, once one point has left and another joined, as in Hartigan's
    method.
    """
    if not len(costs.points) or not costs.is_free[cluster]:
        return 0.0
    lost = costs.weights[leaver] if leaver >= 0 else 0.0
    won = costs.weights[joiner] if joiner >= 0 else 0.0
    mean, leaving, joining, square = costs.means[cluster], costs.points[leaver], costs.points[joiner], 0.0
    for axis in range(len(mean)):
        square += (won * (joining[axis] - mean[axis]) - lost * (leaving[axis] - mean[axis])) ** 2
    return square / max(costs.masses[cluster] + won - lost, 1.0)  # Every weight is at least 1.


@inlined_kernel
def _is_barred(costs: Costs, labels: Labels, point: int, cluster: int) -> bool:
    apart = costs.apart
    if point < len(apart.weights):
        for edge in range(apart.starts[point], apart.starts[point + 1]):
            if labels[apart.others[edge]] == cluster:
                return True
    return False


@inlined_kernel
def _move(costs: Costs, loads: Loads, labels: Labels, region: Region, point: int, target: int) -> None:
    if len(costs.points):
        _pull_mean(costs, labels[point], point, -costs.weights[point])
        _pull_mean(costs, target, point, costs.weights[point])
    _add(loads, region, point, labels[point], -1)
    _add(loads, region, point, target, 1)
    labels[point] = target


@inlined_kernel
def _add(loads: Loads, region: Region, point: int, cluster: int, sign: int) -> None:
    region.sizes[cluster] += sign
    for kind in range(loads.totals.shape[1]):
        loads.totals[cluster, kind] += sign * loads.demands[point, kind]


@lean_inner_kernel
def _list_members(labels: Labels, region: Region) -> None:
    filled = 0
    for c in region.clusters[: region.counts[0]]:
        region.starts[c] = region.ends[c] = filled
        filled += region.sizes[c]
    for point in region.points[: region.counts[1]]:
        region.members[region.ends[labels[point]]] = point
        region.ends[labels[point]] += 1


@lean_inner_kernel
def _list_near(costs: Costs, loads: Loads, region: Region) -> None:
    """Each point's cheapest clusters, by insertion.

    One that lacks load counts as nearer, by what it would pay.
    """
    cheapest = region.near_costs
    for point in region.points[: region.counts[1]]:
        near = region.near[point]
        for place in range(NEAR):
            near[place], cheapest[place] = region.clusters[0], NEVER
        for c in region.clusters[: region.counts[0]]:
            cost, place = cost_of(costs, point, c), NEAR - 1
            if loads.totals.shape[1] and loads.totals[c, 0] < loads.lower[c, 0]:
                cost += _price_of(loads, c, -1, point)
            if cost < cheapest[place]:
                while place > 0 and cheapest[place - 1] > cost:
                    near[place], cheapest[place] = near[place - 1], cheapest[place - 1]
                    place -= 1
                near[place], cheapest[place] = c, cost


@lean_inner_kernel
def _move_centres(costs: Costs, region: Region, temperature: float) -> int:
    """Put each free mean right, or offer each free site one move; when cold, every move.

    Returns the sites moved.
    """
    n_moved = 0
    for c in region.clusters[: region.counts[0]]:
        members = region.members[region.starts[c] : region.ends[c]]
        if not costs.is_free[c]:
            continue
        if len(costs.points):
            costs.masses[c] = 0.0
            for member in members:
                _pull_mean(costs, c, member, costs.weights[member])
            continue
        site = costs.sites[c]
        first, last = 0, len(members)
        least = _summed(costs, members, site, NEVER) * (1 - _ROUNDING)
        if temperature:
            first = _near_member(costs, region, members, site)
            last, least = first + 1, least - temperature * math.log(draw(region))
        for member in members[first:last]:
            total = _summed(costs, members, member, least)
            if total < least:
                site, least = member, total
        n_moved += site != costs.sites[c]
        costs.is_pinned[costs.sites[c]], costs.is_pinned[site] = 0, 1
        costs.sites[c] = site
    return n_moved


@lean_inner_kernel
def _near_member(costs: Costs, region: Region, members: Ints, site: int) -> int:
    """The place of a random member, which in a large cluster is likely to be near its ``site``."""
    best, least = 0, NEVER
    for _ in range(1 + len(members) // 6):
        place = int(draw(region) * len(members))
        if members[place] != site and costs.matrix[site, members[place]] < least:
            best, least = place, costs.matrix[site, members[place]]
    return best


@inlined_kernel
def _summed(costs: Costs, members: Ints, site: int, enough: float) -> float:
    total, row = 0.0, costs.matrix[site]
    for member in members:
        total += costs.weights[np.uint64(member)] * row[np.uint64(member)]
        if total > enough:
            break
    return total


@inlined_kernel
def _pull_mean(costs: Costs, cluster: int, point: int, weight: float) -> None:
    """Add a point to a free mean or, with a negative ``weight``, take it away."""
    if costs.is_free[cluster]:
        costs.masses[cluster] += weight
        pull, mean = weight / max(costs.masses[cluster], 1.0), costs.means[cluster]
        for axis in range(len(mean)):
            mean[axis] += pull * (costs.points[point, axis] - mean[axis])


@lean_inner_kernel
def _adjust_prices(loads: Loads, region: Region, rise: float, fall: float, least: float) -> int:
    """Multiply each price by ``rise`` if its bound is broken, and else by ``fall``.

    Returns the number broken.
    """
    n_broken = 0
    for c in region.clusters[: region.counts[0]]:
        for kind in range(loads.totals.shape[1]):
            is_under = loads.totals[c, kind] < loads.lower[c, kind]
            is_over = loads.totals[c, kind] > loads.upper[c, kind]
            loads.under_prices[c, kind] = max(
                least, loads.under_prices[c, kind] * (rise if is_under else fall)
            )
            loads.over_prices[c, kind] = max(least, loads.over_prices[c, kind] * (rise if is_over else fall))
            n_broken += is_under or is_over
    return n_broken
