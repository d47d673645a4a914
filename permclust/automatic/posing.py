"""Poses the user's problem in a geometry, and solves it."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permclust import solver, threads
from permclust._support.arrays import Floats, Ints
from permclust.algorithms.kmeans import KMeans
from permclust.algorithms.linkage import Linkage
from permclust.algorithms.protocol import Algorithm
from permclust.automatic.geometry import Geometry
from permclust.automatic.noise import Background
from permclust.constraints import Capacity
from permclust.constraints.protocol import Constraint, Partition
from permclust.problem import Problem
from permclust.problem.specification import Specification
from permclust.reduction.points import Points
from permclust.reduction.reduce import POINTS_PER_CLUSTER
from permclust.result import Interrupted, Result
from permclust.stop import Stop
from permclust.view import ProblemView
from permclust_operators.protocols import Labels, Permutation

_SMALL_MATRIX = 4 * 2500**2  # Bytes. Where the geometry all but fixes the clusters, a sample will do.


@dataclass(frozen=True, eq=False)
class Clustering:
    """A search's ``result``, whose genes are the points in ``rows``, and what is to be reported with it.

    The ``geometry``, and the ``centroids`` in the user's own columns, are None where the metric was named.
    """

    result: Result
    rows: Ints
    geometry: Geometry | None = None
    evidence: str | None = None
    centroids: Floats | None = None
    notes: tuple[str, ...] = ()
    stability: Floats | None = None
    background: Background | None = None


@dataclass(frozen=True)
class Request:
    """What the user ``asked`` of the clusters, `solve`'s other arguments, and whether to find ``noise``."""

    asked: Specification
    algorithm: Algorithm | None = None
    stop: Stop | None = None
    seed: int | None = None
    progress: bool | None = None
    noise: bool = False

    def without(self, points: Points, is_unwanted: NDArray[np.bool_]) -> Points:
        """``points`` without some rows. Those in a pair stay, as do all if there is a user's constraint."""
        if self.asked.constraints or not is_unwanted.any():
            return points
        wanted = np.append(np.flatnonzero(~is_unwanted), self.asked.rules.named)
        return points.without(np.setdiff1d(np.arange(len(points)), points.owners[wanted]))

    def solve(self, problem: Problem, start: Permutation | None = None) -> Clustering:
        """What the search finds, or its best so far if Ctrl-C ends it."""
        try:
            result = solver.solve(
                problem, self.algorithm, self.stop, self.seed, progress=self.progress, start=start
            )
        except Interrupted as interrupt:
            result = interrupt.result
        return Clustering(result, problem.rows)


class _AsStated(Constraint):
    """A user's constraint, which sees the ``stated`` problem and its columns in whatever geometry."""

    def __init__(self, constraint: Constraint, stated: Problem) -> None:
        self._constraint, self._stated, self._scorer = constraint, stated, stated.scorer()
        self.needs_every_partition = constraint.needs_every_partition

    @property
    def name(self) -> str:
        return self._constraint.name

    def violation(self, partition: Partition) -> float:
        return self._constraint.violation(self._scorer.partition(partition.labels))

    def capacity(self, problem: ProblemView) -> Capacity | None:
        return self._constraint.capacity(self._stated)

    def violations_from(self, problem: ProblemView) -> NDArray[Any] | None:
        return self._constraint.violations_from(self._stated)

    def repair(self, partition: Partition) -> Labels:
        return self._constraint.repair(self._scorer.partition(partition.labels))


def search(
    stated: Problem,
    kept: Points,
    geometry: Geometry,
    request: Request,
    guess: Callable[[Floats], Labels] | None = None,
) -> Clustering:
    """Cluster the ``kept`` points of the ``stated`` problem in ``geometry``, from any ``guess`` at their
    labels.
    """
    asked = replace(
        request.asked, constraints=tuple(_AsStated(one, stated) for one in request.asked.constraints)
    )
    points = replace(kept, metric_setting=geometry.metric, embedding=geometry if geometry.scaling else None)
    if guess is None:
        return replace(request.solve(Problem.of(points, asked)), geometry=geometry)

    # In a learned geometry the clusters are all but fixed, and need no safeguards.
    asked = replace(sparing(asked), safeguards=asked.safeguards and geometry.model is None)
    islanders = kept.owners[islanders_of(stated)]
    # Threads work out the coordinates of many rows, a block at a time.
    with threads.one_blas_thread() if stated.sampled else nullcontext():
        problem = Problem.of(points, asked, required=islanders[islanders >= 0])
        makes_its_own_starts = isinstance(request.algorithm, KMeans | Linkage)
        start = None if makes_its_own_starts else problem.join(guess(problem.space.points))
        return replace(request.solve(problem, start), geometry=geometry)


def islanders_of(stated: Problem) -> Ints:
    """Enough rows of each small isolated group to show it. A random sample would miss them."""
    return stated.rows[stated.space.groups.some_islanders()]


def sparing(asked: Specification) -> Specification:
    """The same with a small matrix, unless that could not hold its clusters or serve its rules."""
    if asked.has_rules:
        return asked
    enough = max(_SMALL_MATRIX, 4 * (POINTS_PER_CLUSTER * asked.fewest) ** 2)
    return replace(asked, memory_limit=min(enough, asked.memory_limit))
