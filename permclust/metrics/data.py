"""A user's data, checked for what its metric needs."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permclust._support.arrays import Floats, Ints, has_gaps, plain
from permclust._support.sparse import as_sparse, is_sparse
from permclust.columns import Columns, as_new_rows, frames, places
from permclust.columns.points import whole
from permclust.metrics import affinity, haversine, precomputed
from permclust.metrics.settings import OF_PAIRS, SPARSE, Gower, MetricSetting, name_of
from permclust_operators.adoption import fill_centres

_MOST_CENTROID_CELLS = 2**24  # 128 MiB. The centroids of sparse rows are dense, and may dwarf the data.


@dataclass(frozen=True, eq=False)
class CheckedData:
    """Data and metric, known to suit each other.

    Attributes
    ----------
    values
        Float64 rows, dense or CSR, or a square matrix of distances.
    columns
        The names and levels by which new rows are read.
    metric
        As given, except that "gower" has become a `Gower` which lists every column of categories.
    """

    values: Any
    columns: Columns
    metric: MetricSetting


def checked(X: Any, metric: MetricSetting) -> CheckedData:
    """Check ``X`` for ``metric``."""
    name_of(metric)
    if metric == "precomputed":
        matrix = precomputed.as_matrix(X)
        return CheckedData(matrix, Columns(len(matrix), frames.names_of(X)), metric)
    if metric == "affinity":
        matrix = affinity.checked(X)
        return CheckedData(matrix, Columns(matrix.shape[0], frames.names_of(X)), metric)
    if metric in SPARSE and is_sparse(X):
        return CheckedData(as_sparse(X), Columns(X.shape[1]), metric)
    if metric == "gower" or isinstance(metric, Gower):
        found = whole(frames.typed(X), metric.categories if isinstance(metric, Gower) else (), missing=True)
        columns = Columns.of(found.layout)
        return CheckedData(found.points, columns, Gower(tuple(columns.levels)))
    found = whole(frames.typed(X))
    if metric == "haversine":
        found = places.latitude_first(found)
        places.check_places(found.points, Columns.of(found.layout))
    return CheckedData(found.points, Columns.of(found.layout), metric)


def checked_new_rows(X: Any, columns: Columns, metric: MetricSetting, missing: bool = False) -> Any:
    """Check more rows for the ``columns`` and ``metric`` of a `CheckedData`."""
    values = as_new_rows(
        X, columns, missing=missing or isinstance(metric, Gower), sparse=metric in (*SPARSE, "auto")
    )
    if metric == "precomputed":
        return precomputed.without_rounding(values)
    if metric == "haversine":
        places.check_places(values, columns)
    return values


def can_be_placed(values: Any, metric: MetricSetting) -> NDArray[np.bool_]:
    """Which rows have at least one cell or, for places on the Earth, both."""
    if is_sparse(values) or metric == "precomputed" or not has_gaps(values):
        return np.ones(values.shape[0], dtype=bool)
    gaps = np.isnan(values)
    return ~gaps.any(axis=1) if metric == "haversine" else ~gaps.all(axis=1)


def has_coordinates(values: Any, metric: MetricSetting) -> bool:
    """Whether checked ``values`` are dense rows of measurements, none of them missing."""
    return not (metric in OF_PAIRS or isinstance(metric, Gower) or is_sparse(values))


def centroids(values: Any, metric: MetricSetting, labels: Ints, weights: Floats) -> Floats | None:
    """The mean of each cluster, without the label -1. None where rows have no mean, or it would not fit."""
    if metric in OF_PAIRS or isinstance(metric, Gower):
        return None
    k = int(labels.max()) + 1
    if is_sparse(values):
        if k * values.shape[1] > _MOST_CENTROID_CELLS:
            return None
        members = np.flatnonzero(labels >= 0)
        summing = type(values)((weights[members], (labels[members], members)), shape=(k, len(labels)))
        return (summing @ values).toarray() / summing.sum(axis=1)[:, None]
    points = haversine.unit_vectors(values) if metric == "haversine" else values
    means = np.empty((k, points.shape[1]))
    fill_centres(plain(points), plain(weights), plain(labels), means, np.empty(k))
    return haversine.places(means) if metric == "haversine" else means


def mixed_centroids(
    values: Floats, categories: Iterable[int], labels: Ints, weights: Floats, fewest: int = 1
) -> Floats:
    """Each cluster's mean over the cells present, or its commonest level.

    NaN without the ``fewest`` cells.
    """
    k, is_present = int(labels.max()) + 1, ~np.isnan(values)
    sums, masses, counts = (np.empty((k, values.shape[1])) for _ in range(3))
    fill_centres(np.where(is_present, values, 0), plain(weights), plain(labels), sums, np.empty(k))
    fill_centres(is_present.astype(np.float64), plain(weights), plain(labels), masses, np.empty(k))
    fill_centres(
        is_present.astype(np.float64), np.ones(len(labels)), plain(labels), counts, sizes := np.empty(k)
    )
    has_enough = (masses > 0) & (np.rint(counts * sizes[:, None]) >= fewest)
    means = sums / np.where(has_enough, masses, np.nan)
    for column in categories:
        rows = np.flatnonzero(is_present[:, column] & (labels >= 0))
        codes = values[rows, column].astype(np.int64)
        n_levels = int(codes.max(initial=0)) + 1
        pairs, places = np.unique(labels[rows] * n_levels + codes, return_inverse=True)
        lightest_first = pairs[np.lexsort([-pairs, np.bincount(places, weights[rows])])]
        means[lightest_first // n_levels, column] = lightest_first % n_levels  # The last assignment stands.
    return np.where(has_enough, means, np.nan)
