"""The cheapest assignment of points to clusters whose sizes are bounded: a transportation problem.

It is solved by successive shortest paths (Ahuja, Magnanti and Orlin, 1993, section 9.7) on a graph of the k
clusters alone. Each cluster has a price, and each point takes the cluster where cost plus price is least.
The edge from a to b is the cheapest move of one of a's points to b. A surplus point is passed along a
shortest path to a cluster that lacks one, and prices rise so that every point still has its cheapest cluster.

Each cluster has a quota between its bounds. Node k is the pool: an edge into it raises a quota, and an edge
out of it lowers one. Good prices leave little surplus, so those of a similar problem save most of the work.
"""

import math
from typing import NamedTuple

import numpy as np

from permclust._support.arrays import Floats, Ints
from permclust_operators.jit import inner_kernel, kernel
from permclust_operators.protocols import Labels

# A path costs a scan of its clusters, so for large ones prices are first estimated on every eighth point.
_LARGE_CLUSTER = 256
_THINNING = 8
_ANY = 2**62


class Network(NamedTuple):
    """The clusters as a graph. Arrays by node end with the pool."""

    members: Ints  # Cluster c is ``members[c, : sizes[c]]``.
    sizes: Ints
    quotas: Ints
    surplus: Ints  # By node: a cluster's size less its quota, and for the pool the quotas' sum less n.
    lengths: Floats  # From a to b: the least extra cost of moving a point, or a lower bound on it.
    movers: Ints  # That point. Once it has left a, the length is only a bound.
    distances: Floats  # By node, in the search for a path; and so are the next two.
    previous: Ints
    settled: Ints


def transport(costs: Floats, lower: Ints, upper: Ints, prices: Floats) -> Labels:
    """The labels of least summed ``costs`` (k by n) that give cluster c from lower[c] to upper[c] points.

    The bounds must allow n points. ``prices`` has a guess for each cluster, and is left with the true ones:
    above 0 only for a full cluster, and below 0 only for one at its lower bound.
    """
    k, n = costs.shape
    labels = np.empty(n, dtype=np.int64)
    # Prices from a thinned problem are off by about this many points, so a smaller surplus needs none.
    error = math.isqrt(_THINNING * n * k) if n > _LARGE_CLUSTER * k else _ANY
    if not _solve(costs, lower, upper, prices, labels, error):
        thinned = np.ascontiguousarray(costs[:, ::_THINNING])
        m = thinned.shape[1]
        transport(thinned, lower * m // n, -(-upper * m // n), prices)
        _solve(costs, lower, upper, prices, labels, _ANY)
    return labels


@kernel
def _solve(
    costs: Floats, lower: Ints, upper: Ints, prices: Floats, labels: Labels, most_surplus: int
) -> bool:
    """Fill ``labels``, unless the prices leave more than ``most_surplus``. Returns whether it did."""
    k, n = costs.shape
    sizes, quotas, surplus = np.empty(k, np.int64), np.empty(k, np.int64), np.empty(k + 1, np.int64)
    own_costs, potentials = np.empty(n), np.empty(k + 1)
    _take_cheapest(costs, prices, labels, sizes, own_costs)
    surplus[k], potentials[k] = -n, 0.0
    total_surplus, largest = 0, 0
    for c in range(k):
        at_least = upper[c] if prices[c] > 0 else lower[c]
        at_most = lower[c] if prices[c] < 0 else upper[c]
        quotas[c] = min(max(sizes[c], at_least), at_most)
        surplus[c] = sizes[c] - quotas[c]
        surplus[k] += quotas[c]
        potentials[c] = prices[c]
        shed: int = max(0, surplus[c])
        total_surplus += shed
        places: int = upper[c] + shed  # It may fill up before it sheds its surplus.
        largest = max(largest, places)
    if surplus[k] > 0:
        total_surplus += int(surplus[k])
    if total_surplus == 0 or total_surplus > most_surplus:
        return total_surplus == 0

    network = Network(
        members=np.empty((k, min(n, largest)), np.int64),
        sizes=sizes,
        quotas=quotas,
        surplus=surplus,
        lengths=np.empty((k, k)),
        movers=np.empty((k, k), np.int64),
        distances=np.empty(k + 1),
        previous=np.empty(k + 1, np.int64),
        settled=np.empty(k + 1, np.int64),
    )
    _build(costs, labels, network, own_costs)
    _balance(costs, lower, upper, potentials, labels, network)
    for c in range(k):
        is_at_a_bound = sizes[c] == lower[c] or sizes[c] == upper[c]
        prices[c] = potentials[c] - potentials[k] if is_at_a_bound else 0.0
    return True


@inner_kernel
def _take_cheapest(costs: Floats, prices: Floats, labels: Labels, sizes: Ints, least: Floats) -> None:
    for j in range(len(labels)):
        least[j] = np.inf
        labels[j] = 0
    for c in range(len(costs)):
        row, price = costs[c], prices[c]
        sizes[c] = 0
        for j in range(len(labels)):
            cost, old_cost, old_label = row[j] + price, least[j], labels[j]
            least[j] = cost if cost < old_cost else old_cost
            labels[j] = c if cost < old_cost else old_label
    for j in range(len(labels)):
        sizes[labels[j]] += 1


@inner_kernel
def _build(costs: Floats, labels: Labels, network: Network, own: Floats) -> None:
    """List the members, and measure every edge."""
    members, sizes, lengths, movers = network.members, network.sizes, network.lengths, network.movers
    for c in range(len(sizes)):
        sizes[c] = 0
    for j in range(len(labels)):
        c = labels[j]
        members[c, sizes[c]] = j
        sizes[c] += 1
        own[j] = costs[c, j]
    for b in range(len(sizes)):
        row = costs[b]
        for a in range(len(sizes)):
            least, mover = np.inf, 0
            for i in range(sizes[a]):
                member = np.uint64(members[a, i])  # Unsigned, to skip the test for a negative index.
                if row[member] - own[member] < least:
                    least, mover = row[member] - own[member], members[a, i]
            lengths[a, b], movers[a, b] = least, mover


@inner_kernel
def _balance(
    costs: Floats, lower: Ints, upper: Ints, potentials: Floats, labels: Labels, network: Network
) -> None:
    """Pass on each surplus point."""
    pool, surplus, quotas = len(costs), network.surplus, network.quotas
    for source in range(pool + 1):
        while surplus[source] > 0:
            b = _shortest_path(costs, lower, upper, potentials, labels, network, source)
            surplus[source] -= 1
            surplus[b] += 1
            while b != source:  # Backwards, so that a cluster's mover leaves before another point arrives.
                a = network.previous[b]
                if b == pool:
                    quotas[a] += 1
                elif a == pool:
                    quotas[b] -= 1
                else:
                    _move(costs, labels, network, network.movers[a, b], b)
                b = a


@inner_kernel
def _shortest_path(
    costs: Floats, lower: Ints, upper: Ints, potentials: Floats, labels: Labels, network: Network, source: int
) -> int:
    """Dijkstra's search for the nearest node that lacks a point, which it returns. Updates the potentials."""
    distances, previous, settled = network.distances, network.previous, network.settled
    lengths, quotas, pool = network.lengths, network.quotas, len(costs)
    for node in range(pool + 1):
        distances[node] = np.inf
        settled[node] = 0
    distances[source] = 0.0
    a = source
    while network.surplus[a] >= 0:
        settled[a] = 1
        base = distances[a] - potentials[a]
        for b in range(pool + 1):
            if settled[b]:
                continue
            if a == pool:
                length = 0.0 if quotas[b] > lower[b] else np.inf
            elif b == pool:
                length = 0.0 if quotas[a] < upper[a] else np.inf
            else:
                length = lengths[a, b]
            if base + length + potentials[b] < distances[b]:
                distances[b] = base + length + potentials[b]
                previous[b] = a
        a = _nearest_unsettled(costs, lower, potentials, labels, network)
    for node in range(pool + 1):
        if settled[node]:
            potentials[node] += distances[a] - distances[node]
    return a


@inner_kernel
def _nearest_unsettled(
    costs: Floats, lower: Ints, potentials: Floats, labels: Labels, network: Network
) -> int:
    """The next node to settle. An edge whose mover has left is measured again only now that it matters."""
    distances, previous, settled = network.distances, network.previous, network.settled
    lengths, movers, pool = network.lengths, network.movers, len(costs)
    while True:
        b, least = -1, np.inf
        for node in range(pool + 1):
            if distances[node] < least and not settled[node]:
                b, least = node, distances[node]
        if b < 0:
            raise ValueError("no assignment of finite cost is within the bounds")
        a = previous[b]
        if a == pool or b == pool or labels[movers[a, b]] == a:
            return b

        least = np.inf
        for i in range(network.sizes[a]):
            j = network.members[a, i]
            if costs[b, j] - costs[a, j] < least:
                least = costs[b, j] - costs[a, j]
                movers[a, b] = j
        lengths[a, b] = least

        distances[b] = np.inf
        for a in range(pool + 1):
            if settled[a] and (a < pool or network.quotas[b] > lower[b]):
                length = lengths[a, b] if a < pool else 0.0
                distance = distances[a] - potentials[a] + length + potentials[b]
                if distance < distances[b]:
                    distances[b] = distance
                    previous[b] = a


@inner_kernel
def _move(costs: Floats, labels: Labels, network: Network, point: int, target: int) -> None:
    members, sizes, source = network.members, network.sizes, labels[point]
    place = 0
    while members[source, place] != point:
        place += 1
    sizes[source] -= 1
    members[source, place] = members[source, sizes[source]]
    members[target, sizes[target]] = point
    sizes[target] += 1
    labels[point] = target
    for c in range(len(sizes)):
        length = costs[c, point] - costs[target, point]
        if length <= network.lengths[target, c]:
            network.lengths[target, c] = length
            network.movers[target, c] = point
