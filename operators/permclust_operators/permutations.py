"""The checks and the random draw that every operator starts with."""

from typing import Any

import numpy as np

from permclust_operators.jit import kernel
from permclust_operators.protocols import Permutation

INT64 = np.dtype(np.int64)


def as_genes(values: Any) -> Permutation:
    """``values`` as a flat int64 array, without a copy where it is one. `positions` checks the genes."""
    array = np.asarray(values)
    if array.dtype is INT64 and array.ndim == 1 and len(array):
        return array
    if array.dtype.kind not in "iu" or array.ndim != 1 or not len(array):
        raise ValueError(
            f"a permutation is a flat sequence of integers, not {array.dtype} of shape {array.shape}"
        )
    return array.astype(np.int64)


@kernel
def positions(permutation: Permutation, n: int) -> Permutation:
    """Where each gene stands. Raises ValueError unless ``permutation`` holds each of 0 to n-1 once."""
    if len(permutation) != n:
        raise ValueError("the permutations differ in length")
    where = np.empty(n, np.int64)
    for gene in range(n):
        where[gene] = -1
    for i in range(n):
        gene = permutation[i]
        if gene < 0 or gene >= n or where[gene] >= 0:
            raise ValueError("not a permutation: each number from 0 to its length less 1 must occur once")
        where[gene] = i
    return where


def two_of(count: int, rng: np.random.Generator) -> tuple[int, int]:
    """Two different numbers below ``count``, in random order, from one draw; (0, 0) if there is only 0."""
    if count < 2:
        return 0, 0
    return two_from(int(rng.random() * (count * (count - 1))), count)


def two_from(number: Any, count: int) -> tuple[Any, Any]:
    """The two different numbers below ``count`` that ``number`` stands for. It may be an array."""
    i, j = divmod(number, count - 1)
    return i, j + (j >= i)
