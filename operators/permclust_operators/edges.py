"""A crossover that passes on which genes are side by side, and not where they stand."""

import numpy as np
from numpy.typing import NDArray

from permclust_operators.crossovers import Children
from permclust_operators.jit import kernel
from permclust_operators.permutations import INT64, as_genes, positions
from permclust_operators.protocols import Permutation, ProblemView
from permclust_operators.traits import declare

_MOST_EDGES = 4  # A gene has two neighbours in each parent.


@declare(trusted=True)
def edge_recombination(
    a: Permutation, b: Permutation, problem: ProblemView, rng: np.random.Generator
) -> Children:
    """Edge recombination (Whitley, Starkweather and Fuquay, 1989), for open paths. Takes O(n).

    Each child begins as one parent does. It goes on to whichever of the last gene's unvisited neighbours,
    in either parent, has the fewest such neighbours itself. Ties are broken at random, and from a dead end
    it jumps to a random gene.
    """
    a, b = as_genes(a), as_genes(b)
    first, second = np.empty(len(a), INT64), np.empty(len(a), INT64)
    draws = rng.random((2, len(a)))
    _recombine(a, b, draws[0], first)
    _recombine(b, a, draws[1], second)
    return first, second


@kernel
def _recombine(a: Permutation, b: Permutation, draws: NDArray[np.float64], child: Permutation) -> None:
    n = len(a)
    where = positions(a, n)
    positions(b, n)
    beside = np.empty((n, _MOST_EDGES), np.int64)  # Gene g's unvisited neighbours are beside[g, :degree[g]].
    degree = np.zeros(n, np.int64)
    for i in range(n):
        child[i] = a[i]
    for i in range(1, n):
        _link(beside, degree, a[i - 1], a[i])
        if abs(where[b[i - 1]] - where[b[i]]) > 1:  # Otherwise it is an edge of `a` as well.
            _link(beside, degree, b[i - 1], b[i])

    for i in range(1, n):  # The unvisited genes are child[i:], and `where` follows them.
        last = child[i - 1]
        chosen = child[i + int(draws[i] * (n - i))]
        fewest = _MOST_EDGES
        n_tied = 0
        for slot in range(degree[last]):
            neighbour = beside[last, slot]
            _unlink(beside, degree, neighbour, last)
            if degree[neighbour] < fewest:
                fewest = degree[neighbour]
                n_tied = 0
            if degree[neighbour] == fewest:  # The row of `last` is spent, so the ties gather at its front.
                beside[last, n_tied] = neighbour
                n_tied += 1
        if n_tied:
            chosen = beside[last, int(draws[i] * n_tied)]
        displaced = child[i]
        child[where[chosen]] = displaced
        where[displaced] = where[chosen]
        child[i] = chosen


@kernel
def _link(beside: NDArray[np.int64], degree: NDArray[np.int64], gene: int, other: int) -> None:
    beside[gene, degree[gene]] = other
    beside[other, degree[other]] = gene
    degree[gene] += 1
    degree[other] += 1


@kernel
def _unlink(beside: NDArray[np.int64], degree: NDArray[np.int64], gene: int, visited: int) -> None:
    degree[gene] -= 1
    for slot in range(degree[gene]):
        if beside[gene, slot] == visited:
            beside[gene, slot] = beside[gene, degree[gene]]
