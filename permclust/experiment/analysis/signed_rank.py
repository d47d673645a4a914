"""The p-value of Wilcoxon's signed-rank test (1945), exact also where ranks are tied.

SciPy turns to a normal approximation for ties among more than 13 pairs. That finds differences that are
not there, and runs which end in the same few optima are full of ties.
"""

import math

import numpy as np
from numpy.typing import NDArray
from scipy import stats

#: The exact sum takes up to n³/2 additions. Beyond this many pairs the normal curve is as good.
MOST_EXACT_PAIRS = 500


def p_value(signed_ranks: NDArray[np.float64]) -> float:
    """The chance of a sum of ranks as one-sided as this, either way, if each sign were a coin's toss."""
    if len(signed_ranks) == 0:
        return 1.0
    # Tied ranks end in .5, so twice a rank is whole. A common factor changes no chance.
    weights = np.rint(2 * np.abs(signed_ranks)).astype(np.int64)
    weights //= np.gcd.reduce(weights)
    smaller_sum = int(min(weights[signed_ranks > 0].sum(), weights[signed_ranks < 0].sum()))
    if len(weights) <= MOST_EXACT_PAIRS:
        tail = _exact_tail(weights, smaller_sum)
    else:
        tail = _normal_tail(weights, smaller_sum)
    return min(1.0, 2 * tail)


def _exact_tail(weights: NDArray[np.int64], most: int) -> float:
    """The chance that a random subset of ``weights`` sums to ``most`` or less."""
    chance_of_sum = np.zeros(most + 1)
    chance_of_sum[0] = 1.0
    for weight in weights:
        # Each sum is reached without this weight, or with it from a sum that much lower.
        chance_of_sum[weight:] += chance_of_sum[:-weight]
        chance_of_sum /= 2
    return float(chance_of_sum.sum())


def _normal_tail(weights: NDArray[np.int64], most: int) -> float:
    mean = weights.sum() / 2
    deviation = math.sqrt(np.square(weights, dtype=np.float64).sum()) / 2
    return float(stats.norm.cdf(most + 0.5, mean, deviation))  # The half corrects for continuity.
