"""Data, metric, constraints, decoder and objective: everything that turns a permutation into a score."""

import copy
from collections.abc import Sequence, Sized
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from permclust import metrics
from permclust._support import checks, partitions
from permclust._support.arrays import Floats, Ints, Matrix, frozen
from permclust._support.points import as_labels, labelled_rows
from permclust._support.sparse import is_sparse
from permclust.constraints.pairs import checked_pairs
from permclust.constraints.protocol import Constraint, ConstraintSetting, as_constraints
from permclust.constraints.rules import Rules
from permclust.decoders import Decoder, calls
from permclust.decoders.default import default_decoder
from permclust.objectives import Scorer, Silhouette, as_objective
from permclust.objectives.protocol import ObjectiveSetting
from permclust.problem import proximity, setup
from permclust.problem.contradictions import first_contradiction
from permclust.problem.feasible_set import FeasibleSet
from permclust.problem.requested import RequestedLimits
from permclust.problem.space import SearchSpace
from permclust_operators.geometry import Geometry
from permclust_operators.protocols import Labels, Permutation

if TYPE_CHECKING:
    from deap.base import Toolbox


class Problem:
    """A clustering problem. It never changes, so threads and runs can share it.

    Parameters
    ----------
    X
        One row a point, or a square matrix of distances if ``metric="precomputed"``.
    n_clusters
        k, or None to let the search find it.
    metric
        "euclidean", "shape", "minimax", "gower" or a `Gower`, "haversine", "precomputed", a name from
        `scipy.spatial.distance`, or a function of two points.
    min_cluster_size
        For the silhouette, by default 5 where n allows, and far-off points are set aside as
        outliers. 1 is the raw problem: no limit, and nothing set aside.
    max_clusters
        With k free, by default the square root of n, at least 10, and more if there are more plain groups.
    decoder
        By default `LongEdges`, or `Separators` where long edges could not mark the clusters.
    objective
        "silhouette", "pooled_silhouette", "macro_silhouette", "sum_of_squares", "medoids",
        "calinski_harabasz", "davies_bouldin", "dunn", an `Objective`, or a function ``f(labels, problem)``
        of a label for each point in the search, for which higher is better.
    min_clusters
        With k free, by default 2.
    max_cluster_size
        The most rows that a cluster may have.
    must_link, cannot_link
        Pairs of rows of ``X``, counted from 0, that must share a cluster, and pairs that must not.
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
        The row of ``X`` for each point in the search. Gene g is the point in row ``rows[g]``.
    outliers
        The rows set aside, whose label is always -1.
    n_points, n_genes
        The number of points in the search, and the length of a permutation.
    min_clusters, max_clusters, min_cluster_size, max_cluster_size
        The limits in force. ``limits`` holds them as they apply to the points in the search.
    rules, assignment
        The largest size and the pairs, for the points in the search; and the `Assignment` that keeps them
        together with the least size, or None if the user gave no such rule.
    objective, constraints, decoder
        The plug-ins in force, with the defaults filled in. ``limits`` is the first constraint.
    columns
        The names of the columns of ``X``, and the levels of those that are categories.
    settings
        The arguments besides ``X``, as they were given. "gower" becomes a `Gower` that lists its categories.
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
        min_clusters: int | None = None,
        max_cluster_size: int | None = None,
        must_link: ArrayLike | None = None,
        cannot_link: ArrayLike | None = None,
        constraints: Sequence[ConstraintSetting] = (),
        safeguards: bool = True,
        memory_limit: int = 2**30,
    ) -> None:
        requested = RequestedLimits(n_clusters, min_clusters, max_clusters, min_cluster_size)
        self._own_constraints = as_constraints(constraints)
        self.objective = as_objective(objective)
        checks.whole("max_cluster_size", max_cluster_size, 1, optional=True)
        checks.flag("safeguards", safeguards)
        checks.number("memory_limit", memory_limit, 1)
        if decoder is not None:
            checks.plug_in("decoder", decoder, "decode", "LongEdges()")
        self.settings: dict[str, Any] = vars(requested) | {
            "metric": metric,
            "decoder": decoder,
            "objective": objective,
            "constraints": tuple(constraints),
            "safeguards": safeguards,
            "memory_limit": memory_limit,
        }
        self.metric_name = metrics.name_of(metric)
        self.objective_name = self.objective.name

        checked = metrics.checked(X, metric)
        data, metric, self.columns = checked.values, checked.metric, checked.columns
        self.settings["metric"] = metric
        setup.check_needs(self.objective, self.metric_name, requested)
        n_rows = data.shape[0]
        self._given_rules = rules = Rules(
            n_rows,
            None if max_cluster_size is None else int(max_cluster_size),
            checked_pairs("must_link", must_link, n_rows),
            checked_pairs("cannot_link", cannot_link, n_rows),
        )
        self.settings |= rules.as_settings()
        self._refuse_contradictions(requested)
        space = setup.search_space(
            data, metric, self.objective, requested, rules, bool(self._own_constraints), int(memory_limit)
        )
        self._search_in(space)
        self._constrain(requested)

    def _search_in(self, space: SearchSpace) -> None:
        self.space, self.row_map = space, space.row_map
        self.rows, self.outliers = self.row_map.rows, self.row_map.outliers
        self.n_rows, self.n_points = self.row_map.n_rows, space.n_points
        self.sampled = self.row_map.sampled

    def _refuse_contradictions(self, requested: RequestedLimits) -> None:
        if reason := first_contradiction(self._given_rules, requested):
            raise ValueError(reason)

    def _constrain(self, requested: RequestedLimits) -> None:
        """Set all that depends on k: the limits, the other constraints and the decoder."""
        self._requested, self.n_clusters = requested, requested.n_clusters
        own_rules = self._given_rules, self._own_constraints, self.settings["safeguards"]
        self.feasible_set = feasible = FeasibleSet(self.space, self.objective, requested, *own_rules)
        self.constraints, self.limits, self.is_raw = feasible.constraints, feasible.limits, feasible.is_raw
        self.min_clusters, self.max_clusters = feasible.row_limits.fewest, feasible.row_limits.most
        self.min_cluster_size, self.max_cluster_size = feasible.row_limits.floor, feasible.row_rules.max_size
        self.decoder: Decoder = self.settings["decoder"] or default_decoder(self)
        self.n_genes = calls.checked_length(self)

    # The data

    @property
    def X(self) -> Any:
        """The checked data: a read-only array, or a copy of a sparse matrix."""
        data = self.row_map.kept.data
        return data.copy() if is_sparse(data) else frozen(data.view())

    @property
    def data(self) -> metrics.CheckedData:
        """`X` with its columns and metric."""
        return metrics.CheckedData(self.X, self.columns, self.settings["metric"])

    @property
    def points(self) -> Floats | None:
        """The coordinates of the points in the search; None for sparse, Gower or precomputed data."""
        kept = self.row_map.kept
        return self.space.points if metrics.has_coordinates(kept.data, kept.metric_setting) else None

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
        return proximity.count_distinct(self.geometry, self.n_points, enough)[0]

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
        numbers = None if np.ma.is_masked(labels) else self._plain_point_labels(np.asarray(labels))
        if numbers is None:
            rows, numbers = labelled_rows(labels, self.n_rows)
            if not np.array_equal(rows, self.rows):
                return self.objective.value_of_rows(rows, numbers, self)
        return checks.value(self.objective.value(numbers, self), self.objective_name)

    def _plain_point_labels(self, labels: NDArray[Any]) -> Labels | None:
        """The points' labels if they are small whole numbers, as they usually are, found without sorting."""
        if labels.shape != (self.n_rows,) or labels.dtype.kind not in "iu" or self.sampled:
            return None
        if self.n_points < self.n_rows:
            if (labels[self.outliers] != -1).any():
                return None
            labels = labels[self.rows]
        numbers, k, _ = partitions.numbered(labels)
        return numbers if k > 0 else None

    def evaluate(self, permutation: ArrayLike) -> float:
        """``score(decode(permutation))``."""
        return self.score(self.decode(permutation))

    def is_feasible(self, labels: ArrayLike) -> bool:
        """Whether a label for each row meets every constraint."""
        return not self.broken_by(labels)

    def broken_by(self, labels: ArrayLike, scorer: Scorer | None = None) -> list[Constraint]:
        """The constraints that a label for each row fails. Sizes count every row, even with a sample."""
        partition = (scorer or self.scorer()).partition(self.point_labels(labels))
        return self.feasible_set.broken_by(partition, labelled_rows(labels, self.n_rows)[1])

    def silhouettes(self, labels: ArrayLike) -> Floats:
        """Each row's silhouette in the problem's metric; NaN for the label -1."""
        rows, numbers = labelled_rows(labels, self.n_rows)
        values = np.full(self.n_rows, np.nan)
        values[rows] = Silhouette().shares(rows, numbers, self)
        return values

    def row_labels(self, labels: Labels) -> Labels:
        """From a label for each point in the search to a label for each row."""
        return self.feasible_set.row_labels(labels)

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
        return calls.decode_one(self.check(permutation), self)

    def join(self, labels: Labels) -> Permutation:
        """Write a label for each point in the search as a permutation, after fitting them to the limits."""
        return calls.encode(self.fit_to_limits(checks.labels(labels, self.n_points, "labels")), self)

    def complete(self, path: Permutation) -> Permutation:
        """Turn an order of the points into a permutation: the decoder's own genes go on the long edges."""
        return calls.complete(path, self)

    def fit_to_limits(self, labels: Labels) -> Labels:
        """Labels near these, which must run from 0 with no gap, that are within `limits`."""
        return self.feasible_set.fit_to_limits(labels)

    def scorer(self, incremental: bool = True) -> Scorer:
        """A new `Scorer` of partitions that are within `limits`."""
        return self.objective.scorer(self, incremental)

    # Other views

    def with_clusters(self, n_clusters: int) -> "Problem":
        """The same problem with k fixed. It shares the matrix."""
        requested = replace(self._requested, n_clusters=n_clusters, min_clusters=None, max_clusters=None)
        self._refuse_contradictions(requested)
        other = copy.copy(self)
        other.settings = self.settings | vars(requested)
        other._constrain(requested)
        return other

    def on_a_sample(self) -> "Problem | None":
        """The same problem with only a sample in the search; None if that would save little, or cannot be."""
        if self.sampled or self._own_constraints or not self.objective.scores_any_rows:
            return None
        if self.is_raw:  # Its optimum may turn on single points, which a sample would miss.
            return None
        space = setup.smaller_space(self.space, self.limits.most, self.feasible_set.rules.named)
        if space is None:
            return None
        other = copy.copy(self)
        other._search_in(space)
        try:
            other._constrain(self._requested)
        except ValueError:  # The sample lacks some rare points, without which the limits cannot be met.
            return None
        return other

    def toolbox(self, seed: int | None = None) -> "Toolbox":
        """A `deap.base.Toolbox` on this problem's fitness, for DEAP's own algorithms.

        It has ``individual``, ``population``, ``evaluate``, ``mate``, ``mutate``, ``select`` and ``clone``.
        """
        from permclust.problem.toolbox import problem_toolbox

        return problem_toolbox(self, np.random.default_rng(seed))

    def __repr__(self) -> str:
        settings = f"n_clusters={self.n_clusters}, metric={self.metric_name!r}, decoder={self.decoder!r}"
        return f"Problem({self.n_rows} rows, {settings})"
