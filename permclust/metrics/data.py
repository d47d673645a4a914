"""A user's data, checked for what its metric needs."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from permclust._support import frames, partitions
from permclust._support.arrays import Floats, Ints, blocks
from permclust._support.columns import Columns
from permclust._support.points import as_new_rows, as_table
from permclust._support.sparse import is_sparse
from permclust.metrics import haversine, precomputed
from permclust.metrics.settings import SPARSE, Gower, MetricSetting, name_of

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
    if metric == "gower" or isinstance(metric, Gower):
        named = metric.categories if isinstance(metric, Gower) else ()
        values, columns = as_table(X, missing=True, categories=named)
        metric = Gower(tuple(columns.levels))
    else:
        values, columns = as_table(X, sparse=metric in SPARSE)
    if metric == "haversine":
        haversine.check_places(values, columns)
    return CheckedData(values, columns, metric)


def checked_new_rows(X: Any, columns: Columns, metric: MetricSetting) -> Any:
    """Check more rows for the ``columns`` and ``metric`` of a `CheckedData`."""
    values = as_new_rows(X, columns, missing=isinstance(metric, Gower), sparse=metric in SPARSE)
    if metric == "precomputed":
        return precomputed.without_rounding(values)
    if metric == "haversine":
        haversine.check_places(values, columns)
    return values


def has_coordinates(values: Any, metric: MetricSetting) -> bool:
    """Whether checked ``values`` are dense rows of measurements, none of them missing."""
    return not (metric == "precomputed" or isinstance(metric, Gower) or is_sparse(values))


def centroids(values: Any, metric: MetricSetting, labels: Ints) -> Floats | None:
    """The mean of each cluster, without the label -1. None where rows have no mean, or it would not fit."""
    if metric == "precomputed" or isinstance(metric, Gower):
        return None
    sizes = partitions.sizes(labels)
    if is_sparse(values):
        if len(sizes) * values.shape[1] > _MOST_CENTROID_CELLS:
            return None
        members = np.flatnonzero(labels >= 0)
        clusters = labels[members]
        averaging = type(values)((1 / sizes[clusters], (clusters, members)), shape=(len(sizes), len(labels)))
        return (averaging @ values).toarray()
    if metric == "haversine":
        return haversine.places(_sums(haversine.unit_vectors(values), labels, len(sizes)))
    return _sums(values, labels, len(sizes)) / sizes[:, None]


def _sums(values: Floats, labels: Ints, k: int) -> Floats:
    """The sum of each cluster's rows, by one `bincount` over cells for each block."""
    width = values.shape[1]
    sums = np.zeros((k + 1) * width)  # Outliers come first.
    for part in blocks(len(labels), width):
        cells = (labels[part, None] + 1) * width + np.arange(width)
        sums += np.bincount(cells.ravel(), values[part].ravel(), len(sums))
    return sums.reshape(-1, width)[1:]
