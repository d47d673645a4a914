"""Data, metric, limits, decoder and objective: everything that turns a permutation into a score."""

import copy
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from permclust import metrics
from permclust._support import checks, partitions
from permclust._support.points import as_labels, labelled_rows
from permclust.decoders import Decoder, LongEdges, protocol
from permclust.decoders.chaining import chain
from permclust.decoders.default import default_decoder
from permclust.objectives import streaming
from permclust.objectives.scorer import FunctionScorer, Objective, Scorer
from permclust.objectives.table import KINDS, Table
from permclust.problem import isolation, sampling
from permclust.problem.limits import Limits, Wishes
from permclust.problem.space import Space
from permclust_operators.protocols import Labels, Permutation


class Problem:
    """A clustering problem. It never changes, so threads and runs can share it.

    Parameters
    ----------
    X
        One row a point, or a square matrix of distances if ``metric="precomputed"``.
    n_clusters
        k, or None to let the search find it.
    metric
        "euclidean", "shape", "minimax", "precomputed", a name from `scipy.spatial.distance`, or a
        function of two points.
    min_cluster_size
        By default a floor that grows with the data, and far-off points are set aside as outliers.
        1 is the raw problem: no limit, and nothing set aside.
    max_clusters
        With k free, by default the square root of n, and at least 10.
    decoder
        By default `LongEdges`, or `Separators` where long edges could not mark the clusters.
    objective
        "silhouette", "pooled_silhouette", "macro_silhouette", or a function ``f(labels, problem)`` of a
        label for each point in the search. Higher is better.
    min_clusters
        With k free, by default 2.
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
    min_clusters, max_clusters, min_cluster_size
        The limits in force. ``limits`` holds them as they apply to the points in the search.
    settings
        The arguments besides ``X``, as they were given.
    """

    def __init__(
        self,
        X: Any,
        n_clusters: int | None = None,
        metric: metrics.MetricSetting = "euclidean",
        min_cluster_size: int | None = None,
        max_clusters: int | None = None,
        decoder: Decoder | None = None,
        objective: str | Objective = "silhouette",
        *,
        min_clusters: int | None = None,
        memory_limit: int = 2**30,
    ) -> None:
        wishes = Wishes(n_clusters, min_clusters, max_clusters, min_cluster_size)
        self.settings: dict[str, Any] = vars(wishes) | {
            "metric": metric,
            "decoder": decoder,
            "objective": objective,
            "memory_limit": memory_limit,
        }
        checks.number("memory_limit", memory_limit, 1)
        if not callable(objective) and objective not in list(KINDS):
            raise ValueError(f"objective must be a function or one of {', '.join(KINDS)}, not {objective!r}")
        if decoder is not None:
            checks.plug_in("decoder", decoder, "decode", "LongEdges()")
        self.metric_name = metric if isinstance(metric, str) else checks.name_of(metric)
        self.objective_name = objective if isinstance(objective, str) else checks.name_of(objective)
        #: Which built-in silhouette the objective is, or None for a user's function.
        self.kind = KINDS[objective] if isinstance(objective, str) else None
        self.space = space = Space(metrics.checked_data(X, metric), metric, wishes, int(memory_limit))
        self.rows, self.outliers = space.rows, space.outliers
        self.n_rows, self.n_points = len(space.data), len(space.rows)
        self.sampled = self.n_points < len(space.kept)
        if self.sampled and self.kind is None:
            needed = 4 * len(space.kept) ** 2
            raise MemoryError(
                f"the objective {self.objective_name} needs every distance: set memory_limit={needed:_}"
            )
        self._configure(wishes)

    def _configure(self, wishes: Wishes) -> None:
        n, self._wishes, self.n_clusters = len(self.space.kept), wishes, wishes.n_clusters
        distinct, copies = isolation.count_distinct(self.distances, wishes.most(n) + 1)
        # Where each distinct point can be a cluster, no default may force its copies apart.
        smallest = min(self.space.smallest_group or n, copies if distinct <= wishes.most(n) < n else n)
        self.limits = limits = wishes.resolve(n, distinct, smallest, len(self.outliers))
        self.min_clusters, self.max_clusters, self.min_cluster_size = limits.fewest, limits.most, limits.floor
        if self.sampled:
            floor = max(limits.floor * self.n_points // n, min(limits.floor, 5))
            self.limits = Limits(limits.fewest, min(limits.most, self.n_points // floor), floor)
        #: Groups that local search keeps as clusters of their own, though the silhouette might absorb them.
        self.islands = [points for points in self.space.islands if len(points) >= self.limits.floor]
        if (
            wishes.n_clusters
            or wishes.min_cluster_size
            or self.kind is None
            or len(self.islands) + 2 > self.limits.most
        ):
            self.islands = []
        self.decoder: Decoder = self.settings["decoder"] or default_decoder(self)
        if hasattr(self.decoder, "check"):
            self.decoder.check(self)
        self.n_genes: int = self.decoder.n_genes(self) if hasattr(self.decoder, "n_genes") else self.n_points
        checks.whole(f"n_genes of the decoder {checks.name_of(self.decoder)}", self.n_genes, self.n_points)

    @property
    def X(self) -> NDArray[Any]:
        """The checked data, read-only."""
        view = self.space.data.view()
        view.flags.writeable = False
        return view

    @property
    def points(self) -> NDArray[np.float64] | None:
        """The coordinates of the points in the search; None for a precomputed matrix."""
        if self.metric_name == "precomputed":
            return None
        return self.X if self.n_points == self.n_rows else self.X[self.rows]

    @property
    def distances(self) -> NDArray[np.float32]:
        """The read-only distances between the points in the search, rescaled if float32 needs it."""
        return self.space.distances

    @property
    def neighbours(self) -> NDArray[np.int64]:
        """For each point in the search, up to ten others, nearest first."""
        return self.space.neighbours

    # Labels for each row of X

    def decode(self, permutation: ArrayLike) -> Labels:
        """A label for each row of ``X``: 0 to k-1 in order of first appearance, or -1 for an outlier."""
        return self.row_labels(self.cut(permutation))

    def encode(self, labels: ArrayLike) -> Permutation:
        """A permutation that decodes to ``labels``, or as near as the limits and the decoder allow."""
        return self.join(self.point_labels(labels))

    def score(self, labels: ArrayLike) -> float:
        """The objective's exact value for a label for each row, leaving out the label -1."""
        array, k = np.asarray(labels), -1
        if array.shape == (self.n_rows,) and array.dtype.kind in "iu" and not self.sampled:
            whole = self.n_points == self.n_rows
            if whole or (array[self.outliers] == -1).all():
                numbers, k, _ = partitions.numbered(array if whole else array[self.rows])
        if self.kind is None:
            return self.scorer().score_levels(numbers if k > 0 else self._complete_labels(labels), None)[0]
        if 0 < k <= 16 + self.n_points // 16:  # With more clusters, the table would rival the matrix in size.
            return self.scorer(k).score_levels(numbers, None)[0]
        return streaming.score(*self._labelled(labels)[1:], self.kind)

    def evaluate(self, permutation: ArrayLike) -> float:
        """``score(decode(permutation))``."""
        return self.score(self.decode(permutation))

    def silhouettes(self, labels: ArrayLike) -> NDArray[np.float64]:
        """Each row's silhouette in the problem's metric; NaN for the label -1."""
        rows, metric, places, numbers = self._labelled(labels)
        values = np.full(self.n_rows, np.nan)
        values[rows] = streaming.shares(metric, places, numbers, KINDS["silhouette"])
        return values

    def row_labels(self, labels: Labels) -> Labels:
        """From a label for each point in the search to a label for each row."""
        if self.sampled:
            extended = sampling.extend(self.space.metric, self.space.sample, labels, self.min_cluster_size)
            labels = partitions.numbered(extended)[0]
        out = np.full(self.n_rows, -1, dtype=np.int64)
        out[self.space.kept] = labels
        return out

    def point_labels(self, labels: ArrayLike) -> Labels:
        """From a label for each row to one for each point in the search. A -1 joins its nearest point."""
        numbers = as_labels(labels, self.n_rows)[0][self.rows]
        known = np.flatnonzero(numbers >= 0)
        if not len(known):
            raise ValueError("the labels leave out every point in the search")
        for point in np.flatnonzero(numbers < 0):
            numbers[point] = numbers[known[self.distances[point, known].argmin()]]
        return checks.labels(numbers, self.n_points, "labels")

    def _complete_labels(self, labels: ArrayLike) -> Labels:
        if not np.array_equal(np.flatnonzero(as_labels(labels, self.n_rows)[0] < 0), self.outliers):
            raise ValueError(
                f"the objective {self.objective_name} needs -1 for problem.outliers, and only for them"
            )
        return self.point_labels(labels)

    def _labelled(self, labels: ArrayLike) -> tuple[Any, metrics.Metric, Any, Labels]:
        """The rows not labelled -1, a metric that covers them, their numbers in it, and their labels."""
        rows, numbers = labelled_rows(labels, self.n_rows)
        if np.isin(self.outliers, rows).any():
            return rows, metrics.build(self.X, self.settings["metric"], rows), np.arange(len(rows)), numbers
        return rows, self.space.metric, np.searchsorted(self.space.kept, rows), numbers

    # Labels for each point in the search

    def check(self, permutation: ArrayLike, source: str | None = None) -> Permutation:
        """A checked int64 copy of a permutation. An order of the points alone is completed."""
        if self.n_genes > self.n_points and getattr(permutation, "__len__", int)() == self.n_points:
            return self.complete(checks.permutation(permutation, self.n_points, source))
        return checks.permutation(permutation, self.n_genes, source)

    def cut(self, permutation: ArrayLike) -> Labels:
        """Decode a permutation into a label for each point in the search."""
        return protocol.best_candidate(
            protocol.candidates(self.decoder, self.check(permutation)[None], self)[0], self
        )

    def join(self, labels: Labels) -> Permutation:
        """Write a label for each point in the search as a permutation, after fitting them to the limits."""
        labels = self.limits.repair(checks.labels(labels, self.n_points, "labels"), self.space.distance_to)
        if not hasattr(self.decoder, "encode"):
            return self.complete(chain(labels, self))
        encoded = self.decoder.encode(labels, self)
        return checks.permutation(
            encoded, self.n_genes, f"encode of the decoder {checks.name_of(self.decoder)}"
        )

    def complete(self, path: Permutation) -> Permutation:
        """Turn an order of the points into a permutation: the decoder's own genes go on the long edges."""
        if self.n_genes == self.n_points:
            return path
        labels = LongEdges().decode(path, self)
        places = 1 + np.flatnonzero(np.diff(labels[path]))[: self.n_genes - self.n_points]
        places = np.concatenate([places, np.full(self.n_genes - self.n_points - len(places), self.n_points)])
        return np.insert(path, places, np.arange(self.n_points, self.n_genes))

    def scorer(self, slots: int | None = None, incremental: bool = True) -> Scorer:
        """A new scorer, for partitions of up to ``slots`` clusters."""
        if self.kind is None:
            return FunctionScorer(self.settings["objective"], self)
        return Table(self.distances, self.space.totals, self.kind, slots or self.limits.most, incremental)

    # Other views

    def with_clusters(self, n_clusters: int) -> "Problem":
        """The same problem with k fixed. It shares the matrix."""
        other = copy.copy(self)
        wishes = replace(self._wishes, n_clusters=n_clusters, min_clusters=None, max_clusters=None)
        other.settings = self.settings | vars(wishes)
        other._configure(wishes)
        return other

    def toolbox(self, seed: int | None = None) -> Any:
        """A `deap.base.Toolbox` on this problem's fitness, for DEAP's own algorithms.

        It has ``individual``, ``population``, ``evaluate``, ``mate``, ``mutate``, ``select`` and ``clone``.
        """
        from permclust.problem.toolbox import problem_toolbox

        return problem_toolbox(self, np.random.default_rng(seed))

    def __repr__(self) -> str:
        settings = f"n_clusters={self.n_clusters}, metric={self.metric_name!r}, decoder={self.decoder!r}"
        return f"Problem({self.n_rows} rows, {settings})"
