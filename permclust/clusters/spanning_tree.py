"""The exact minimum spanning tree, by Prim's algorithm, in O(n²) distances and O(n) further numbers."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from permclust._support.arrays import Floats, Ints, Matrix
from permclust_operators.jit import lean_kernel, vector_kernel
from permclust_operators.paths import FAR, steps_per_call

_WORK_PER_CALL = 2**27  # Numbers read, so that Ctrl-C waits only a fraction of a second.
_CHUNK = 512  # Points measured at once, whose distances stay in the fastest cache.


class Tree(NamedTuple):
    """Point ``order[i]`` joins the tree at step i, by an edge of ``lengths[i]`` to point ``parents[i]``.

    The first point is its own parent.
    """

    order: Ints
    parents: Ints
    lengths: Floats


def spanning_tree(points: Floats) -> Tree:
    """The tree of Euclidean points whose squared distances float64 can hold."""
    n = len(points)
    columns = np.array(points.T, order="C")
    order, parents, squares = np.arange(n), np.zeros(n, dtype=np.int64), np.full(n, np.inf)
    squares[0] = 0.0
    steps = max(1, _WORK_PER_CALL // points.size)
    for first in range(1, n, steps):
        _grow(columns, Tree(order, parents, squares), first, min(first + steps, n))
    return Tree(order, parents, np.sqrt(squares))


@vector_kernel
def _grow(columns: Floats, tree: Tree, first: int, last: int) -> None:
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


def prim_order(matrix: Matrix) -> tuple[Ints, Floats]:
    """The ``order`` and ``lengths`` of the `Tree` of a matrix, which is read a whole row at a time."""
    n = len(matrix)
    order, lengths = np.zeros(n, dtype=np.int64), np.zeros(n, dtype=np.float32)
    shortest, closed = np.full(n, FAR, dtype=np.int32), np.zeros(n, dtype=np.int32)
    bits, steps = matrix.view(np.int32), steps_per_call(n)
    for first in range(1, n, steps):
        _grow_by_rows(bits, order, lengths.view(np.int32), shortest, closed, first, min(first + steps, n))
    return order, lengths.astype(np.float64)


Bits = NDArray[np.int32]


@lean_kernel
def _grow_by_rows(
    bits: Bits, order: Ints, lengths: Bits, shortest: Bits, closed: Bits, first: int, last: int
) -> None:
    """Distances are compared by their bits. ``closed`` is `FAR` for a point in the tree, and otherwise 0."""
    for step in range(first, last):
        closed[order[step - 1]] = FAR
        least, nearest = np.int32(FAR), 0
        for low in range(0, len(order), _CHUNK):
            row = bits[order[step - 1], low : low + _CHUNK]
            edges, is_closed = shortest[low : low + _CHUNK], closed[low : low + _CHUNK]
            chunk_least = np.int32(FAR)
            for j in range(len(row)):
                edge = np.int32(
                    min(edges[j], np.int32(row[j] & FAR)) | is_closed[j]
                )  # The mask makes -0.0 into 0.
                edges[j] = edge
                chunk_least = min(chunk_least, edge)
            if chunk_least < least:
                least, nearest = chunk_least, low
        while shortest[nearest] != least:
            nearest += 1
        order[step], lengths[step] = nearest, least
