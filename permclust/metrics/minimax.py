"""The minimax distance: the longest step that a path between two points cannot avoid."""

import numpy as np
from numpy.typing import NDArray

from permclust.clusters.spanning_tree import spanning_tree
from permclust.metrics.base import Block, Filler, Metric, Rows
from permclust.metrics.euclidean import Points
from permclust.metrics.scale import rescaled
from permclust_operators.jit import kernel

# The bits of float32 lengths. They are ordered like the lengths, and a running maximum of them is faster.
Bits = NDArray[np.int32]


class Minimax(Metric):
    """The longest edge on the minimum spanning tree's path between two points. It is exact at any size.

    In the order in which Prim's algorithm reaches the points, that is the longest joining edge after
    the earlier of the two and up to the later, so the order and n lengths hold all distances.

    Parameters
    ----------
    points
        Finite float64 coordinates, one row a point.
    """

    def __init__(self, points: Points) -> None:
        self.n_rows = len(points)
        scaled, self.exponent = rescaled(points)
        tree = spanning_tree(scaled)
        self._places = np.argsort(tree.order)
        self._edges = tree.lengths.astype(np.float32).view(np.int32)

    def against(self, columns: Rows) -> Filler:
        stops, slots = np.unique(self._places[columns], return_inverse=True)
        following = np.searchsorted(stops, np.arange(self.n_rows))
        back, forth = _to_stops(self._edges, following)
        gaps = back[stops]
        return lambda rows, out: _fill(self._places[rows], following, back, forth, gaps, slots, out)


@kernel
def _to_stops(edges: Bits, following: Rows) -> tuple[Bits, Bits]:
    """The longest edge from each place back to the last stop before it, and on to the first from it."""
    n = len(edges)
    back = edges.copy()
    forth = np.zeros_like(edges)
    for place in range(1, n):
        if following[place] == following[place - 1]:
            back[place] = max(edges[place], back[place - 1])
    for place in range(n - 2, -1, -1):
        if following[place] == following[place + 1]:
            forth[place] = max(edges[place + 1], forth[place + 1])
    return back, forth


@kernel
def _fill(
    places: Rows, following: Rows, back: Bits, forth: Bits, gaps: Bits, slots: Rows, out: Block
) -> None:
    bits = np.empty_like(gaps)
    lengths = bits.view(np.float32)
    for i in range(len(places)):
        split = following[places[i]]
        target = out[i]
        longest = back[places[i]]
        for stop in range(split - 1, -1, -1):
            bits[np.uint64(stop)] = longest
            longest = max(longest, gaps[np.uint64(stop)])
        longest = forth[places[i]]
        for stop in range(split, len(gaps)):
            if stop > split:
                longest = max(longest, gaps[np.uint64(stop)])
            bits[np.uint64(stop)] = longest
        for j in range(len(slots)):
            target[j] = lengths[np.uint64(slots[j])]  # Unsigned, to skip the test for a negative index.
