"""The search as a scikit-learn estimator."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from permclust import Interrupted, Stop, silhouette_score
from permclust._support import checks
from permclust.automatic import Request, find_clusters
from permclust.classifier import Classifier
from permclust.metrics import MetricSetting


class PermutationClustering(ClusterMixin, BaseEstimator):
    """Clustering by permutation search, for pipelines and grid searches.

    Parameters
    ----------
    n_clusters
        The number of clusters. With None it comes out of the search.
    metric
        "auto" chooses the columns' scaling, and chooses or learns the distance. Otherwise as in `Problem`.
    min_cluster_size, min_clusters, max_clusters, decoder, objective, memory_limit
        As in `Problem`.
    algorithm, stop
        As in `solve`.
    random_state
        A whole number is the seed of `solve`. A ``RandomState`` or ``Generator`` draws one. With
        None each fit draws a fresh seed, and records it in ``result_.seed``.

    Attributes
    ----------
    labels_
        A label for each row: 0 to k-1, or -1 for an outlier.
    n_clusters_
        The number of clusters found.
    cluster_centers_
        The mean of each cluster; None for a precomputed matrix.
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
        objective: Any = "silhouette",
        memory_limit: int = 2**30,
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
        self.memory_limit = memory_limit
        self.algorithm = algorithm
        self.stop = stop
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Cluster the rows of ``X``. ``y`` is ignored."""
        data = validate_data(self, X, ensure_min_samples=2)
        if self.metric == "precomputed":
            check_non_negative(data, "PermutationClustering")
        settings = self.get_params(deep=False)
        algorithm, stop, state = (settings.pop(name) for name in ("algorithm", "stop", "random_state"))
        answer = find_clusters(data, Request(settings, algorithm, stop, _seed(state)))
        if answer.best.result.stop_reason == "interrupted":
            raise Interrupted(answer.best.result)
        self.result_ = answer.best.result
        self.evidence_ = self.result_.evidence
        self.alternatives_ = [other.result for other in answer.alternatives]
        self.labels_ = self.result_.labels.copy()
        self.n_clusters_ = self.result_.n_clusters
        self.cluster_centers_ = self.result_.centroids
        self._classifier = Classifier(answer.problem.X, self.metric, self.result_, answer.best.geometry)
        return self

    def predict(self, X: ArrayLike) -> NDArray[np.int64]:
        """The cluster of each row of ``X``.

        A row that was fitted keeps its label, as does a near copy. Any other goes to the nearest centroid
        for a straight or learned distance, and otherwise to the cluster of the nearest fitted point.
        With "precomputed", a row holds the distances to the fitted points.
        """
        check_is_fitted(self, "result_")
        return self._classifier.classify(validate_data(self, X, reset=False))

    def score(self, X: ArrayLike, y: object = None) -> float:
        """The mean silhouette of ``X`` under `predict`, or 0 if that gives fewer than two clusters.

        With "auto" it is Euclidean, so that fits can be compared whatever each one learned. With
        "precomputed", each row is measured against the fitted clusters. ``y`` is ignored.
        """
        check_is_fitted(self, "result_")
        data = validate_data(self, X, reset=False)
        labels = self._classifier.classify(data)
        if len(np.unique(labels[labels >= 0])) < 2:
            return 0.0
        if self.metric == "precomputed":
            return _silhouette_against(data[labels >= 0], labels[labels >= 0], self.result_.members)
        return silhouette_score(data, labels, metric="euclidean" if self.metric == "auto" else self.metric)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        return tags


def _seed(state: Any) -> int | None:
    if state is None or isinstance(state, Integral):
        checks.whole("random_state", state, 0, optional=True)
        return None if state is None else int(state)
    if isinstance(state, np.random.Generator):
        return int(state.integers(2**31 - 1))
    return int(check_random_state(state).randint(2**31 - 1))


def _silhouette_against(distances: NDArray[Any], labels: NDArray[np.int64], members: list[Any]) -> float:
    """The mean silhouette of points of which only the distances to the ``members`` of clusters are known."""
    means = np.stack([distances[:, rows].mean(axis=1, dtype=np.float64) for rows in members], axis=1)
    own = np.arange(len(labels)), labels
    sizes = np.array([len(rows) for rows in members])[labels]
    others = sizes - (distances.min(axis=1) == 0)  # A fitted point is not its own neighbour.
    inside = means[own] * sizes / np.maximum(others, 1)
    means[own] = np.inf
    outside = means.min(axis=1)
    larger = np.maximum(inside, outside)
    return float(
        np.divide(outside - inside, larger, out=np.zeros(len(labels)), where=others * larger > 0).mean()
    )
