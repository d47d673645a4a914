"""Crossovers that pass on segments and positions. Each takes O(n), and leaves the parents as they were."""

from collections.abc import Callable
from operator import index
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from permclust_operators.draws import below
from permclust_operators.jit import kernel
from permclust_operators.permutations import INT64, as_genes, positions, two_of
from permclust_operators.protocols import Permutation, ProblemView
from permclust_operators.traits import declare

Children: TypeAlias = tuple[Permutation, Permutation]


@declare(trusted=True)
def pmx(a: Permutation, b: Permutation, problem: ProblemView, rng: np.random.Generator) -> Children:
    """Partially mapped crossover (Goldberg and Lingle, 1985): `pmx_at` on a random segment."""
    start, stop = two_of(len(a) + 1, rng)
    return _cross(_pmx, a, b, start, stop)


@declare(trusted=True)
def ox(a: Permutation, b: Permutation, problem: ProblemView, rng: np.random.Generator) -> Children:
    """Order crossover (Davis, 1985): `ox_at` on a random segment."""
    start, stop = two_of(len(a) + 1, rng)
    return _cross(_ox, a, b, start, stop)


@declare(trusted=True)
def cx(a: Permutation, b: Permutation, problem: ProblemView, rng: np.random.Generator) -> Children:
    """Cycle crossover (Oliver, Smith and Holland, 1987): `cx_at` from the first position."""
    return _cross(_cx, a, b, 0, 1)


@declare(trusted=True)
def graft(a: Permutation, b: Permutation, problem: ProblemView, rng: np.random.Generator) -> Children:
    """`graft_at` on a random segment of up to half of the genes.

    A segment of a short tour is a region of neighbouring clusters. OX keeps its position, which may be
    another region's in the other parent; this puts it where the other parent visits that same region.
    """
    length = 1 + below(len(a) // 2, rng)
    start = below(len(a) - length + 1, rng)
    return _cross(_graft, a, b, start, start + length)


@declare(trusted=True)
def no_crossover(a: Permutation, b: Permutation, problem: ProblemView, rng: np.random.Generator) -> Children:
    """Copies of the parents: the control against which a crossover shows its worth."""
    return as_genes(a).copy(), as_genes(b).copy()


def pmx_at(a: ArrayLike, b: ArrayLike, start: int, stop: int) -> Children:
    """The parents exchange ``[start:stop]``, and genes that would occur twice are mapped through it.

    The first child has the segment of ``b``.
    """
    return _cross(_pmx, a, b, *_segment(a, start, stop))


def ox_at(a: ArrayLike, b: ArrayLike, start: int, stop: int) -> Children:
    """Each child keeps one parent's ``[start:stop]``, and takes the rest in the other parent's order.

    Reading and filling begin at ``stop`` and wrap round. The first child has the segment of ``a``.
    """
    return _cross(_ox, a, b, *_segment(a, start, stop))


def cx_at(a: ArrayLike, b: ArrayLike, start: int = 0) -> Children:
    """Each child keeps one parent's cycle through position ``start``, and takes the rest from the other.

    The first child has the cycle of ``a``. Every gene stands where it stood in one of the parents.
    """
    return _cross(_cx, a, b, *_segment(a, start, start + 1))


def graft_at(a: ArrayLike, b: ArrayLike, start: int, stop: int) -> Children:
    """Each child is one parent, with the genes of the other's ``[start:stop]`` gathered into that segment.

    The segment goes where the first of its two ends stood, and begins with that end. The first child has
    the segment of ``a``.
    """
    return _cross(_graft, a, b, *_segment(a, start, stop))


def _segment(a: ArrayLike, start: int, stop: int) -> tuple[int, int]:
    n = len(as_genes(a))
    if not 0 <= start <= stop <= n:
        raise ValueError(f"[{start}:{stop}] is not a segment of a permutation of length {n}")
    return index(start), index(stop)


def _cross(cross: Callable[..., None], a: ArrayLike, b: ArrayLike, start: int, stop: int) -> Children:
    a, b = as_genes(a), as_genes(b)
    first, second = np.empty(len(a), INT64), np.empty(len(a), INT64)
    if start > stop:
        start, stop = stop, start
    cross(a, b, start, stop, first, second)
    return first, second


@kernel
def _pmx(a: Permutation, b: Permutation, start: int, stop: int, c: Permutation, d: Permutation) -> None:
    in_a, in_b = positions(a, len(a)), positions(b, len(a))
    _swap_in(a, b, in_a, start, stop, c)
    _swap_in(b, a, in_b, start, stop, d)


@kernel
def _swap_in(
    base: Permutation, donor: Permutation, where: Permutation, start: int, stop: int, child: Permutation
) -> None:
    # Swapping each of the donor's genes into place gives the same child as following the mapping.
    for i in range(len(child)):
        child[i] = base[i]
    for i in range(start, stop):
        displaced, j = child[i], where[donor[i]]
        child[j], where[displaced] = displaced, j
        child[i] = donor[i]


@kernel
def _ox(a: Permutation, b: Permutation, start: int, stop: int, c: Permutation, d: Permutation) -> None:
    in_a, in_b = positions(a, len(a)), positions(b, len(a))
    _fill_round(a, b, in_a, start, stop, c)
    _fill_round(b, a, in_b, start, stop, d)


@kernel
def _fill_round(
    kept: Permutation, donor: Permutation, where: Permutation, start: int, stop: int, child: Permutation
) -> None:
    # Every gene is written, and the slot moves on only past those that belong: no branch to mispredict.
    # Stray writes land on the next free slot, or at the end on the segment, which is copied last.
    n = len(child)
    slot = stop - n  # Negative indices wrap round.
    for i in range(stop - n, stop):
        gene = donor[i]
        child[slot] = gene
        slot += (where[gene] < start) | (where[gene] >= stop)
    for i in range(start, stop):
        child[i] = kept[i]


@kernel
def _cx(a: Permutation, b: Permutation, start: int, stop: int, c: Permutation, d: Permutation) -> None:
    in_a = positions(a, len(a))
    positions(b, len(a))
    for i in range(len(a)):
        c[i], d[i] = b[i], a[i]
    i = start
    while c[i] != a[i]:
        c[i], d[i] = a[i], b[i]
        i = in_a[b[i]]


@kernel
def _graft(a: Permutation, b: Permutation, start: int, stop: int, c: Permutation, d: Permutation) -> None:
    in_a, in_b = positions(a, len(a)), positions(b, len(a))
    _gather(b, a, in_a, start, stop, c)
    _gather(a, b, in_b, start, stop, d)


@kernel
def _gather(
    base: Permutation, donor: Permutation, where: Permutation, start: int, stop: int, child: Permutation
) -> None:
    slot = 0
    placed = False
    for gene in base:
        at = where[gene]
        if at < start or at >= stop:
            child[slot] = gene
            slot += 1
        elif not placed and (at == start or at == stop - 1):
            step = 1 if at == start else -1
            for i in range(stop - start):
                child[slot + i] = donor[at + step * i]
            slot += stop - start
            placed = True
