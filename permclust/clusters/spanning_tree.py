"""The exact minimum spanning tree, by Prim's algorithm, in O(n²) distances and O(n) further numbers."""

from typing import NamedTuple

import numpy as np

from permclust._support.arrays import Floats, Ints, Matrix
from permclust_operators.geometry import Geometry
from permclust_operators.jit import vector_kernel

_WORK_PER_CALL = 2**27  # Numbers read, so that Ctrl-C waits only a fraction of a second.
_CHUNK = 512  # Points measured at once, whose distances stay in the fastest cache.


class Tree(NamedTuple):
    """Point ``order[i]`` joins the tree at step i, by an edge of ``lengths[i]`` to point ``parents[i]``.

    The first point is its own parent.
    """

    order: Ints
    parents: Ints
    lengths: Floats


def spanning_tree(source: Floats | Geometry) -> Tree:
    """The tree of a geometry, or of Euclidean points whose squared distances float64 can hold."""
    geometry = source if isinstance(source, Geometry) else Geometry.of_points(source)
    n = len(geometry.matrix) or len(geometry.points)
    columns = geometry.columns.copy()
    order, parents, squares = np.arange(n), np.zeros(n, dtype=np.int64), np.full(n, np.inf)
    squares[0] = 0.0
    steps = max(1, _WORK_PER_CALL // (n * max(1, len(columns))))
    for first in range(1, n, steps):
        _grow(geometry.matrix, columns, Tree(order, parents, squares), first, min(first + steps, n))
    return Tree(order, parents, np.sqrt(squares))


@vector_kernel
def _grow(matrix: Matrix, columns: Floats, tree: Tree, first: int, last: int) -> None:
    """Take the steps from ``first`` to ``last``. The tree's lengths are squared.

    Each point is swapped to the front as it joins, so those still outside lie in one run of memory.
    """
    order, parents, squares = tree
    n = len(order)
    bits = squares.view(np.int64)  # Ordered like the squares, and a minimum of integers vectorises.
    measured = np.empty(_CHUNK)
    for step in range(first, last):
        newest = order[step - 1]
        least, nearest = bits[step], step
        for low in range(step, n, _CHUNK):
            high = min(low + _CHUNK, n)
            if len(matrix):
                row, points = matrix[newest], order[low:high]
                for j in range(high - low):
                    measured[j] = np.float64(row[np.uint64(points[j])]) ** 2
            else:
                for j in range(high - low):
                    measured[j] = 0.0
                for axis in range(len(columns)):
                    values, value = columns[axis, low:high], columns[axis, step - 1]
                    for j in range(high - low):
                        measured[j] += (values[j] - value) ** 2

            shortest, parent = squares[low:high], parents[low:high]
            for j in range(high - low):
                if measured[j] < shortest[j]:
                    shortest[j] = measured[j]
                    parent[j] = newest
            chunk_bits, chunk_least = bits[low:high], least
            for j in range(high - low):
                chunk_least = min(chunk_least, chunk_bits[j])
            if chunk_least < least:
                least, nearest = chunk_least, low
        while bits[nearest] != least:
            nearest += 1

        order[step], order[nearest] = order[nearest], order[step]
        parents[step], parents[nearest] = parents[nearest], parents[step]
        squares[step], squares[nearest] = squares[nearest], squares[step]
        for axis in range(len(columns)):
            columns[axis, step], columns[axis, nearest] = columns[axis, nearest], columns[axis, step]
