"""The p-value of the rank-sum test (Wilcoxon, 1945; Mann and Whitney, 1947), exact also where ranks are tied.

SciPy's exact method makes no correction for ties, and runs which end in the same few optima are full of them.
Its permutation method does, but visits all 184,756 splits of ten runs and ten. So here the splits are
counted by their sums, which gives the same p.
"""

import math

import numpy as np
from scipy import stats

from permclust._support.arrays import Floats

#: 100 runs against 100, whose exact p takes up to 4e8 additions. Beyond that the normal curve is used.
MOST_EXACT_PAIRS = 10_000


def p_value(first: Floats, second: Floats) -> float:
    """Twice the chance of a split of ranks as one-sided as this. Each sample has its ranks among both."""
    n_distinct = len(np.union1d(first, second))
    if n_distinct == 1:
        return 1.0
    if len(first) * len(second) > MOST_EXACT_PAIRS:
        return float(stats.mannwhitneyu(first, second, method="asymptotic").pvalue)
    if n_distinct == len(first) + len(second):
        return float(stats.mannwhitneyu(first, second, method="exact").pvalue)
    return _exact_with_ties(*sorted((first, second), key=len))


def least_p_value(ranks: Floats, n_first: int) -> float:
    """The least p that any split of ``ranks``, into ``n_first`` and the rest, could give."""
    rising = np.sort(ranks)
    extreme_splits = []
    for ordered in (rising, rising[::-1]):
        # The first sample takes one end. Its only choice is among those tied with its last.
        is_tied = ordered == ordered[n_first - 1]
        extreme_splits.append(math.comb(int(is_tied.sum()), int(is_tied[:n_first].sum())))
    return min(1.0, 2 * min(extreme_splits) / math.comb(len(ranks), n_first))


def _exact_with_ties(smaller: Floats, larger: Floats) -> float:
    size, ranks = len(smaller), np.concatenate([smaller, larger])
    if smaller.mean() > larger.mean():  # Only the sums up to the sample's own are counted, so make it low.
        ranks = len(ranks) + 1 - ranks
    weights = np.rint(2 * ranks).astype(np.int64)  # Tied ranks end in .5, so twice a rank is whole.
    observed = int(weights[:size].sum())
    subsets = np.zeros((size + 1, observed + 1))  # How many have each size and each sum.
    subsets[0, 0] = 1
    for weight in weights:
        subsets[1:, weight:] += subsets[:-1, :-weight]
    chance_of_sum = subsets[size] / float(math.comb(len(ranks), size))
    at_most, at_least = chance_of_sum.sum(), 1 - chance_of_sum[:-1].sum()
    return min(1.0, 2 * float(min(at_most, at_least)))
