"""The silhouette of given labels (Rousseeuw, 1987), for use on its own."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from permclust import metrics
from permclust._support.points import labelled_rows
from permclust.objectives.silhouette import streaming


def silhouette_samples(
    X: Any, labels: ArrayLike, metric: metrics.MetricSetting = "euclidean"
) -> NDArray[np.float64]:
    """Each point's silhouette, computed exactly in O(n) memory.

    Parameters
    ----------
    X
        One row a point, or a square matrix of distances if ``metric="precomputed"``.
    labels
        A label of any kind for each row. Rows labelled -1 are left out, as if they were not in ``X``;
        scikit-learn treats them as one more cluster. A missing label is refused.
    metric
        As for `Problem`.

    Returns
    -------
    numpy.ndarray
        From -1 to 1; NaN for a row labelled -1. A point alone in its cluster scores 0, and so does every
        point when there is only one cluster.
    """
    data = metrics.checked(X, metric)
    n_rows = data.values.shape[0]
    kept, numbers = labelled_rows(labels, n_rows)
    distances = metrics.build(data.values, data.metric, kept)
    values = np.full(n_rows, np.nan)
    values[kept] = streaming.shares(distances, np.arange(len(kept)), numbers)
    return values


def silhouette_score(X: Any, labels: ArrayLike, metric: metrics.MetricSetting = "euclidean") -> float:
    """The mean of `silhouette_samples` over the rows that are not labelled -1."""
    return float(np.nanmean(silhouette_samples(X, labels, metric)))
