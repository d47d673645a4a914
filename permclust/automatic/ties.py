"""Closes the gaps between recorded values, which would pass for gaps between clusters."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from permclust._support.arrays import Floats

_SEVERAL_GAPS = 4  # Fewer that are all the same, as between three groups in a row, are no sign of rounding.
_OFTEN = 0.1  # As for ten values that are equally common.


def steps(values: Floats) -> Floats:
    """The precision to which each column was recorded.

    That is the usual gap between its values, if most of several gaps are the same. Otherwise it is the least
    gap, and at most 1: a wider one is a real gap, and not rounding.
    """
    gaps = np.diff(np.sort(values, axis=0), axis=0)
    gaps[~(gaps > 0)] = np.inf
    gaps = np.sort(np.vstack([gaps, np.full(values.shape[1], np.inf)]), axis=0)
    n_gaps = np.isfinite(gaps).sum(axis=0)
    usual = gaps[(n_gaps - 1).clip(0) // 2, np.arange(values.shape[1])]
    are_regular = (2 * np.isclose(gaps, usual, atol=0).sum(axis=0) > n_gaps) & (n_gaps >= _SEVERAL_GAPS)
    return np.where(are_regular, usual, gaps[0].clip(max=1.0))


def unrounded(values: Floats, rng: np.random.Generator) -> Floats:
    """Each value anywhere within its rounding."""
    return values + steps(values) * rng.uniform(-0.5, 0.5, values.shape)


def are_discrete(values: Floats) -> NDArray[np.bool_]:
    """Marks the columns in which two rows often have the same value."""
    n = len(values)
    in_order = np.sort(values, axis=0)
    places = np.arange(n)[:, None]
    is_new = np.vstack([np.ones(values.shape[1], dtype=bool), in_order[1:] != in_order[:-1]])
    equals_before = places - np.maximum.accumulate(np.where(is_new, places, 0))
    return equals_before.sum(axis=0) >= _OFTEN * n * (n - 1) / 2


def as_gaussians(values: Floats, rng: np.random.Generator) -> Floats:
    """Gaussian columns with the same means, spreads and order, in which ties are broken at random.

    It is the distributional transform (Rüschendorf, 2009). No column then has a valley of its own.
    """
    ranks = np.lexsort([rng.random(values.shape), values], axis=0).argsort(axis=0)
    return values.mean(axis=0) + values.std(axis=0) * ndtri((ranks + 0.5) / len(values))
