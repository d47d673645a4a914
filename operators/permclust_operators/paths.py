"""What the constructions share."""

import numpy as np
from numpy.typing import NDArray

from permclust_operators.jit import kernel
from permclust_operators.protocols import Permutation, ProblemView

#: Distances are never negative, so their float32 bits sort as integers do, and a search for the least
#: vectorises once the bits and the index are packed in one integer. These bits sort after every distance.
FAR = 0x7FFFFFFF
#: The part of a packed integer that holds the index.
INDEX = 0xFFFFFFFF


def distances_of(problem: ProblemView) -> NDArray[np.float32]:
    """The problem's matrix, in the one form that the kernels read."""
    distances = np.ascontiguousarray(problem.distances, dtype=np.float32)
    if distances.shape != (problem.n_points, problem.n_points):
        raise ValueError(f"{problem.n_points} points cannot have distances of shape {distances.shape}")
    return distances


def steps_per_call(n_points: int) -> int:
    """How many O(n) steps a kernel takes before it returns, so that Ctrl-C gets through."""
    return max(1, 2**23 // n_points)


@kernel
def walk(edges: NDArray[np.int64], start: int) -> Permutation:
    """The points of a path in order, given one of its ends and its edges in any order and direction."""
    n = len(edges) + 1
    beside = np.zeros(n, np.int64)  # The sum of the points beside each one.
    for edge in range(n - 1):
        beside[edges[edge, 0]] += edges[edge, 1]
        beside[edges[edge, 1]] += edges[edge, 0]
    path = np.zeros(n, np.int64)
    previous, point = 0, start
    for i in range(n):
        path[i] = point
        previous, point = point, beside[point] - previous
    return path
