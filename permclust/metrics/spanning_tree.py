"""The exact Euclidean minimum spanning tree, by Prim's algorithm, in O(n² d) time and O(n d) memory."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from permclust.metrics.base import Rows
from permclust.metrics.euclidean import Points
from permclust_operators.jit import vector_kernel

_WORK_PER_CALL = 2**27  # Coordinates read, so that Ctrl-C waits only a fraction of a second.
_CHUNK = 512


class Tree(NamedTuple):
    """Point ``order[i]`` joins the tree at step i, by an edge of ``lengths[i]`` to point ``parents[i]``.

    The first point is its own parent.
    """

    order: Rows
    parents: Rows
    lengths: NDArray[np.float64]


def spanning_tree(points: Points) -> Tree:
    """The tree of ``points``, whose squared distances must be within the range of float64."""
    n, width = points.shape
    across = np.array(points.T, order="C")
    order, parents, squares = np.arange(n), np.zeros(n, dtype=np.int64), np.full(n, np.inf)
    squares[0] = 0.0
    steps = max(1, _WORK_PER_CALL // (n * width))
    for first in range(1, n, steps):
        _grow(across, order, parents, squares, first, min(first + steps, n))
    return Tree(order, parents, np.sqrt(squares))


@vector_kernel
def _grow(across: Points, order: Rows, parents: Rows, squares: Points, first: int, last: int) -> None:
    # Each point is swapped to the front as it joins, so those still outside lie in one run of memory.
    width, n = across.shape
    sums = np.empty(_CHUNK)
    bits = squares.view(np.int64)  # Ordered like the squares, and a minimum of integers vectorises.
    for step in range(first, last):
        newest, least, at = order[step - 1], bits[step], step
        for low in range(step, n, _CHUNK):
            high = min(low + _CHUNK, n)
            for j in range(high - low):
                sums[j] = 0.0
            for d in range(width):
                values, value = across[d, low:high], across[d, step - 1]
                for j in range(high - low):
                    sums[j] += (values[j] - value) ** 2
            best, parent, ranks, lowest = squares[low:high], parents[low:high], bits[low:high], least
            for j in range(high - low):
                if sums[j] < best[j]:
                    best[j], parent[j] = sums[j], newest
            for j in range(high - low):
                lowest = min(lowest, ranks[j])
            if lowest < least:
                least, at = lowest, low
        while bits[at] != least:
            at += 1
        order[step], order[at] = order[at], order[step]
        parents[step], parents[at] = parents[at], parents[step]
        squares[step], squares[at] = squares[at], squares[step]
        for d in range(width):
            across[d, step], across[d, at] = across[d, at], across[d, step]
