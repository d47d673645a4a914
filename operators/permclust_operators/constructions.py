"""Constructions that grow a path. Each takes O(n²) time at most, and O(n) memory."""

import numpy as np
from numpy.typing import NDArray

from permclust_operators.jit import inner_kernel, kernel
from permclust_operators.paths import FAR, INDEX, distances_of, steps_per_call, walk
from permclust_operators.protocols import Permutation, ProblemView
from permclust_operators.traits import declare


@declare(trusted=True)
def random_permutation(problem: ProblemView, rng: np.random.Generator) -> Permutation:
    """All the genes, the decoder's included, in a uniformly random order."""
    return rng.permutation(problem.n_genes)


@declare(trusted=True)
def nearest_neighbour(problem: ProblemView, rng: np.random.Generator) -> Permutation:
    """From a random point, go on to the nearest point that has not been visited."""
    return problem.complete(nearest_path(distances_of(problem), int(rng.random() * problem.n_points)))


def nearest_path(distances: NDArray[np.float32], first: int) -> Permutation:
    """The path of `nearest_neighbour` from the point ``first``."""
    n = len(distances)
    path, closed, step = np.full(n, first), np.zeros(n, np.int32), steps_per_call(n)
    for start in range(1, n, step):
        _visit(distances.view(np.int32), path, closed, start, min(start + step, n))
    return path


@declare(trusted=True)
def greedy_edge(problem: ProblemView, rng: np.random.Generator) -> Permutation:
    """Take edges shortest first, skipping any that would make a fork or a cycle. It draws nothing.

    Two pieces of path that are each other's nearest get joined whatever happens elsewhere. So a chain of
    nearest pieces finds the same edges without sorting, or even listing, all pairs of points.
    """
    bits, n = distances_of(problem).view(np.int32), problem.n_points
    edges, chain = np.empty((n - 1, 2), np.int64), np.zeros((n, 3), np.int64)
    other_end, closed = np.arange(n), np.zeros(n, np.int32)
    count, top = 0, 0
    while count < n - 1:
        count, top = _join(bits, edges, chain, other_end, closed, count, top, steps_per_call(n))
    return problem.complete(walk(edges, int(chain[0, 0])))


@inner_kernel
def _nearest(bits: NDArray[np.int32], point: int, closed: NDArray[np.int32]) -> int:
    """The least distance from ``point`` to a point that is not closed, packed with that point."""
    least = FAR << 32
    for j in range(len(closed)):
        least = min(least, (np.int64(bits[point, j] | closed[j]) & FAR) << 32 | j)  # type: ignore[assignment]
    return least


@kernel
def _visit(
    bits: NDArray[np.int32], path: Permutation, closed: NDArray[np.int32], start: int, stop: int
) -> None:
    for i in range(start, stop):
        closed[path[i - 1]] = FAR
        path[i] = _nearest(bits, path[i - 1], closed) & INDEX


@kernel
def _join(
    bits: NDArray[np.int32],
    edges: NDArray[np.int64],
    chain: NDArray[np.int64],
    other_end: NDArray[np.int64],
    closed: NDArray[np.int32],
    count: int,
    top: int,
    steps: int,
) -> tuple[int, int]:
    # A row of the chain is an end of a piece, the end in the row below that reached it, and their distance.
    # Distances fall strictly up the chain, so ties cannot loop. Only ends of pieces off the chain are open.
    for _ in range(steps):
        if count == len(edges):
            break
        end, reached_from = chain[top, 0], chain[top, 1]
        far_end = other_end[end]
        closed[end] = closed[far_end] = FAR
        origin, least = end, _nearest(bits, end, closed)
        if far_end != end:
            rival = _nearest(bits, far_end, closed)
            if rival < least:
                origin, least = far_end, rival
        if top == 0 or least >> 32 < chain[top, 2]:
            top += 1
            chain[top, 0], chain[top, 1], chain[top, 2] = least & INDEX, origin, least >> 32
            continue
        edges[count, 0], edges[count, 1] = reached_from, end
        count += 1
        new_end = other_end[reached_from]
        other_end[new_end], other_end[far_end] = far_end, new_end
        closed[new_end] = closed[far_end] = 0
        if top == 1:
            chain[0, 0] = new_end
        top = max(top - 2, 0)
    return count, top
