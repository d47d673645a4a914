"""Constructions that grow a closed tour (Rosenkrantz, Stearns and Lewis, 1977).

Each starts from a random point, inserts every other point where it lengthens the tour least, and opens
the tour at its longest edge. They differ in which point comes next, and take O(n) memory.
"""

import numpy as np
from numpy.typing import NDArray

from permclust_operators.jit import kernel
from permclust_operators.paths import FAR, INDEX, distances_of, steps_per_call, walk
from permclust_operators.protocols import Permutation, ProblemView
from permclust_operators.traits import declare

Matrix = NDArray[np.float32]
Integers = NDArray[np.int64]
Floats = NDArray[np.float64]


@declare(trusted=True)
def nearest_insertion(problem: ProblemView, rng: np.random.Generator) -> Permutation:
    """Insert next the point nearest to the tour. Takes O(n²)."""
    return _insert_in_order(problem, _order_by_gap(problem, rng, flip=0))


@declare(trusted=True)
def farthest_insertion(problem: ProblemView, rng: np.random.Generator) -> Permutation:
    """Insert next the point farthest from the tour. Takes O(n²)."""
    return _insert_in_order(problem, _order_by_gap(problem, rng, flip=FAR))


@declare(trusted=True)
def arbitrary_insertion(problem: ProblemView, rng: np.random.Generator) -> Permutation:
    """Insert the points in random order. Takes O(n²)."""
    return _insert_in_order(problem, rng.permutation(problem.n_points))


@declare(trusted=True)
def cheapest_insertion(problem: ProblemView, rng: np.random.Generator) -> Permutation:
    """Insert next the point that lengthens the tour least.

    Each point remembers its best edge. When that edge is split, the old cost stays as a lower bound, and the
    point looks along the tour again only if that bound is the least. That happens a few times a point, so
    this takes about O(n²).
    """
    distances, n = distances_of(problem), problem.n_points
    first = int(rng.random() * n)
    edges, lengths = np.full((n, 2), first), np.zeros(n)
    costs, best_edge = 2 * distances[first].astype(np.float64), np.zeros(n, np.int64)
    costs[first] = np.nan
    size = 1
    while size < n:
        size = _insert_cheapest(distances, edges, lengths, costs, best_edge, size, steps_per_call(n))
    return _opened(problem, edges, lengths)


def _order_by_gap(problem: ProblemView, rng: np.random.Generator, flip: int) -> Permutation:
    bits, n = distances_of(problem).view(np.int32), problem.n_points
    order, gaps = np.full(n, int(rng.random() * n)), np.full(n, FAR, np.int32)
    step = steps_per_call(n)
    for start in range(1, n, step):
        _choose(bits, order, gaps, flip, start, min(start + step, n))
    return order


def _insert_in_order(problem: ProblemView, order: Permutation) -> Permutation:
    distances, n = distances_of(problem), problem.n_points
    edges, lengths = np.full((n, 2), order[0]), np.zeros(n)
    step = steps_per_call(n)
    for start in range(1, n, step):
        _insert(distances, edges, lengths, order, start, min(start + step, n))
    return _opened(problem, edges, lengths)


def _opened(problem: ProblemView, edges: Integers, lengths: Floats) -> Permutation:
    longest = lengths.argmax()
    return problem.complete(walk(np.delete(edges, longest, axis=0), int(edges[longest, 1])))


@kernel
def _choose(
    bits: NDArray[np.int32], order: Permutation, gaps: NDArray[np.int32], flip: int, start: int, stop: int
) -> None:
    # A chosen point has the gap -1, whose sign bit sorts it last. Flipping the other bits reverses the order.
    for i in range(start, stop):
        point, least = order[i - 1], INDEX << 31
        gaps[point] = -1
        for j in range(len(gaps)):
            gap = min(np.int64(gaps[j]), np.int64(bits[point, j]) & FAR)
            gaps[j] = gap
            least = min(least, ((gap ^ flip) & INDEX) << 31 | j)  # type: ignore[assignment]
        order[i] = least & FAR


@kernel
def _best_edge(
    distances: Matrix, edges: Integers, lengths: Floats, size: int, point: int
) -> tuple[int, float]:
    best, least = 0, np.inf
    for edge in range(size):
        cost = np.float64(distances[point, edges[edge, 0]]) + distances[point, edges[edge, 1]] - lengths[edge]
        if cost < least:
            best, least = edge, cost
    return best, least


@kernel
def _split(distances: Matrix, edges: Integers, lengths: Floats, size: int, point: int, edge: int) -> None:
    tail, head = edges[edge, 0], edges[edge, 1]
    edges[edge, 1], lengths[edge] = point, distances[point, tail]
    edges[size, 0], edges[size, 1], lengths[size] = point, head, distances[point, head]


@kernel
def _insert(
    distances: Matrix, edges: Integers, lengths: Floats, order: Permutation, start: int, stop: int
) -> None:
    for size in range(start, stop):
        edge, _ = _best_edge(distances, edges, lengths, size, order[size])
        _split(distances, edges, lengths, size, order[size], edge)


@kernel
def _insert_cheapest(
    distances: Matrix,
    edges: Integers,
    lengths: Floats,
    costs: Floats,
    best_edge: Integers,
    size: int,
    steps: int,
) -> int:
    # A point on the tour costs NaN, which loses every comparison. A best edge of -1 marks a lower bound.
    n = len(costs)
    for _ in range(steps):
        if size == n:
            break
        point, least = 0, np.inf
        for j in range(n):
            if costs[j] < least:
                point, least = j, costs[j]
        edge = best_edge[point]
        if edge < 0:
            best_edge[point], costs[point] = _best_edge(distances, edges, lengths, size, point)
            continue
        tail, head = edges[edge, 0], edges[edge, 1]
        _split(distances, edges, lengths, size, point, edge)
        costs[point] = np.nan
        before, after = lengths[edge], lengths[size]
        for j in range(n):
            to_point = np.float64(distances[point, j])
            first, second = to_point + distances[tail, j] - before, to_point + distances[head, j] - after
            cost, new = (first, edge) if first < second else (second, size)
            old = -1 if best_edge[j] == edge else best_edge[j]
            best_edge[j], costs[j] = (new, cost) if cost <= costs[j] else (old, costs[j])
        size += 1
    return size
