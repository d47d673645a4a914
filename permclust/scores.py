"""The silhouette of given labels (Rousseeuw, 1987), for use on its own."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from permclust import metrics
from permclust._support.arrays import Floats, Ints
from permclust._support.labels import as_labels
from permclust.objectives.silhouette import streaming
from permclust.reduction.labelled import Labelled
from permclust.reduction.points import Points
from permclust.weights import Weights


def silhouette_samples(
    X: Any,
    labels: ArrayLike,
    metric: metrics.MetricSetting = "euclidean",
    *,
    sample_weight: ArrayLike | None = None,
) -> NDArray[np.float64]:
    """Each point's silhouette, computed exactly in O(n) memory.

    Parameters
    ----------
    X
        One row a point, or a square matrix of distances if ``metric="precomputed"``.
    labels
        A label of any kind for each row. Rows labelled -1 are left out, as if they were not in ``X``;
        scikit-learn treats them as one more cluster. A missing label is refused.
    metric, sample_weight
        As for `Problem`.

    Returns
    -------
    numpy.ndarray
        From -1 to 1; NaN for a row labelled -1 or of weight 0. A row that is alone in its cluster and counts
        once scores 0, and so does every row when there is only one cluster.
    """
    return _silhouettes(X, labels, metric, sample_weight)[0]


def silhouette_score(
    X: Any,
    labels: ArrayLike,
    metric: metrics.MetricSetting = "euclidean",
    *,
    sample_weight: ArrayLike | None = None,
) -> float:
    """The weighted mean of `silhouette_samples` over the rows that are not labelled -1."""
    values, weights = _silhouettes(X, labels, metric, sample_weight)
    is_scored = ~np.isnan(values)
    return float(np.average(values[is_scored], weights=weights.frequencies[is_scored]))


def _silhouettes(
    X: Any, labels: ArrayLike, metric: metrics.MetricSetting, sample_weight: Any
) -> tuple[Floats, Weights]:
    data = metrics.checked(X, metric)
    n_rows = data.values.shape[0]
    numbers, weights = as_labels(labels, n_rows)[0], Weights.of(sample_weight, n_rows)
    points = Points.of(data, weights).without(np.flatnonzero(numbers < 0))
    return silhouettes_of(points.merged(), numbers), weights


def silhouettes_of(points: Points, labels: Ints) -> Floats:
    """`silhouette_samples` for the rows that ``points`` were made from, with ``labels`` from 0, or -1."""
    rows = np.flatnonzero(labels >= 0)
    labelled = Labelled.of_rows(points, rows, labels[rows])
    values = np.full(len(labels), np.nan)
    values[rows] = np.append(streaming.shares(labelled), np.nan)[labelled.places]
    return values
