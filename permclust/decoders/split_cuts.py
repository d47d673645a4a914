"""Kernels that cut a path into the segments of least scatter.

A segment's scatter is its points' weighted squared distance to their mean. From prefix sums it takes O(d):
the sum of the squares, less the square of the sum over the mass. A cut at position i comes before path[i].
"""

from typing import NamedTuple

import numpy as np

from permclust._support.arrays import Floats, Ints, Matrix
from permclust_operators.jit import kernel, vector_kernel

_FORBIDDEN = np.float32(1e30)  # Above any scatter of points within the unit cube, and finite when summed.
_NO_MASS = 1e-9  # Weights have a mean of 1. A segment with less than this has only rounding for a scatter.
_SLIDING_ROUNDS = 3  # Nearly every cut is at rest after the first.
#: Loops over the places run in whole multiples of this, so that vector code leaves no scalar remainder.
LANES = 32


class Sizes(NamedTuple):
    """From ``fewest`` to ``most`` segments of ``floor`` to ``ceiling`` points. Each count is possible."""

    fewest: int
    most: int
    floor: int
    ceiling: int


class Prefixes(NamedTuple):
    """Sums over the points before each position of a path, and the squared edge that ends there."""

    sums: Floats  # A row for each position, and a column for each axis.
    squares: Floats
    masses: Floats
    edges: Floats


class Places(NamedTuple):
    """The positions at which cuts are tried, from 0 to n, and the tables of the dynamic programme.

    Rows are padded, so that a loop may run past the last place.
    """

    positions: Ints
    counts: Floats  # The positions again, as floats.
    sums: Floats  # The prefix sums at the places: a row for each axis.
    squares: Floats
    masses: Floats
    gaps: Floats  # Scratch.
    costs: Matrix  # costs[w, i] is the scatter from place i to place i + w.
    least: Matrix  # least[c, i] is the least scatter from place i to the end, in c segments.


@kernel
def split_each(
    points: Floats, weights: Floats, paths: Ints, sizes: Sizes, n_spans: int, labels: Ints
) -> None:
    """Set ``labels[row, k - sizes.fewest]`` to the best cut of ``paths[row]`` into k segments.

    Cuts are first tried only at the places that divide a path into ``n_spans`` spans.
    """
    n, n_axes = points.shape
    prefixes = Prefixes(
        sums=np.empty((n + 1, n_axes)), squares=np.empty(n + 1), masses=np.empty(n + 1), edges=np.empty(n)
    )
    places = _new_places(n_spans, n_axes, sizes.most)
    cuts = np.empty(sizes.most + 1, np.int64)
    reach = 2 * (n // n_spans + 1)  # No cut need slide farther than the next place.
    for row in range(len(paths)):
        path = paths[row]
        _sum_along(points, weights, path, prefixes)
        _choose_places(prefixes, places)

        # No segment of the best cut can cost more than the whole of an even cut.
        _cut_evenly(n, sizes.fewest, cuts)
        widest = _fill_costs(places, sizes, _total_scatter(prefixes, cuts, sizes.fewest))
        _fill_least(places, sizes.most, widest)

        for k in range(sizes.fewest, sizes.most + 1):
            _cut_evenly(n, k, cuts)  # Within the limits even when they are too tight for the places.
            if places.least[k, 0] < _total_scatter(prefixes, cuts, k):
                _trace_back(places, k, widest, cuts)
            _slide(prefixes, sizes, k, reach, cuts)
            _label(path, cuts, k, labels[row, k - sizes.fewest])


@kernel
def _new_places(n_spans: int, n_axes: int, most: int) -> Places:
    width = n_spans + LANES
    return Places(
        positions=np.empty(n_spans + 1, np.int64),
        counts=np.zeros(width),
        sums=np.zeros((n_axes, width)),
        squares=np.zeros(width),
        masses=np.zeros(width),
        gaps=np.empty(width),
        costs=np.empty((n_spans + 1, width), np.float32),
        least=np.empty((most + 1, width), np.float32),
    )


@kernel
def _sum_along(points: Floats, weights: Floats, path: Ints, prefixes: Prefixes) -> None:
    sums, squares, masses, edges = prefixes
    squares[0], masses[0] = 0.0, 0.0
    for axis in range(points.shape[1]):
        sums[0, axis] = 0.0
    previous = np.uint64(path[0])  # Unsigned, to skip the test for a negative index.
    for i in range(len(path)):
        point = np.uint64(path[i])
        weight, square, edge = weights[point], 0.0, 0.0
        for axis in range(points.shape[1]):
            x = points[point, axis]
            sums[i + 1, axis] = sums[i, axis] + weight * x
            square += x * x
            edge += (x - points[previous, axis]) ** 2
        squares[i + 1] = squares[i] + weight * square
        masses[i + 1] = masses[i] + weight
        edges[i] = edge
        previous = point


@kernel
def _choose_places(prefixes: Prefixes, places: Places) -> None:
    """Divide the path's edges into equal stretches, and take the longest edge of each."""
    edges, positions = prefixes.edges, places.positions
    n, n_spans = len(edges), len(positions) - 1
    positions[0] = 0
    positions[n_spans] = n
    start = 1
    for place in range(1, n_spans):
        stop = 1 + place * (n - 1) // (n_spans - 1)
        longest, at = -1.0, start
        for i in range(start, stop):
            length = edges[np.uint64(i)]
            at = i if length > longest else at
            longest = max(longest, length)
        positions[place] = at
        start = stop

    for place in range(n_spans + 1):
        at = positions[place]
        places.counts[place] = at
        places.squares[place] = prefixes.squares[at]
        places.masses[place] = prefixes.masses[at]
        for axis in range(len(places.sums)):
            places.sums[axis, place] = prefixes.sums[at, axis]


@kernel
def _padded(count: int) -> int:
    return (count + LANES - 1) // LANES * LANES


@vector_kernel
def _fill_costs(places: Places, sizes: Sizes, bound: float) -> int:
    """Fill the costs of ever wider segments until all exceed ``bound``. Returns the last width of use."""
    counts, sums, squares, gaps, costs = places.counts, places.sums, places.squares, places.gaps, places.costs
    masses = places.masses
    floor, ceiling = np.float64(sizes.floor), np.float64(sizes.ceiling)
    n_spans = len(places.positions) - 1
    for width in range(1, n_spans + 1):
        n_starts = _padded(n_spans + 1 - width)
        ahead = np.uint64(width)
        for i in range(n_starts):
            gaps[i] = 0.0
        for axis in range(len(sums)):
            for i in range(n_starts):
                gaps[i] += (sums[axis, np.uint64(i) + ahead] - sums[axis, i]) ** 2

        n_useful = 0
        for i in range(n_starts):
            size = counts[np.uint64(i) + ahead] - counts[i]  # Not above 0 in the padding.
            mass = masses[np.uint64(i) + ahead] - masses[i]
            scatter = squares[np.uint64(i) + ahead] - squares[i] - gaps[i] / max(mass, _NO_MASS)
            n_useful += (size > 0) & (size <= ceiling) & (scatter <= bound)
            allowed = (floor <= size) & (size <= ceiling)
            costs[width, i] = np.float32(abs(scatter)) if allowed else _FORBIDDEN  # Rounding may go below 0.
        if n_useful == 0:  # Size and scatter only grow with the width.
            return width - 1
    return n_spans


@vector_kernel
def _fill_least(places: Places, most: int, widest: int) -> None:
    """Bellman's recursion: least[c, i] is the minimum over w of costs[w, i] + least[c - 1, i + w]."""
    costs, least = places.costs, places.least
    n_spans = len(places.positions) - 1
    for c in range(most + 1):
        for i in range(least.shape[1]):
            least[c, i] = _FORBIDDEN
    least[0, n_spans] = 0.0
    # No cost is negative, so their bits sort as integers do. A minimum of floats compiles to slower code.
    least_bits = least.view(np.int32)
    for c in range(1, most + 1):
        for width in range(1, widest + 1):
            ahead = np.uint64(width)
            for i in range(_padded(n_spans + 1 - width)):
                total = np.float32(costs[width, i] + least[c - 1, np.uint64(i) + ahead])
                least_bits[c, i] = min(least_bits[c, i], total.view(np.int32))


@kernel
def _trace_back(places: Places, k: int, widest: int, cuts: Ints) -> None:
    """Read the cuts off the tables. Of equal cuts the earlier wins."""
    costs, least = places.costs, places.least
    n_spans = len(places.positions) - 1
    place = 0
    for c in range(1, k):
        lowest, best_width = _FORBIDDEN, 1
        for width in range(1, min(widest, n_spans - place) + 1):
            total = costs[width, place] + least[k - c, place + width]
            best_width = width if total < lowest else best_width
            lowest = min(lowest, total)
        place += best_width
        cuts[c] = places.positions[place]


@kernel
def _slide(prefixes: Prefixes, sizes: Sizes, k: int, reach: int, cuts: Ints) -> None:
    """Move each cut in turn to its best position within ``reach``, be that one of the places or not."""
    sums, masses = prefixes.sums, prefixes.masses
    for _ in range(_SLIDING_ROUNDS):
        moved = False
        for c in range(1, k):
            start, here, stop = cuts[c - 1], cuts[c], cuts[c + 1]
            low = max(here - reach, start + sizes.floor, stop - sizes.ceiling)
            high = min(here + reach, stop - sizes.floor, start + sizes.ceiling)
            greatest = -1.0
            for at in range(low, high + 1):
                # The scatter that the cut removes, times the mass of the two segments together.
                before, after = masses[at] - masses[start], masses[stop] - masses[at]
                gap = 0.0
                for axis in range(sums.shape[1]):
                    middle = sums[np.uint64(at), axis]
                    left = middle - sums[np.uint64(start), axis]
                    right = sums[np.uint64(stop), axis] - middle
                    gap += (left * after - right * before) ** 2
                gain = gap / max(before * after, _NO_MASS)
                cuts[c] = at if gain > greatest else cuts[c]
                greatest = max(greatest, gain)
            moved |= cuts[c] != here
        if not moved:
            return


@kernel
def _cut_evenly(n: int, k: int, cuts: Ints) -> None:
    for c in range(k + 1):
        cuts[c] = c * n // k


@kernel
def _total_scatter(prefixes: Prefixes, cuts: Ints, k: int) -> float:
    sums = prefixes.sums
    total = prefixes.squares[cuts[k]]
    for c in range(k):
        start, stop = cuts[c], cuts[c + 1]
        mass = max(prefixes.masses[stop] - prefixes.masses[start], _NO_MASS)
        for axis in range(sums.shape[1]):
            total -= (sums[stop, axis] - sums[start, axis]) ** 2 / mass
    return total


@kernel
def _label(path: Ints, cuts: Ints, k: int, labels: Ints) -> None:
    for c in range(k):
        for i in range(cuts[c], cuts[c + 1]):
            labels[np.uint64(path[np.uint64(i)])] = c
