"""Covers the points with small cells around seeds, as k-means++ does (Arthur and Vassilvitskii, 2007)."""

import numpy as np

from permclust._support.arrays import Floats
from permclust.view import ProblemView
from permclust_operators.draws import below, weighted
from permclust_operators.geometry import Geometry, squares_from
from permclust_operators.jit import vector_kernel
from permclust_operators.protocols import Labels

# In many dimensions all distances are much alike, so it takes a higher power of them to tell far from near.
# Each pair is the least coefficient of variation for which a power serves, and that power.
_POWER_BY_SPREAD = ((0.3, 2), (0.2, 4), (0.12, 8))
HIGHEST_POWER = 16
_DISTANCES_PER_CALL = 2**26  # Ctrl-C and the clock must wait for a call.


def cover(
    problem: ProblemView, count: int, power: int | None, rng: np.random.Generator
) -> tuple[Labels, int]:
    """Label each point by its nearest seed. Also returns the number of seeds: fewer only if points repeat.

    A seed is drawn by its weight, times a ``power`` of its distance from those before: 0, 2, 4, 8 or 16, or
    None to choose.
    """
    n = problem.n_points
    seed = below(n, rng)
    if power is None:
        power = _power_for(problem.distances_from(seed))
    labels = np.zeros(n, dtype=np.int64)
    nearest, weights, squares = np.empty((3, n))
    squares_from(problem.geometry, seed, nearest)
    made = 1
    while made < count:
        draws = rng.random(min(count - made, max(1, _DISTANCES_PER_CALL // n)))
        added = _add_seeds(problem.geometry, draws, power, made, labels, nearest, weights, squares)
        made += added
        if added < len(draws):
            break
    return labels, made


def _power_for(distances: np.ndarray) -> int:
    row = distances.astype(np.float64)
    total = row.sum()
    variation_squared = (row @ row) * len(row) / (total * total) - 1 if total else 0.0
    return next((power for least, power in _POWER_BY_SPREAD if variation_squared > least**2), HIGHEST_POWER)


@vector_kernel
def _add_seeds(
    geometry: Geometry,
    draws: Floats,
    power: int,
    first_label: int,
    labels: Labels,
    nearest: Floats,
    weights: Floats,
    squares: Floats,
) -> int:
    """Add a seed for each draw, while some point is off the seeds. ``nearest`` holds squared distances."""
    for i in range(len(draws)):
        for j in range(len(labels)):
            weight = nearest[j] if power else 1.0 * (nearest[j] > 0)
            weight *= weight if power > 2 else 1.0
            weight *= weight if power > 4 else 1.0
            weight *= weight if power > 8 else 1.0
            weights[j] = weight * geometry.weights[j]
        seed = weighted(weights, draws[i])
        if nearest[seed] == 0:
            return i
        squares_from(geometry, seed, squares)
        for j in range(len(labels)):
            square, least, label = squares[j], nearest[j], labels[j]
            nearest[j] = square if square < least else least
            labels[j] = first_label + i if square < least else label
    return len(draws)
