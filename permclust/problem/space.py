"""The points in the search, and the distances between them."""

import math
import operator
from functools import cached_property
from typing import Any, cast

import numpy as np

from permclust import threads
from permclust._support import memory
from permclust._support.arrays import Floats, Ints, Matrix, frozen
from permclust._support.sparse import is_sparse
from permclust.clusters.means import ClusterMeans
from permclust.clusters.sums import THREADED_ENTRIES, ClusterSums, row_totals
from permclust.clusters.table import ClusterTable
from permclust.metrics.scale import exponent_for
from permclust.problem import proximity
from permclust.problem.groups import Groups, find_groups
from permclust.problem.rows import RowMap
from permclust_operators.constructions import nearest_path
from permclust_operators.geometry import Geometry, squared_distances

_DELEGATES = 32  # The points that stand for a group, where a rough answer will do.


class SearchSpace:
    """A space whose operators read a matrix of distances. Everything is built when it is first needed."""

    #: The points on which a default run begins, if there are over twice as many.
    first_sample = 2500

    def __init__(self, row_map: RowMap, groups: Groups | None = None) -> None:
        self.row_map = row_map
        self.n_points = len(row_map.rows)
        self.known_groups = groups

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.row_map, self.known_groups)  # The rest is quicker to build than to send.

    def prepare(self) -> None:
        """Build what every run needs."""
        _ = self.geometry, self.totals, self.neighbours, self.path

    @cached_property
    def distances(self) -> Matrix:
        """The read-only float32 matrix."""
        n = self.n_points
        memory.require(4 * n * n, f"the matrix of {n:,} points", "a lower memory_limit searches a sample")
        return frozen(self.row_map.kept.metric.matrix(self.row_map.sample))

    @cached_property
    def totals(self) -> Floats:
        """The sum of each row of the matrix."""
        return row_totals(self.distances)

    @cached_property
    def neighbours(self) -> Ints:
        """Each point's nearest other points, nearest first."""
        return frozen(proximity.neighbours(self.distances))

    @cached_property
    def path(self) -> Ints:
        """A short path through the points, which orders each cluster when labels are encoded."""
        return nearest_path(self.distances, 0)

    @property
    def groups(self) -> Groups:
        """The groups that are plain without a search: those given, or else those in this space's metric."""
        if self.known_groups is None:
            distances = self.distances
            # Each of these reads the matrix step by step on one core, and nearly every run needs both.
            surveys = [lambda: find_groups(distances), lambda: self.path]
            is_large = distances.size > THREADED_ENTRIES
            groups, _ = threads.in_order(operator.call, surveys, threaded=is_large)
            self.known_groups = cast(Groups, groups)
        return self.known_groups

    @cached_property
    def geometry(self) -> Geometry:
        """The distances in the form that kernels read."""
        return Geometry.of_matrix(self.distances)

    @cached_property
    def points(self) -> Floats:
        """The points' rows of the data, read-only."""
        data = self.row_map.kept.data
        if is_sparse(data):
            raise ValueError("this objective or operator needs dense coordinates; pass X.toarray()")
        return frozen(data.view() if self.n_points == len(data) else data[self.row_map.rows])

    @property
    def coordinates(self) -> Geometry:
        """The points about a central one, rescaled if need be, so that sums and squares lose nothing."""
        return self._rescaled[0]

    @cached_property
    def squared_unit(self) -> float:
        """What a squared distance of 1 in `coordinates` is in the data's own units."""
        exponent = -2 * self._rescaled[1]
        if abs(exponent) > 800:  # Squares in `coordinates` reach 2**100, and float64 ends near 2**1023.
            size = "large" if exponent > 0 else "small"
            raise ValueError(f"the coordinates are too {size} for their squares to be held; rescale them")
        return math.ldexp(1.0, exponent)

    @cached_property
    def _rescaled(self) -> tuple[Geometry, int]:
        some = np.sort(self.points[:: 1 + self.n_points // _DELEGATES], axis=0)
        halved = self.points * 0.5  # So that no finite input overflows.
        halved -= some[len(some) // 2] * 0.5
        exponent = exponent_for(max(float(halved.max()), -float(halved.min())))
        return Geometry.of_points(np.ldexp(halved, exponent + 1, out=halved)), exponent

    def distances_from(self, point: int) -> Matrix:
        """Every point's distance to ``point``."""
        return self.distances[point]

    def distance_to(self, points: Ints) -> Matrix:
        """Roughly, every point's distance to a group of ``points``."""
        return self.distances[points[:: 1 + len(points) // _DELEGATES]].mean(axis=0)

    def cluster_table(self, slots: int, incremental: bool) -> ClusterTable:
        """A new table, for one run with up to ``slots`` clusters."""
        return ClusterSums(self.distances, self.totals, slots, incremental)


class CoordinateSpace(SearchSpace):
    """A Euclidean space whose operators compute their distances. It builds a matrix only on request."""

    first_sample = 20_000  # A search here costs n, and not its square.

    def prepare(self) -> None:
        _ = self.geometry, self.path

    @cached_property
    def distances(self) -> Matrix:
        n = self.n_points
        advice = "the default decoder and operators need none"
        memory.require(
            4 * n * n, f"the matrix of {n:,} points, which an operator or decoder asked for,", advice
        )
        return super().distances

    @cached_property
    def path(self) -> Ints:
        return proximity.hilbert_path(self.coordinates.columns)

    @cached_property
    def geometry(self) -> Geometry:
        return self.coordinates

    def distances_from(self, point: int) -> Matrix:
        return self._distances_from_place(self.geometry.points[point])

    def distance_to(self, points: Ints) -> Matrix:
        return self._distances_from_place(self.geometry.points[points].mean(axis=0))

    def cluster_table(self, slots: int, incremental: bool) -> ClusterTable:
        return ClusterMeans(self.geometry)

    def _distances_from_place(self, place: Floats) -> Matrix:
        squares = np.empty(self.n_points)
        squared_distances(self.geometry.columns, place, squares)
        return np.sqrt(squares, dtype=np.float32)
