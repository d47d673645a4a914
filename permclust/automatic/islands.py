"""Keeps the small isolated groups of the stated problem from being lost in the choice of a geometry.

A random sample would miss them, and a vote that goes by agreement would hardly notice them.
"""

import numpy as np
from numpy.typing import NDArray

from permclust._support.arrays import sample_of
from permclust.automatic.candidates import Candidate
from permclust.metrics.base import Rows
from permclust.metrics.euclidean import Euclidean, Points
from permclust.metrics.scan import Scan
from permclust.problem import Problem


def sample_with(problem: Problem, kept: NDArray[np.bool_], size: int) -> Rows:
    """A random sample of the ``kept`` rows, and enough of each island for it to be seen."""
    sample = sample_of(np.flatnonzero(kept), size)
    if len(sample) < size:
        return sample
    islanders = problem.rows[problem.space.groups.some_islanders()]
    return np.union1d(sample, islanders[kept[islanders]])


def keeping_apart(candidates: list[Candidate], problem: Problem, rows: Points) -> list[Candidate]:
    """The ``candidates``, which label these ``rows``, in which no island shares a cluster with other rows."""
    if not problem.space.groups.islands:
        return candidates
    both = Euclidean(np.vstack([problem.space.points, rows]))
    points, others = np.split(np.arange(both.n_rows), [problem.n_points])
    nearest_point = Scan(both, points).nearest(others)[0]
    islands = [np.isin(nearest_point, island) for island in problem.space.groups.islands]
    return [one for one in candidates if all(_is_apart(island, one.labels) for island in islands)]


def _is_apart(island: NDArray[np.bool_], labels: Rows) -> bool:
    return not np.isin(labels[~island], labels[island]).any()
