"""Lloyd's steps (1982), for any kind of centre."""

from collections.abc import Callable

import numpy as np

from permclust._support.arrays import Floats, plain
from permclust_operators.adoption import fill_centres
from permclust_operators.protocols import Labels

_MOST_STEPS = 30  # They need not end in every metric, and the last of many change little.


def lloyd_steps(labels: Labels, nearest_centres: Callable[[Labels], Labels]) -> list[Labels]:
    """``labels``, and what follows as each point goes to its nearest centre, until none moves."""
    steps = [labels]
    for _ in range(_MOST_STEPS):
        step = nearest_centres(steps[-1])
        if np.array_equal(step, steps[-1]):
            break
        steps.append(step)
    return steps


def means_of(points: Floats, labels: Labels) -> Floats:
    """The mean of each cluster."""
    k = int(labels.max()) + 1
    means = np.empty((k, points.shape[1]))
    fill_centres(plain(points), np.ones(len(points)), plain(labels), means, np.empty(k))
    return means
