"""Thins out the points of very large data, of which a plot could show no more."""

import numpy as np
from numpy.typing import NDArray

from permclust._support import partitions
from permclust._support.arrays import Ints

_LEAST_OF_A_CLUSTER = 200  # So that a small cluster is still seen.


def thinned(labels: Ints, most: int) -> NDArray[np.bool_]:
    """Marks about ``most`` random rows, or all if there are no more. It marks no outlier."""
    sizes = partitions.sizes(labels)
    shares = np.maximum(most / sizes.sum(), _LEAST_OF_A_CLUSTER / sizes)
    return (labels >= 0) & (np.random.default_rng(0).random(len(labels)) < shares[labels])
