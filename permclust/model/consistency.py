"""Checks that the parts of a model from a file fit each other, before a kernel trusts them."""

import numpy as np

from permclust._support.sparse import is_sparse
from permclust.model.model import Model
from permclust.weights import Weights


def check_parts(model: Model) -> None:
    """Raise ValueError or IndexError for a model that `fit` could not have made."""
    data, result = model.data, model.result
    n, k, width = len(result.labels), result.n_clusters, data.columns.width
    Weights.of(model.sample_weight, n)
    _require(all(len(other.labels) == n for other in model.alternatives), "alternatives")
    _require(k <= n and len(np.unique(result.labels[result.labels >= 0])) == k, "clusters")
    _require(result.centroids is None or result.centroids.shape == (k, width), "centroids")
    for rows in (result.medoids, model.central_rows):
        _require(rows is None or (len(rows) == k and (result.labels[rows] >= 0).all()), "central rows")
    if data.metric == "precomputed":
        _require(width == n, "columns")
        return
    _require(data.values.shape == (n, width) and data.values.dtype == np.float64, "rows")
    _require(data.columns.names is None or len(data.columns.names) == width, "names")
    for layout in filter(None, (data.columns.source, model.layout)):
        _require(sum(layout.widths) == width, "names")
    if model.standardisation is not None:
        _require({part.shape for part in vars(model.standardisation).values()} == {(width,)}, "scales")
    if model.geometry is not None:
        scaling = model.geometry.scaling
        parts = () if scaling is None else (scaling.columns, scaling.lows, scaling.knees, scaling.units)
        _require(len({part.shape for part in parts}) <= 1, "scales")
        row = data.values[[int(np.argmax(result.labels >= 0))]]
        model.geometry.transform(model.standardised(row))
        if not is_sparse(row) and model.geometry.preparation is not None:
            model.geometry.transform(np.where(np.arange(width) == 0, np.nan, model.standardised(row)))


def _require(holds: object, what: str) -> None:
    if not holds:
        raise ValueError(f"its {what} do not match its labels and columns")
