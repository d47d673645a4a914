"""The arithmetic of swap-sequence particle swarms (Wang, Huang, Zhou and Pang, 2003).

A swap sequence is an int64 array of shape (m, 2). Each row exchanges the genes at two positions, and
sequences are added by ``numpy.concatenate``.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from permclust_operators.jit import kernel
from permclust_operators.permutations import INT64, as_genes, positions
from permclust_operators.protocols import Permutation

Swaps: TypeAlias = NDArray[np.int64]


def difference(target: ArrayLike, source: ArrayLike) -> Swaps:
    """The basic swap sequence, a shortest one that turns ``source`` into ``target``. Takes O(n)."""
    target = as_genes(target)
    swaps = np.empty((len(target), 2), INT64)
    return swaps[: _difference(target, as_genes(source), swaps)]


def apply_swaps(permutation: ArrayLike, swaps: ArrayLike) -> Permutation:
    """A copy of ``permutation`` after each of ``swaps`` in turn."""
    moved, swaps = as_genes(permutation).copy(), _as_swaps(swaps)
    positions(moved, len(moved))
    _apply(moved, swaps, np.zeros(len(swaps)), 1.0)
    return moved


def thin(swaps: ArrayLike, probability: float, rng: np.random.Generator) -> Swaps:
    """Keep each swap with ``probability``: the product of a number and a swap sequence."""
    swaps = _as_swaps(swaps)
    return swaps[rng.random(len(swaps)) < _as_probability("probability", probability)]


def reduce_swaps(swaps: ArrayLike) -> Swaps:
    """The basic sequence with the same effect as ``swaps``. It has fewer swaps than there are genes."""
    swaps = _as_swaps(swaps)
    if (swaps < 0).any():
        raise ValueError("a swap names a negative position")
    if not len(swaps):
        return swaps.copy()
    touched, renumbered = np.unique(swaps, return_inverse=True)
    identity = np.arange(len(touched))
    return touched[difference(apply_swaps(identity, renumbered.reshape(-1, 2)), identity)]


def fly(
    position: ArrayLike,
    velocity: ArrayLike,
    personal_best: ArrayLike,
    global_best: ArrayLike,
    rng: np.random.Generator,
    inertia: float = 1.0,
) -> tuple[Permutation, Swaps]:
    """One step of a particle: v ← v ⊕ α(p − x) ⊕ β(g − x), reduced, and then x ← x + v.

    α and β are drawn from [0, 1], and each swap of their term is kept with that probability.

    Parameters
    ----------
    position, personal_best, global_best
        The permutations x, p and g.
    velocity
        The swap sequence v, which may be empty.
    rng
        The run's generator.
    inertia
        The probability of keeping each swap of the old velocity.

    Returns
    -------
    tuple
        The new position and the new velocity.
    """
    position, velocity = as_genes(position), _as_swaps(velocity)
    if inertia != 1:
        velocity = thin(velocity, _as_probability("inertia", inertia), rng)
    moved, swaps = position.copy(), np.empty((len(position), 2), INT64)
    draws = rng.random((2, len(position)))
    count = _fly(position, velocity, as_genes(personal_best), as_genes(global_best), draws, moved, swaps)
    return moved, swaps[:count]


def _as_swaps(swaps: ArrayLike) -> Swaps:
    array = np.asarray(swaps)
    if array.ndim == 2 and array.shape[1] == 2 and array.dtype.kind in "iu":
        return array if array.dtype is INT64 else array.astype(INT64)
    if array.size:
        raise ValueError(f"swaps are pairs of integers, not {array.dtype} of shape {array.shape}")
    return np.empty((0, 2), INT64)


def _as_probability(name: str, value: float) -> float:
    if not 0 <= value <= 1:
        raise ValueError(f"{name} must be from 0 to 1, not {value!r}")
    return value


@kernel
def _difference(target: Permutation, source: Permutation, swaps: Swaps) -> int:
    n = len(source)
    where = positions(source, n)
    current = positions(target, n)  # Called for its check; the array is then reused.
    for i in range(n):
        current[i] = source[i]
    count = 0
    for i in range(n):
        displaced, j = current[i], where[target[i]]
        current[j], where[displaced] = displaced, j
        swaps[count, 0], swaps[count, 1] = i, j
        count += i != j
    return count


@kernel
def _apply(genes: Permutation, swaps: Swaps, draws: NDArray[np.float64], probability: float) -> None:
    for k in range(len(swaps)):
        i, j = swaps[k, 0], swaps[k, 1]
        if min(i, j) < 0 or max(i, j) >= len(genes):
            raise ValueError("a swap names a position outside the permutation")
        j = i + (j - i) * (draws[k] < probability)  # A dropped swap exchanges i with itself: no branch.
        genes[i], genes[j] = genes[j], genes[i]


@kernel
def _fly(
    x: Permutation,
    velocity: Swaps,
    p: Permutation,
    g: Permutation,
    draws: NDArray[np.float64],
    moved: Permutation,
    swaps: Swaps,
) -> int:
    # A difference has at most n - 1 swaps, which leaves the last draw of each row for α or β.
    _apply(moved, velocity, np.zeros(len(velocity)), 1.0)
    _apply(moved, swaps[: _difference(p, x, swaps)], draws[0], draws[0, -1])
    _apply(moved, swaps[: _difference(g, x, swaps)], draws[1], draws[1, -1])
    return _difference(moved, x, swaps)
