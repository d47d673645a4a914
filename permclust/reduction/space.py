"""The points in the search, and the distances between them."""

import math
import operator
from functools import cached_property
from typing import Any, cast

import numpy as np

from permclust import threads
from permclust._support import memory
from permclust._support.arrays import NO_ROWS, Floats, Ints, Matrix, frozen
from permclust._support.sparse import is_sparse
from permclust.clusters.means import ClusterMeans
from permclust.clusters.sums import THREADED_ENTRIES, ClusterSums, row_totals
from permclust.clusters.table import ClusterTable
from permclust.metrics import affinity
from permclust.metrics.euclidean import Euclidean
from permclust.metrics.scale import exponent_for
from permclust.reduction import proximity
from permclust.reduction.groups import Groups, find_groups
from permclust.reduction.labelled import Labelled
from permclust.reduction.points import Points
from permclust.reduction.sampling import Sample
from permclust_operators.constructions import nearest_path
from permclust_operators.geometry import Geometry, squared_distances
from permclust_operators.protocols import Labels

_DELEGATES = 32  # The points that stand for a group, where a rough answer will do.


class SearchSpace:
    """A space whose operators read a matrix of distances. Everything is built when it is first needed.

    Attributes
    ----------
    kept, sample
        The points that are not set aside, and those of them that are in the search.
    rows, weights
        The first row of each point in the search, and their weights.
    sampled
        Whether some kept point that has a say is not in the search.
    is_whole
        Whether every kept point is, even those of weight 0.
    """

    #: The points on which a default run begins, if there are over twice as many.
    first_sample = 2500

    def __init__(self, kept: Points, sample: Sample, groups: Groups | None = None) -> None:
        self.kept, self.sample, self.known_groups = kept, sample, groups
        self.n_points = len(sample.points)
        self.is_whole = self.n_points == len(kept)
        self.sampled = self.n_points < kept.weights.n_with_say
        self.rows = kept.rows if self.is_whole else kept.rows[sample.points]
        self.weights = sample.weights.for_kernels()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.kept, self.sample, self.known_groups)  # The rest is sooner built than sent.

    def labelled(self, labels: Labels) -> Labelled:
        """The points in the search, with a label each."""
        weights = self.weights
        return Labelled(self.kept, self.sample.points, labels, weights.frequencies, weights.unit, NO_ROWS)

    def prepare(self) -> None:
        """Build what every run needs."""
        _ = self.geometry, self.totals, self.neighbours, self.path

    @cached_property
    def distances(self) -> Matrix:
        """The read-only float32 matrix."""
        n = self.n_points
        memory.require(4 * n * n, f"the matrix of {n:,} points", "a lower memory_limit searches a sample")
        return frozen(self.kept.metric.matrix(self.sample.points))

    @cached_property
    def totals(self) -> Floats:
        """The weighted sum of each row of the matrix."""
        return row_totals(self.geometry)

    @property
    def worth(self) -> Floats:
        """How many rows each point is worth."""
        return self.kept.weights.worth_of(self.sample.points)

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
            surveys = [
                lambda: find_groups(distances, self.weights.frequencies, self.worth),
                lambda: self.path,
            ]
            is_large = distances.size > THREADED_ENTRIES
            groups, _ = threads.in_order(operator.call, surveys, threaded=is_large)
            self.known_groups = cast(Groups, groups)
        return self.known_groups

    @cached_property
    def geometry(self) -> Geometry:
        """The distances in the form that kernels read."""
        return Geometry.of(self.distances, self.weights.frequencies, self.weights.counts)

    @cached_property
    def points(self) -> Floats:
        """The points' rows of the data, read-only."""
        kept, data = self.kept, self.kept.data.values
        if is_sparse(data):
            raise ValueError("this objective or operator needs dense coordinates; pass X.toarray()")
        are_the_rows = self.is_whole and kept.are_the_rows and kept.embedding is None
        return frozen(data.view() if are_the_rows else kept.values(self.sample.points))

    @property
    def coordinates(self) -> Geometry:
        """The points about a central one, rescaled if need be, so that sums and squares lose nothing."""
        return self._rescaled[0]

    @cached_property
    def rounded(self) -> Matrix:
        """`coordinates` in float32."""
        return self.coordinates.points.astype(np.float32)

    @cached_property
    def squared_unit(self) -> float:
        """What a weighted squared distance of 1 in `coordinates` is in the data's own units."""
        exponent = -2 * self._rescaled[1]
        if abs(exponent) > 800:  # Squares in `coordinates` reach 2**100, and float64 ends near 2**1023.
            size = "large" if exponent > 0 else "small"
            raise ValueError(f"the coordinates are too {size} for their squares to be held; rescale them")
        return math.ldexp(self.weights.unit, exponent)

    @cached_property
    def _rescaled(self) -> tuple[Geometry, int]:
        some = np.sort(self.points[:: 1 + self.n_points // _DELEGATES], axis=0)
        halved = self.points * 0.5  # So that no finite input overflows.
        halved -= some[len(some) // 2] * 0.5
        exponent = exponent_for(max(float(halved.max()), -float(halved.min())))
        coordinates = np.ldexp(halved, exponent + 1, out=halved)
        return Geometry.of(coordinates, self.weights.frequencies, self.weights.counts), exponent

    def count_distinct(self, enough: int) -> tuple[int, int]:
        """How many points differ, counted up to ``enough``, and the fewest rows that any of those has."""
        return proximity.count_distinct(self.geometry, self.n_points, enough)

    def distances_from(self, point: int) -> Matrix:
        """Every point's distance to ``point``."""
        return self.distances[point]

    def distance_to(self, points: Ints) -> Matrix:
        """Roughly, every point's distance to a group of ``points``."""
        return self.distances[points[:: 1 + len(points) // _DELEGATES]].mean(axis=0)

    def cluster_table(self, slots: int, incremental: bool) -> ClusterTable:
        """A new table, for one run with up to ``slots`` clusters."""
        return ClusterSums(self.geometry, self.totals, slots, incremental)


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
    def neighbours(self) -> Ints:
        return frozen(proximity.neighbours_by_index(self.coordinates.points))

    @cached_property
    def path(self) -> Ints:
        return proximity.hilbert_path(self.coordinates.columns)

    @cached_property
    def geometry(self) -> Geometry:
        return self.coordinates

    def count_distinct(self, enough: int) -> tuple[int, int]:
        if not self.kept.are_merged or self.kept.embedding is not None:
            return super().count_distinct(enough)
        return min(self.n_points, enough), int(self.geometry.counts[:enough].min())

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


class AffinitySpace(CoordinateSpace):
    """The points of an affinity matrix. Operators see made-up coordinates, which no objective reads."""

    @cached_property
    def points(self) -> Floats:
        return frozen(affinity.places(self.kept.data.values))

    @cached_property
    def distances(self) -> Matrix:
        n = self.n_points
        memory.require(4 * n * n, f"the matrix of {n:,} points", "the default operators need none")
        return frozen(Euclidean(self.points).matrix(np.arange(n)))

    def count_distinct(self, enough: int) -> tuple[int, int]:
        return min(self.n_points, enough), 1
