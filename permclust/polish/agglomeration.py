"""Merges cells bottom-up by their energy distance (Székely and Rizzo, 2005).

For clusters of masses p and q it is twice their mean dissimilarity, less the mean within each. With squared
distances that is twice the squared distance between their means, so weighted by pq / (p + q) it is Ward's.
"""

from typing import NamedTuple

import numpy as np

from permclust._support.arrays import Floats, Ints, sums_by
from permclust_operators.geometry import Geometry
from permclust_operators.jit import inner_kernel, kernel
from permclust_operators.protocols import Labels

_UNKNOWN = -1


class MergeCost(NamedTuple):
    """The energy distance times Ward's weight to the power 0, 0.5 or 1; if ``relative``, over the mean.

    Without ``less_within`` it is twice the mean dissimilarity alone, as in average linkage.
    """

    weight_power: float
    relative: bool = False
    less_within: bool = True


def agglomerate(
    cells: Labels, geometry: Geometry, between: Floats, cost: MergeCost, floor: int, fewest: int
) -> tuple[Ints, int]:
    """The merges, as pairs of points, that leave ``fewest`` clusters. ``between`` is overwritten.

    Clusters under the ``floor`` go first. Also returns how many merges it took until there were none.
    """
    member = np.empty(len(between), dtype=np.int64)
    member[cells] = np.arange(len(cells))
    pairs = np.empty((len(between) - fewest, 2), dtype=np.int64)
    sizes, masses = sums_by(cells, geometry.counts), sums_by(cells, geometry.weights)
    forced = _merge_cheapest(between, sizes, masses, cost, floor, pairs)
    return member[pairs], forced


@kernel
def _merge_cheapest(
    between: Floats, sizes: Floats, masses: Floats, cost: MergeCost, floor: int, pairs: Ints
) -> int:
    count = len(sizes)
    partner = np.zeros(count, np.int64)  # Each cluster's cheapest merge, kept until either side changes.
    least = np.zeros(count)
    for c in range(count):
        partner[c] = _UNKNOWN
    forced = 0
    for step in range(len(pairs)):
        a = _UNKNOWN
        for c in range(count):
            if sizes[c] == 0:
                continue
            if partner[c] == _UNKNOWN:
                partner[c], least[c] = _cheapest_partner(between, masses, cost, c)
            if a == _UNKNOWN:
                a = c
            elif (sizes[c] < floor) != (sizes[a] < floor):
                a = c if sizes[c] < floor else a
            elif least[c] < least[a]:
                a = c
        b = partner[a]
        if sizes[a] < floor:
            forced = step + 1
        pairs[step, 0], pairs[step, 1] = a, b

        sizes[b] += sizes[a]
        masses[b] += masses[a]
        sizes[a], masses[a] = 0.0, 0.0
        for c in range(count):
            between[b, c] += between[a, c]
        for c in range(count):
            between[c, b] += between[c, a]
            if c == b or partner[c] == a or partner[c] == b:
                partner[c] = _UNKNOWN
    return forced


@inner_kernel
def _cheapest_partner(between: Floats, masses: Floats, cost: MergeCost, a: int) -> tuple[int, float]:
    p = masses[a]
    within_a = between[a, a] / (p * p)
    partner, least = _UNKNOWN, np.inf
    for b in range(len(masses)):
        if masses[b] == 0 or b == a:
            continue
        q = masses[b]
        across = between[a, b] / (p * q)
        value = 2 * across - (within_a + between[b, b] / (q * q)) * cost.less_within
        if cost.relative:
            value /= across + 1e-300
        if cost.weight_power > 0:
            weight = p * q / (p + q)
            value *= weight if cost.weight_power == 1 else np.sqrt(weight)
        if value < least:
            partner, least = b, value
    return partner, least
