"""Operators whose clusters follow the links between nearest neighbours, and so may have any shape.

A point has a link of 1/j to its j-th nearest neighbour. Clusters are merged from single points upwards,
first those that have the most links for what their union would add to the sum of squares.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from permclust_operators.draws import below
from permclust_operators.geometry import squared_distance
from permclust_operators.jit import inner_kernel, kernel
from permclust_operators.protocols import Labels, ProblemView
from permclust_operators.traits import declare, on_labels

_MOST_REGROUPED = 3  # Clusters in one mutation.
_JITTER = 0.3  # The spread of the logarithm of the noise that makes one call differ from the next.
_ONE_BY_ONE = 24  # Within so many clusters of the goal, merges are made singly, and before that in rounds.
_TINY = 1e-300  # In place of a cost of 0, as between equal points.


class _Links(NamedTuple):
    """The ``weights`` of the links between the clusters ``low`` and ``high``."""

    low: NDArray[np.int64]
    high: NDArray[np.int64]
    weights: NDArray[np.float64]


@declare(trusted=True)
@on_labels
def linked_clusters(problem: ProblemView, rng: np.random.Generator) -> Labels:
    """A construction, with a k that is as likely to be in any one doubling of its range as in another."""
    fewest, most = problem.limits.fewest, problem.limits.most
    k = int(fewest * ((most + 1) / fewest) ** rng.random())
    return linked(np.arange(problem.n_points), k, problem, rng)


@declare(trusted=True)
@on_labels
def regroup_links(labels: Labels, problem: ProblemView, rng: np.random.Generator) -> Labels:
    """Make a few linked clusters anew: as many as there were, or one more, or one fewer."""
    k, limits = labels.max() + 1, problem.limits
    is_chosen = labels == labels[below(len(labels), rng)]
    n_chosen = 1
    for _ in range(below(_MOST_REGROUPED, rng)):
        near = problem.neighbours[is_chosen].ravel()
        outside = near[~is_chosen[near]]
        if len(outside):
            is_chosen |= labels == labels[outside[below(len(outside), rng)]]
            n_chosen += 1
    change = 1 if n_chosen == 1 else below(3, rng) - 1
    change = min(max(change, limits.fewest - k), limits.most - k)
    child = labels.copy()
    members = np.flatnonzero(is_chosen)
    child[members] = k + linked(members, n_chosen + change, problem, rng)
    return child


def linked(members: NDArray[np.int64], k: int, problem: ProblemView, rng: np.random.Generator) -> Labels:
    """Labels for ``k`` clusters of the ``members``, or for more if no link is left between them."""
    points = problem.geometry.points
    centres = points[members] if len(points) else np.empty((len(members), 0))
    noise = np.exp(_JITTER * rng.standard_normal(len(members)))
    return _agglomerate(members, problem.neighbours, centres, k, rng.random(), noise)


@kernel
def _agglomerate(
    members: NDArray[np.int64],
    neighbours: NDArray[np.int64],
    centres: NDArray[np.float64],
    k: int,
    power: float,
    noise: NDArray[np.float64],
) -> Labels:
    """The cost of a merge counts to this ``power``. Without coordinates it depends on the sizes alone."""
    n = len(members)
    links = _links_among(members, neighbours)
    into, sizes, count = np.arange(n), np.ones(n), n
    best, partner = np.zeros(n), np.zeros(n, np.int64)
    while count > k:
        links = _consolidated(links, into)
        if len(links.low) == 0:
            break
        for link in range(len(links.low)):
            best[links.low[link]] = best[links.high[link]] = 0.0
        total, strongest = 0.0, 0.0
        for link in range(len(links.low)):
            a, b = links.low[link], links.high[link]
            cost = sizes[a] * sizes[b] / (sizes[a] + sizes[b])
            if centres.shape[1]:
                cost *= squared_distance(centres[a], centres[b])
            strength = links.weights[link] * noise[(a + 31 * b) % n] / max(cost, _TINY) ** power
            total += np.log(strength)
            strongest = max(strongest, strength)
            if strength > best[a]:
                best[a], partner[a] = strength, b
            if strength > best[b]:
                best[b], partner[b] = strength, a

        typical = min(np.exp(total / len(links.low)), strongest)
        least = typical if count > k + _ONE_BY_ONE else strongest
        for link in range(len(links.low)):
            a, b = links.low[link], links.high[link]
            if partner[a] == b and partner[b] == a and best[a] >= least and count > k:
                for axis in range(centres.shape[1]):
                    centres[a, axis] += (
                        (centres[b, axis] - centres[a, axis]) * sizes[b] / (sizes[a] + sizes[b])
                    )
                into[b] = a
                sizes[a] += sizes[b]
                count -= 1

    for point in range(n):  # A cluster is named after its first point, so that one is settled by now.
        into[point] = into[into[point]]
    return into


@inner_kernel
def _links_among(members: NDArray[np.int64], neighbours: NDArray[np.int64]) -> _Links:
    places = np.zeros(len(neighbours), np.int64)  # From 1, so that 0 is a point that is no member.
    for place in range(len(members)):
        places[members[place]] = place + 1
    most = len(members) * neighbours.shape[1]
    count = 0
    low = np.zeros(most, np.int64)
    high = np.zeros(most, np.int64)
    weights = np.zeros(most)
    for place in range(len(members)):
        for j in range(neighbours.shape[1]):
            other = places[neighbours[members[place], j]]
            if other > 0:
                low[count], high[count] = place, other - 1
                weights[count] = 1 / (j + 1)
                count += 1
    return _Links(low[:count], high[:count], weights[:count])


@inner_kernel
def _consolidated(links: _Links, into: NDArray[np.int64]) -> _Links:
    """One link for each pair of the clusters that there now are, written over the old ones."""
    n_slots, count = 2 * len(links.low) + 1, 0
    slots = np.zeros(n_slots, np.int64)  # A hash table of the new links, from 1.
    for link in range(len(links.low)):
        a, b, weight = into[links.low[link]], into[links.high[link]], links.weights[link]
        low, high = min(a, b), max(a, b)
        if low == high:
            continue
        slot = (low * 7919 + high * 104_729) % n_slots
        while slots[slot] and (links.low[slots[slot] - 1] != low or links.high[slots[slot] - 1] != high):
            slot = (slot + 1) % n_slots
        if slots[slot]:
            links.weights[slots[slot] - 1] += weight
        else:
            links.low[count], links.high[count], links.weights[count] = low, high, weight
            count += 1
            slots[slot] = count
    return _Links(links.low[:count], links.high[:count], links.weights[:count])
