"""The search as a scikit-learn estimator."""

import inspect
import os
from collections.abc import Collection, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags, check_array, check_random_state
from sklearn.utils.validation import check_is_fitted

from permclust import metrics
from permclust import model as models
from permclust._support import checks
from permclust._support.sparse import as_sparse, is_sparse
from permclust.automatic import Request, profiles
from permclust.automatic.great_circles import as_places
from permclust.columns import Columns, frames
from permclust.columns.selection import amounts_in, select_in_frame
from permclust.columns.table import Kind, TypedTable
from permclust.metrics import CheckedData, Gower, MetricSetting
from permclust.metrics.settings import SPARSE
from permclust.model import file, released
from permclust.problem.specification import Specification
from permclust.problem.territories import with_defaults
from permclust.result import Interrupted
from permclust.scores import silhouette_score
from permclust.stop import Stop
from permclust.weights import Weights

_OF_THE_RUN = (
    "metric",
    "algorithm",
    "stop",
    "random_state",
    "noise",
)  # The other parameters make a specification.

released.let_old_names_resolve()  # A pickled estimator names this module before any other.


class PermutationClustering(ClusterMixin, BaseEstimator):
    """Clustering by permutation search, for pipelines and grid searches.

    Parameters
    ----------
    n_clusters
        The number of clusters. With None it comes out of the search.
    metric
        "auto" leaves out a frame's ids and dates, chooses the columns' scaling, and chooses or learns the
        distance. Otherwise as in `Problem`.
    objective
        As in `Problem`. By default the silhouette or, for k territories with loads or centres, the medoids'.
    loads, min_load, max_load, centres
        As in `Problem`. With "auto", ``loads`` may name a column of a frame, which is then no coordinate.
    tolerance
        Without those limits, each cluster's load is within so many per cent of the mean; by default 5.
    min_cluster_size, min_clusters, max_clusters, decoder, memory_limit
        As in `Problem`.
    max_cluster_size, must_link, cannot_link, constraints, safeguards
        As in `Problem`. Pairs are rows of the ``X`` that is fitted, counted from 0.
    noise
        Whether to label background noise -1, among the fitted rows and new ones.
    algorithm, stop
        As in `solve`.
    random_state
        A whole number is the seed of `solve`. A ``RandomState`` or ``Generator`` draws one. With
        None each fit draws a fresh seed, and records it in ``result_.seed``.

    Attributes
    ----------
    labels_
        A label for each row: 0 to k-1, or -1 for an outlier or noise.
    confidence_
        The estimated chance that each label is right; 0 for the label -1.
    stability_
        For each cluster, from 0 to 1: how well it is found again. None under rules with a named metric.
    n_clusters_
        The number of clusters found.
    cluster_centers_
        The mean of each cluster, with NaN in a column that was left out. None if there are no means.
    profiles_
        A data frame of the columns that set each cluster apart.
    evidence_
        Whether there are separate clusters: "clear" (beyond reasonable doubt), "weak" or "none".
    alternatives_
        With "auto", up to three other `Result` objects, the best first, each plainly different from the rest.
    result_
        The whole `Result`.
    n_features_in_, feature_names_in_
        The number of columns, and their names if they had any.
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        metric: MetricSetting = "auto",
        min_cluster_size: int | None = None,
        min_clusters: int | None = None,
        max_clusters: int | None = None,
        decoder: Any = None,
        objective: Any = None,
        max_cluster_size: int | None = None,
        must_link: ArrayLike | None = None,
        cannot_link: ArrayLike | None = None,
        loads: ArrayLike | str | None = None,
        min_load: ArrayLike | None = None,
        max_load: ArrayLike | None = None,
        tolerance: float | None = None,
        centres: ArrayLike | None = None,
        constraints: Sequence[Any] = (),
        safeguards: bool = True,
        memory_limit: int = 2**30,
        noise: bool = False,
        algorithm: Any = None,
        stop: Stop | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.min_cluster_size = min_cluster_size
        self.min_clusters = min_clusters
        self.max_clusters = max_clusters
        self.decoder = decoder
        self.objective = objective
        self.max_cluster_size = max_cluster_size
        self.must_link = must_link
        self.cannot_link = cannot_link
        self.loads = loads
        self.min_load = min_load
        self.max_load = max_load
        self.tolerance = tolerance
        self.centres = centres
        self.constraints = constraints
        self.safeguards = safeguards
        self.memory_limit = memory_limit
        self.noise = noise
        self.algorithm = algorithm
        self.stop = stop
        self.random_state = random_state

    def fit(self, X: Any, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Cluster the rows of ``X``, whose order does not matter. ``y`` is ignored.

        ``sample_weight`` is as in `Problem`. The evidence counts a row once, whatever its weight.
        """
        if self.metric != "precomputed" or np.ndim(X) != 1:  # A flat one is what `pdist` returns.
            _check_shape(X, fewest_rows=2)
        data, request, notes = self._posed(X)
        model = models.fit(data, request, sample_weight, notes=notes)[0]
        model = replace(model, settings=model.settings | {"metric": self.metric})
        if model.result.stop_reason == "interrupted":
            raise Interrupted(model.result)
        return self._adopt(model)

    def predict(self, X: Any) -> NDArray[np.int64]:
        """The cluster of each row of ``X``, whose columns are matched by name if it has names.

        A row that was fitted keeps its label, as does a near copy. Any other goes to the nearest centroid
        for a straight or learned distance, and otherwise to the cluster of the nearest fitted point.
        With "precomputed", a row holds the distances to the fitted points.
        """
        new = self._read(X)
        return self._model.predict(new)

    def confidence(self, X: Any) -> NDArray[np.float64]:
        """The estimated chance that each label of `predict` is right. It is near 0 far from every cluster."""
        new = self._read(X)
        return self._model.judge(new, self._model.predict(new))[0]

    def score(self, X: Any, y: object = None, sample_weight: ArrayLike | None = None) -> float:
        """The mean silhouette of ``X`` under `predict`, or 0 if that gives fewer than two clusters.

        With "auto" it is Euclidean, so that fits can be compared whatever each one learned, or Gower's if
        there are gaps or categories. With "precomputed", each row is measured against the fitted clusters.
        ``sample_weight`` weighs the rows of ``X``, and ``y`` is ignored.
        """
        new = self._read(X)
        labels, data = self._model.predict(new), self._model.data
        rows = np.flatnonzero(labels >= 0)
        if len(np.unique(labels[rows])) < 2:
            return 0.0
        if data.metric == "precomputed":
            values = _silhouettes_against(new[rows], labels[rows], self._model)
            return float(np.average(values, weights=Weights.of(sample_weight, len(labels)).frequencies[rows]))
        metric = data.metric
        if metric == "auto":
            is_mixed = data.columns.levels or (not is_sparse(new) and np.isnan(new).any())
            metric = Gower(tuple(data.columns.levels)) if is_mixed else "euclidean"
        return silhouette_score(self._model.standardised(new), labels, metric, sample_weight=sample_weight)

    @property
    def confidence_(self) -> NDArray[np.float64]:
        """The estimated chance that each of ``labels_`` is right. It is worked out when first read."""
        check_is_fitted(self, "result_")
        return self._model.confidence.copy()

    @property
    def stability_(self) -> NDArray[np.float64] | None:
        """For each cluster, from 0 to 1: how well it is found again."""
        check_is_fitted(self, "result_")
        return self._model.stability

    @property
    def profiles_(self) -> Any:
        """A data frame with a row for each of the few columns that set a cluster apart."""
        check_is_fitted(self, "result_")
        return profiles.as_frame(self._model.profiles())

    def save(self, path: str | os.PathLike[str], rows: bool = False) -> None:
        """Write the fitted model, with no pickle, for `load` or ``permclust assign``.

        The file holds summaries of at least five rows each. With ``rows`` it holds the rows themselves, and
        predicts exactly as this estimator does.
        """
        check_is_fitted(self, "result_")
        checks.flag("rows", rows)
        models.save(self._model, path, rows)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """The fitted estimator that `save` or ``permclust cluster --save`` wrote."""
        model = models.load(path)
        return cls(**model.settings, random_state=model.result.seed)._adopt(model)

    def _posed(self, X: Any) -> tuple[CheckedData, Request, list[str]]:
        """The data, what is asked of it, and notes on its columns."""
        if isinstance(self.loads, str) and not (self.metric == "auto" and frames.is_frame(X)):
            raise ValueError(
                'loads may name a column only of a frame, with metric="auto"; or pass the numbers'
            )
        if self.metric != "auto":
            data = metrics.checked(X, self.metric)
            return data, self._request(data.values.shape[0], self.loads), []
        if is_sparse(X):
            return (
                CheckedData(as_sparse(X), Columns(X.shape[1]), "auto"),
                self._request(X.shape[0], self.loads),
                [],
            )
        table = frames.typed(X)
        column = self._column_of_loads(table)
        found = select_in_frame(table, None if column is None else {column: "the loads"})
        request = self._request(
            len(found.points), self.loads if column is None else table.matrix([column])[:, 0]
        )
        places = as_places(found, request)
        found, metric = (found, "auto") if places is None else (places, "haversine")
        return CheckedData(found.points, Columns.of(found.layout), metric), request, found.notes

    def _column_of_loads(self, table: TypedTable) -> int | None:
        """The one that is named, or that a series of loads was taken from."""
        if isinstance(self.loads, str):
            return amounts_in(table, self.loads, "loads")
        name = getattr(self.loads, "name", None)
        if (
            name in (table.header or ())
            and table.kinds[column := table.names.index(str(name))] == Kind.NUMBERS
        ):
            return column if np.array_equal(table.numbers(column), np.asarray(self.loads)) else None
        return None

    def _request(self, n_rows: int, loads: Any) -> Request:
        settings = {
            name: value for name, value in self.get_params(deep=False).items() if name not in _OF_THE_RUN
        }
        checks.flag("noise", self.noise)
        asked = Specification.of(n_rows, **with_defaults(settings | {"loads": loads}))
        return Request(asked, self.algorithm, self.stop, _seed(self.random_state), noise=self.noise)

    def _adopt(self, model: models.Model) -> Self:
        self._model = model
        self.result_ = model.result
        self.evidence_ = model.result.evidence
        self.alternatives_ = list(model.alternatives)
        self.labels_ = model.result.labels.copy()
        self.n_clusters_ = model.result.n_clusters
        centroids, columns, source = model.centroids, model.data.columns, model.data.columns.source
        self.cluster_centers_ = centroids if centroids is None or source is None else source.spread(centroids)
        self.n_features_in_ = columns.width if source is None else len(source.names)
        self.__dict__.pop("feature_names_in_", None)
        if columns.names is not None:
            self.feature_names_in_ = np.array(columns.names if source is None else source.names, dtype=object)
        return self

    def _read(self, X: Any) -> Any:
        check_is_fitted(self, "result_")
        if not frames.is_frame(X) and (width := _check_shape(X, fewest_rows=1)) != self.n_features_in_:
            raise ValueError(
                f"X has {width} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input"
            )
        return self._model.read(X)

    def __getstate__(self) -> dict[str, Any]:
        """The model is stored as its versioned data, and not as the classes that hold it."""
        state = dict(super().__getstate__())
        if "_model" in state:
            state["_stored"] = file.as_state(state.pop("_model"))
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Parameters and attributes that a pickle lacks get their defaults, or come from its model."""
        parameters = inspect.signature(PermutationClustering).parameters
        state = {name: parameter.default for name, parameter in parameters.items()} | state
        model = file.from_state(state.pop("_stored")) if "_stored" in state else released.model_in(state)
        if model is not None:
            self._adopt(model)
        super().__setstate__(state)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        inputs = tags.input_tags
        inputs.pairwise = inputs.positive_only = self.metric == "precomputed"
        inputs.allow_nan = self.metric in ("auto", "gower") or isinstance(self.metric, Gower)
        inputs.sparse = self.metric in ("auto", *SPARSE)
        return tags


def _check_shape(X: Any, fewest_rows: int) -> int:
    """Refuse, in scikit-learn's words, what none of its estimators takes. Returns the number of columns."""
    if frames.is_frame(X):
        if X.shape[0] < fewest_rows:
            raise ValueError(f"X has {X.shape[0]} sample(s), and needs at least {fewest_rows}")
        return int(X.shape[1])
    array = check_array(
        X, accept_sparse="csr", dtype=None, ensure_all_finite=False, ensure_min_samples=fewest_rows
    )
    if array.dtype == object:
        for kind in set(map(type, array.flat)):
            if issubclass(kind, Collection) and not issubclass(kind, str | bytes | list | np.ndarray):
                raise TypeError(f"a cell of the X argument must be a string or a number, not {kind.__name__}")
    return int(array.shape[1])


def _seed(state: Any) -> int | None:
    if state is None or isinstance(state, Integral):
        checks.whole("random_state", state, 0, optional=True)
        return None if state is None else int(state)
    if isinstance(state, np.random.Generator):
        return int(state.integers(2**31 - 1))
    return int(check_random_state(state).randint(2**31 - 1))


def _silhouettes_against(distances: NDArray[Any], labels: NDArray[np.int64], model: models.Model) -> Any:
    """The silhouettes of rows of which only the distances to the fitted ones are known."""
    weights = Weights.of(model.sample_weight, distances.shape[1]).frequencies
    members = model.result.members
    masses = np.array([weights[rows].sum() for rows in members])
    means = np.stack([distances[:, rows] @ weights[rows] for rows in members], axis=1) / masses
    own = np.arange(len(labels)), labels
    others = masses[labels] - (distances.min(axis=1) == 0)  # A fitted point is not its own neighbour.
    inside = means[own] * masses[labels] / np.where(others > 0, others, 1)
    means[own] = np.inf
    outside = means.min(axis=1)
    larger = np.maximum(inside, outside)
    return np.divide(outside - inside, larger, out=np.zeros(len(labels)), where=others * larger > 0)
