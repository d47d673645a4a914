"""Data, metric, constraints, decoder and objective: everything that turns a permutation into a score."""

import copy
from collections.abc import Sequence, Sized
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from permclust import metrics
from permclust._support import checks, partitions
from permclust._support.arrays import NO_ROWS, Floats, Ints, Matrix, frozen
from permclust._support.labels import as_labels
from permclust._support.sparse import is_sparse
from permclust.constraints.protocol import Constraint, ConstraintSetting
from permclust.decoders import Decoder
from permclust.objectives import Objective, Scorer
from permclust.objectives.protocol import ObjectiveSetting
from permclust.problem.contradictions import first_contradiction
from permclust.problem.decoding import Decoding
from permclust.problem.default_decoder import default_decoder
from permclust.problem.feasible_set import FeasibleSet
from permclust.problem.searched import search_space
from permclust.problem.specification import Specification
from permclust.reduction import sampling
from permclust.reduction.extension import Extension
from permclust.reduction.points import Points
from permclust.reduction.reduce import smaller_space
from permclust.reduction.space import SearchSpace
from permclust.scores import silhouettes_of
from permclust_operators.geometry import Geometry
from permclust_operators.protocols import Labels, Permutation

if TYPE_CHECKING:
    from deap.base import Toolbox


class Problem:
    """A clustering problem. It never changes, so threads and runs can share it.

    Parameters
    ----------
    X
        One row a point, or a square matrix of distances if ``metric="precomputed"``, or a signed one, dense
        or sparse, if ``metric="affinity"``.
    n_clusters
        k, or None to let the search find it.
    metric
        "euclidean", "shape", "minimax", "gower" or a `Gower`, "haversine", "precomputed", "affinity",
        a name from `scipy.spatial.distance`, or a function of two points.
    min_cluster_size
        For the silhouette, by default 5 where n allows, and far-off points are set aside as
        outliers. 1 is the raw problem: no limit, and nothing set aside.
    max_clusters
        With k free, by default the square root of n, at least 10, and more if there are more plain groups.
    decoder
        By default `LongEdges`, or `Separators` where long edges could not mark the clusters.
    objective
        "silhouette", "pooled_silhouette", "macro_silhouette", "sum_of_squares", "medoids",
        "calinski_harabasz", "davies_bouldin", "dunn", "diversity", "pair_sum", "connectivity", an
        `Objective`, or a function ``f(labels, problem)`` of a label for each point in the search, for which
        higher is better. A list of them is for `NSGA2`; `score` and `value` are then those of the first.
    sample_weight
        A number of at least 0 for each row. A whole weight counts in the objective as so many copies of the
        row would, and a row of weight 0 is labelled but has no say. Sizes still count rows.
    min_clusters
        With k free, by default 2.
    max_cluster_size
        The most rows that a cluster may have.
    must_link, cannot_link
        Pairs of rows of ``X``, counted from 0, that must share a cluster, and pairs that must not.
    loads, min_load, max_load
        What each row takes of its cluster's capacity, and the bounds on a cluster's total. With k centres, a
        bound may be a list. Loads do not enter the objective, and no row is set aside.
    centres
        Rows of ``X``, k at most. Cluster j holds ``centres[j]``, to which medoids and squares are measured.
    constraints
        Rules of your own: each a `Constraint`, or a function ``f(labels, problem)`` that is True when met.
        They see every row, so nothing is set aside or sampled, and there is no default ``min_cluster_size``.
    safeguards
        False drops the default rules against useless clusters, and leaves the limits on k and on sizes.
        Giving a size, a pair or any rule of your own drops them too.
    memory_limit
        Bytes for the matrix of distances. Above it a sample is searched, and `decode` extends the sample's
        clusters to every point.

    Attributes
    ----------
    rows
        The row of ``X`` for each point in the search. Gene g is the point in row ``rows[g]``. Equal rows are
        one point if every plug-in takes weights and no rule could part them, and this is the first of them.
    outliers
        The rows set aside, whose label is always -1.
    n_points, n_genes
        The number of points in the search, and the length of a permutation.
    min_clusters, max_clusters, min_cluster_size, max_cluster_size
        The limits in force. ``limits`` holds them as they apply to the points in the search.
    objective, constraints, decoder
        The plug-ins in force, with the defaults filled in. ``limits`` is the first constraint.
    columns
        The names of the columns of ``X``, and the levels of those that are categories.
    sample_weight
        The checked weight of each row, or None.
    """

    def __init__(
        self,
        X: Any,
        n_clusters: int | None = None,
        metric: metrics.MetricSetting = "euclidean",
        min_cluster_size: int | None = None,
        max_clusters: int | None = None,
        decoder: Decoder | None = None,
        objective: ObjectiveSetting = "silhouette",
        *,
        sample_weight: ArrayLike | None = None,
        min_clusters: int | None = None,
        max_cluster_size: int | None = None,
        must_link: ArrayLike | None = None,
        cannot_link: ArrayLike | None = None,
        loads: ArrayLike | None = None,
        min_load: ArrayLike | None = None,
        max_load: ArrayLike | None = None,
        centres: ArrayLike | None = None,
        constraints: Sequence[ConstraintSetting] = (),
        safeguards: bool = True,
        memory_limit: int = 2**30,
    ) -> None:
        data = metrics.checked(X, metric)
        n_rows = data.values.shape[0]
        asked = Specification.of(
            n_rows,
            n_clusters=n_clusters,
            min_clusters=min_clusters,
            max_clusters=max_clusters,
            min_cluster_size=min_cluster_size,
            max_cluster_size=max_cluster_size,
            must_link=must_link,
            cannot_link=cannot_link,
            loads=loads,
            min_load=min_load,
            max_load=max_load,
            centres=centres,
            constraints=constraints,
            objective=objective,
            decoder=decoder,
            safeguards=safeguards,
            memory_limit=memory_limit,
        )
        points = Points.of(data, asked.weights(sample_weight))
        self._pose(points.merged() if asked.merges_copies else points, asked, NO_ROWS)

    @classmethod
    def of(cls, points: Points, asked: Specification, required: Ints = NO_ROWS) -> Self:
        """The problem of points that are already prepared. A sample of them holds those ``required``."""
        problem = cls.__new__(cls)
        problem._pose(points, asked, required)
        return problem

    def _pose(self, points: Points, asked: Specification, required: Ints) -> None:
        self._aim_at(asked.objective)
        self.metric_name, self.columns = metrics.name_of(points.metric_setting), points.data.columns
        self.sample_weight = points.row_weights.given
        asked.check_suits(points.metric_setting, is_weighted=self.sample_weight is not None)
        _refuse_contradictions(points, asked)
        self._search_in(search_space(points, asked, required))
        self._constrain(asked)

    def _aim_at(self, objective: Objective) -> None:
        self.objective, self.objective_name, self.is_compact = objective, objective.name, objective.is_compact

    def _search_in(self, space: SearchSpace) -> None:
        self.space, self.rows, self.outliers = space, space.rows, space.kept.set_aside
        self.n_rows, self.n_points, self.sampled = len(space.kept.owners), space.n_points, space.sampled

    def _constrain(self, asked: Specification) -> None:
        """Set all that depends on k: the limits, the other constraints and the decoder."""
        self.specification, self.n_clusters, self.is_raw = asked, asked.n_clusters, asked.is_raw
        self.feasible_set = feasible = FeasibleSet(self, asked)
        self.constraints, self.limits, self.ceiling = (
            feasible.constraints,
            feasible.limits,
            feasible.rules.ceiling,
        )
        self.min_clusters, self.max_clusters = feasible.row_limits.fewest, feasible.row_limits.most
        self.min_cluster_size, self.max_cluster_size = feasible.row_limits.floor, feasible.row_rules.max_size
        self.decoder: Decoder = asked.decoder or default_decoder(self.space, self.objective, feasible)
        self.decoding = Decoding(self.decoder, self, feasible)
        self.n_genes = self.decoding.n_genes

    # The data

    @property
    def settings(self) -> dict[str, Any]:
        """The arguments besides ``X`` that give this problem. "gower" has become a `Gower`."""
        settings = self.specification.as_arguments() | {"metric": self.space.kept.metric_setting}
        return settings if self.sample_weight is None else settings | {"sample_weight": self.sample_weight}

    @property
    def X(self) -> Any:
        """The checked data: a read-only array, or a copy of a sparse matrix."""
        values = self.space.kept.data.values
        return values.copy() if is_sparse(values) else frozen(values.view())

    @property
    def points(self) -> Floats | None:
        """The coordinates of the points in the search; None for sparse, Gower or precomputed data."""
        kept = self.space.kept
        return self.space.points if metrics.has_coordinates(kept.data.values, kept.metric_setting) else None

    @property
    def weights(self) -> Floats:
        """The total ``sample_weight`` of each point in the search, which is 1 for each row by default."""
        return frozen(self.space.weights.frequencies * self.space.weights.unit)

    @property
    def counts(self) -> Ints:
        """The number of rows that each point in the search stands for."""
        return frozen(self.space.weights.counts.view())

    @property
    def distances(self) -> Matrix:
        """The read-only distances between the points in the search, rescaled if float32 needs it."""
        return self.space.distances

    def distances_from(self, point: int) -> Matrix:
        """One row of `distances`, for which no matrix is built if the objective needs none."""
        return self.space.distances_from(point)

    @property
    def neighbours(self) -> Ints:
        """For each point in the search, up to ten others, nearest first."""
        return self.space.neighbours

    @property
    def geometry(self) -> Geometry:
        """The distances in the form that kernels read."""
        return self.space.geometry

    def count_distinct(self, enough: int) -> int:
        """How many of the points in the search differ, counted up to ``enough``."""
        return self.space.count_distinct(enough)[0]

    def prepare(self) -> None:
        """Build now what runs share, so that none of them is charged for it."""
        self.space.prepare()

    # Labels for each row of X

    def decode(self, permutation: ArrayLike) -> Labels:
        """A label for each row of ``X``: 0 to k-1 in order of first appearance, or -1 for an outlier."""
        return self.row_labels(self.cut(permutation))

    def encode(self, labels: ArrayLike) -> Permutation:
        """A permutation that decodes to ``labels``, or as near as the limits and the decoder allow."""
        return self.join(self.point_labels(labels))

    def score(self, labels: ArrayLike) -> float:
        """The exact score of a label for each row, leaving out the label -1. Higher is better."""
        value = self.value(labels)
        return -value if self.objective.minimised else value

    def value(self, labels: ArrayLike) -> float:
        """The objective as the literature writes it, which is `score` or else minus that."""
        array = np.asarray(None if np.ma.is_masked(labels) else labels)
        are_numbers = array.shape == (self.n_rows,) and array.dtype.kind in "iu"  # These need no sorting.
        if are_numbers and (value := self._value_of_points(array)) is not None:
            return value
        numbers, _ = as_labels(labels, self.n_rows)
        if (value := self._value_of_points(numbers)) is not None:
            return value
        rows = np.flatnonzero(numbers >= 0)
        return self.objective.value_of_rows(rows, numbers[rows], self)

    def _value_of_points(self, labels: NDArray[Any]) -> float | None:
        """The objective from the matrix, if these are small labels of all the points and of no outlier."""
        kept = self.space.kept
        if self.sampled:
            return None
        if not kept.keeps_together(labels):
            may_part_copies = kept.n_rows > len(kept) and (labels[self.outliers] == -1).all()
            return self._unmerged._value_of_points(labels) if may_part_copies and self._unmerged else None
        numbers, k, _ = partitions.numbered(labels if self.rows is kept.owners else labels[self.rows])
        return checks.value(self.objective.value(numbers, self), self.objective_name) if k > 0 else None

    @cached_property
    def _unmerged(self) -> "Problem | None":
        """For scoring labels that part equal rows: a point for each row, if their matrix would fit."""
        kept = self.space.kept
        if self.objective.needs_matrix and 4 * kept.n_rows**2 > self.specification.memory_limit:
            return None
        rows, other = kept.unmerged(), copy.copy(self)
        other._search_in(type(self.space)(rows, sampling.even(rows.weights, len(rows))))
        return other

    def evaluate(self, permutation: ArrayLike) -> float:
        """``score(decode(permutation))``."""
        return self.score(self.decode(permutation))

    def is_feasible(self, labels: ArrayLike) -> bool:
        """Whether a label for each row meets every constraint."""
        return not self.broken_by(labels)

    def broken_by(self, labels: ArrayLike, scorer: Scorer | None = None) -> list[Constraint]:
        """The constraints that a label for each row fails. Sizes count every row, even with a sample."""
        partition = (scorer or self.scorer()).partition(self.point_labels(labels))
        return self.feasible_set.broken_by(partition, as_labels(labels, self.n_rows)[0])

    def silhouettes(self, labels: ArrayLike) -> Floats:
        """Each row's silhouette in the problem's metric; NaN for the label -1, or a weight of 0."""
        return silhouettes_of(self.space.kept, as_labels(labels, self.n_rows)[0])

    def row_labels(self, labels: Labels) -> Labels:
        """From a label for each point in the search to a label for each row."""
        if not self.space.is_whole:
            labels = self.feasible_set.extended(self.extension(labels))
        return self.numbered(self.space.kept.row_labels(labels))

    def numbered(self, labels: Labels) -> Labels:
        """Labels of the rows, in order of first appearance, with the clusters of the centres moved to the
        front.
        """
        centres = self.specification.rules.centres
        if not len(centres):
            return labels
        order = list(dict.fromkeys([*labels[centres].tolist(), *range(labels.max() + 1)]))
        return np.append(np.argsort(order), -1)[labels]

    def extension(self, labels: Labels) -> Extension:
        """What labels the kept points that are not in the search, given a label for each one that is."""
        return Extension(self.space, labels, self.objective.centres(labels, self))

    def point_labels(self, labels: ArrayLike) -> Labels:
        """From a label for each row to one for each point in the search. A -1 joins its nearest point."""
        numbers = as_labels(labels, self.n_rows)[0][self.rows]
        known = np.flatnonzero(numbers >= 0)
        if not len(known):
            raise ValueError("the labels leave out every point in the search")
        for point in np.flatnonzero(numbers < 0).tolist():
            nearest = known[self.distances_from(point)[known].argmin()]
            numbers[point] = numbers[nearest]
        return checks.labels(numbers, self.n_points, "labels")

    # Labels for each point in the search

    def check(self, permutation: ArrayLike, source: str | None = None) -> Permutation:
        """A checked int64 copy of a permutation. An order of the points alone is completed."""
        lacks_genes = isinstance(permutation, Sized) and len(permutation) == self.n_points < self.n_genes
        if lacks_genes:
            return self.complete(checks.permutation(permutation, self.n_points, source))
        return checks.permutation(permutation, self.n_genes, source)

    def cut(self, permutation: ArrayLike) -> Labels:
        """Decode a permutation into a label for each point in the search."""
        return self.decoding.candidates(self.check(permutation)[None], self).best_of_first(self)

    def join(self, labels: Labels) -> Permutation:
        """Write a label for each point in the search as a permutation, after fitting them to the limits."""
        return self.decoding.encode(self.fit_to_limits(checks.labels(labels, self.n_points, "labels")), self)

    def complete(self, path: Permutation) -> Permutation:
        """Turn an order of the points into a permutation: the decoder's own genes go on the long edges."""
        return self.decoding.complete(path, self)

    def fit_to_limits(self, labels: Labels) -> Labels:
        """Labels near these, which must run from 0 with no gap, that are within `limits`."""
        return self.feasible_set.fit_to_limits(labels)

    def scorer(self, incremental: bool = True) -> Scorer:
        """A new `Scorer` of partitions that are within `limits`."""
        return self.objective.scorer(self, incremental)

    # Other views

    def with_clusters(self, n_clusters: int) -> "Problem":
        """The same problem with k fixed. It shares the matrix."""
        asked = self.specification.with_clusters(n_clusters)
        _refuse_contradictions(self.space.kept, asked)
        other = copy.copy(self)
        other._constrain(asked)
        return other

    def for_objective(self, objective: Objective) -> "Problem":
        """The same points, constraints and decoder, with just one of a list of objectives."""
        other = copy.copy(self)
        vars(other).pop("_unmerged", None)
        other._aim_at(objective)
        return other

    def on_a_sample(self) -> "Problem | None":
        """The same problem with only a sample in the search; None if that would save little, or cannot be."""
        asked = self.specification
        if self.sampled or asked.needs_every_row:
            return None
        if asked.is_raw:  # Its optimum may turn on single points, which a sample would miss.
            return None
        space = smaller_space(
            self.space, self.limits.most, not asked.counts_rows, self.feasible_set.rules.named
        )
        if space is None:
            return None
        other = copy.copy(self)
        other._search_in(space)
        try:
            other._constrain(asked)
        except ValueError:  # The sample lacks some rare points, without which the limits cannot be met.
            return None
        return other

    def toolbox(self, seed: int | None = None) -> "Toolbox":
        """A `deap.base.Toolbox` on this problem's fitness, for DEAP's own algorithms.

        It has ``individual``, ``population``, ``evaluate``, ``mate``, ``mutate``, ``select`` and ``clone``.
        """
        from permclust.problem.toolbox import problem_toolbox

        return problem_toolbox(self, self.evaluate, np.random.default_rng(seed))

    def __repr__(self) -> str:
        settings = f"n_clusters={self.n_clusters}, metric={self.metric_name!r}, decoder={self.decoder!r}"
        return f"Problem({self.n_rows} rows, {settings})"


def _refuse_contradictions(points: Points, asked: Specification) -> None:
    rules = asked.rules
    if rules.constraints and len(points.set_aside):
        rules = rules.among(np.sort(points.rows))
    if reason := first_contradiction(rules, asked):
        raise ValueError(reason)
