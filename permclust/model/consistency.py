"""Checks that the parts of a model from a file fit each other, before a kernel trusts them."""

from typing import cast

import numpy as np

from permclust._support.sparse import is_sparse
from permclust.metrics.fitted import FittedMetric
from permclust.model.model import Model, Summary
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
    if model.summary is not None:
        _check_summary(model.summary, n, k)
    if data.metric == "precomputed":
        _require(width == n, "columns")
        return
    _require(data.values.shape == (n * model.has_rows, width) and data.values.dtype == np.float64, "rows")
    _require(data.columns.names is None or len(data.columns.names) == width, "names")
    for layout in filter(None, (data.columns.source, model.layout)):
        _require(sum(layout.widths) == width, "names")
    if model.standardisation is not None:
        _require({part.shape for part in vars(model.standardisation).values()} == {(width,)}, "scales")
    if model.geometry is not None:
        scaling = model.geometry.scaling
        parts = () if scaling is None else (scaling.columns, scaling.lows, scaling.knees, scaling.units)
        _require(len({part.shape for part in parts}) <= 1, "scales")
    # NumPy refuses whatever else does not fit, so a row is taken through every step.
    row = (
        type(data.values)(([1.0], ([0], [0])), shape=(1, width))
        if is_sparse(data.values)
        else np.ones((1, width))
    )
    if model.geometry is not None:
        if not is_sparse(row) and model.geometry.preparation is not None:
            row[0, 0] = np.nan
        _require(model.geometry.transform(model.standardised(row)).shape[0] == 1, "geometry")
    if model.summary is not None:
        row = model.standardised(row)
        placed, doubt = model.placed(row), model.summary.doubt
        for assigner, seen in ((model.assigner, placed), (doubt.cells, model.unlearned(row))):
            _require(cast(FittedMetric, assigner.places).places.shape[1] == seen.shape[1], "summaries")
    if model.background is not None:
        _require(model.background.cells.shape[1] == len(model.background.scaling.columns), "noise")


def _check_summary(summary: Summary, n: int, k: int) -> None:
    _require(summary.confidence.shape == (n,) and summary.doubt.sharpness.shape == (k,), "summaries")
    for assigner in filter(None, (summary.assigner, summary.doubt.cells, summary.doubt.centres)):
        places, labels = cast(FittedMetric, assigner.places).places, assigner.labels
        _require(places.shape[0] == len(labels) > 0 and labels.min() >= 0 and labels.max() < k, "summaries")


def _require(holds: object, what: str) -> None:
    if not holds:
        raise ValueError(f"its {what} do not match its labels and columns")
