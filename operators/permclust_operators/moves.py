"""Small random changes: the mutations of a GA, and the neighbourhoods of tabu search.

Each returns a new array in O(n). It differs from its input, but for `no_mutation` or with only one gene.
"""

import numpy as np
from numpy.typing import NDArray

from permclust_operators.jit import kernel
from permclust_operators.permutations import as_genes, positions, two_from, two_of
from permclust_operators.protocols import Permutation, ProblemView
from permclust_operators.traits import declare


def _two_opt_many(
    permutation: Permutation, count: int, problem: ProblemView, rng: np.random.Generator
) -> NDArray[np.int64]:
    """The results of ``count`` calls of `two_opt`, as rows."""
    children = np.tile(as_genes(permutation), (count, 1))
    n = children.shape[1]
    if n > 1:
        pairs = (rng.random(count) * (n * (n - 1))).astype(np.int64)
        _two_opt_each(children, *two_from(pairs, n))
    return children


@declare(trusted=True, many=_two_opt_many)
def two_opt(permutation: Permutation, problem: ProblemView, rng: np.random.Generator) -> Permutation:
    """Reverse a segment of two or more genes (Croes, 1958)."""
    child = as_genes(permutation).copy()
    i, j = two_of(len(child), rng)
    _two_opt(child, i, j)
    return child


@declare(trusted=True)
def swap(permutation: Permutation, problem: ProblemView, rng: np.random.Generator) -> Permutation:
    """Exchange two genes."""
    child = as_genes(permutation).copy()
    i, j = two_of(len(child), rng)
    _swap(child, i, j)
    return child


@declare(trusted=True)
def insertion(permutation: Permutation, problem: ProblemView, rng: np.random.Generator) -> Permutation:
    """Move one gene to another position."""
    child = as_genes(permutation).copy()
    source, target = two_of(len(child), rng)
    _or_opt(child, source, target, 1)
    return child


@declare(trusted=True)
def or_opt(permutation: Permutation, problem: ProblemView, rng: np.random.Generator) -> Permutation:
    """Move a segment of one to three genes to another position, keeping its direction (Or, 1976)."""
    child = as_genes(permutation).copy()
    length = 1 + int(rng.random() * min(3, len(child) - 1))
    source, target = two_of(len(child) - length + 1, rng)
    _or_opt(child, source, target, length)
    return child


@declare(trusted=True)
def neighbour_two_opt(
    permutation: Permutation, problem: ProblemView, rng: np.random.Generator
) -> Permutation:
    """Reverse the segment that brings a point beside one of its nearest neighbours.

    Where every point is beside all its neighbours already, this is `two_opt`.
    """
    child = as_genes(permutation).copy()
    if _neighbour_two_opt(child, problem.neighbours, rng.random()):
        return child
    return two_opt(child, problem, rng)


@declare(trusted=True)
def neighbour_insertion(
    permutation: Permutation, problem: ProblemView, rng: np.random.Generator
) -> Permutation:
    """Move a point to just before or just after one of its nearest neighbours.

    Where every point is beside all its neighbours already, this is `insertion`.
    """
    child = as_genes(permutation).copy()
    if _neighbour_insertion(child, problem.neighbours, rng.random()):
        return child
    return insertion(child, problem, rng)


@declare(trusted=True)
def neighbour_or_opt(permutation: Permutation, problem: ProblemView, rng: np.random.Generator) -> Permutation:
    """Move a segment that ends at a point, so that this point comes beside one of its nearest neighbours.

    The length is log-uniform, so both a few points and whole clusters get moved.
    Where every point is beside all its neighbours already, this is `or_opt`.
    """
    child = as_genes(permutation).copy()
    if _neighbour_or_opt(child, problem.neighbours, rng.random(), rng.random()):
        return child
    return or_opt(child, problem, rng)


@declare(trusted=True)
def no_mutation(permutation: Permutation, problem: ProblemView, rng: np.random.Generator) -> Permutation:
    """A copy of the permutation: the control against which a mutation shows its worth."""
    return as_genes(permutation).copy()


@kernel
def _two_opt(genes: Permutation, i: int, j: int) -> None:
    positions(genes, len(genes))
    reverse(genes, i, j)


@kernel
def _two_opt_each(children: NDArray[np.int64], i: NDArray[np.int64], j: NDArray[np.int64]) -> None:
    for row in range(len(children)):
        reverse(children[row], i[row], j[row])


@kernel
def _swap(genes: Permutation, i: int, j: int) -> None:
    positions(genes, len(genes))
    genes[i], genes[j] = genes[j], genes[i]


@kernel
def _or_opt(genes: Permutation, source: int, target: int, length: int) -> None:
    positions(genes, len(genes))
    if source < target:
        for k in range(length - 1, -1, -1):
            _slide(genes, source + k, target + k)
    else:
        for k in range(length):
            _slide(genes, source + k, target + k)


@kernel
def _neighbour_two_opt(genes: Permutation, neighbours: NDArray[np.int64], draw: float) -> bool:
    i, j, side = _parted_neighbours(genes, neighbours, draw)
    if i == j:
        return False
    reverse(genes, min(i, j) + side, max(i, j) + side - 1)
    return True


@kernel
def _neighbour_insertion(genes: Permutation, neighbours: NDArray[np.int64], draw: float) -> bool:
    i, j, side = _parted_neighbours(genes, neighbours, draw)
    _slide(genes, i, j + side - (i < j))
    return i != j


@kernel
def _neighbour_or_opt(
    genes: Permutation, neighbours: NDArray[np.int64], draw: float, length_draw: float
) -> bool:
    i, j, side = _parted_neighbours(genes, neighbours, draw)
    if i == j:
        return False
    towards = 1 if i < j else -1
    if side:  # The segment runs from the point away from the neighbour.
        room = i + 1 if i < j else len(genes) - i
        far_end = i - towards * (int((room + 1) ** length_draw) - 1)
        reverse(genes, far_end, i)
        reverse(genes, i + towards, j - towards)
        reverse(genes, far_end, j - towards)
    else:  # It runs towards the neighbour, and lands beyond it.
        room = abs(j - i)
        far_end = i + towards * (int((room + 1) ** length_draw) - 1)
        reverse(genes, i, far_end)
        reverse(genes, far_end + towards, j)
        reverse(genes, i, j)
    return True


@kernel
def _parted_neighbours(
    genes: Permutation, neighbours: NDArray[np.int64], draw: float
) -> tuple[int, int, int]:
    """The positions of a point and a neighbour not beside it, and a random bit; zeros if there is none."""
    where = positions(genes, len(genes))
    n_points, width = neighbours.shape
    pairs = n_points * width
    choice = int(draw * 2 * pairs)
    for step in range(pairs):
        pair = (choice // 2 + step) % pairs
        point, neighbour = pair // width, neighbours[pair // width, pair % width]
        if n_points > len(genes) or neighbour < 0 or neighbour >= n_points:
            raise ValueError("the permutation does not hold all of the problem's points and their neighbours")
        if abs(where[point] - where[neighbour]) > 1:
            return where[point], where[neighbour], choice % 2
    return 0, 0, 0


@kernel
def reverse(genes: Permutation, i: int, j: int) -> None:
    """Reverse the genes from position i to position j, both included, in place."""
    low, high = min(i, j), max(i, j)
    for k in range((high - low + 1) // 2):
        genes[low + k], genes[high - k] = genes[high - k], genes[low + k]


@kernel
def _slide(genes: Permutation, source: int, target: int) -> None:
    gene = genes[source]
    for i in range(source, target):
        genes[i] = genes[i + 1]
    for i in range(source, target, -1):
        genes[i] = genes[i - 1]
    genes[target] = gene
