"""From checked data and a request to the models of its clusterings."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from permclust.automatic import Request, find_clusters, profiles
from permclust.metrics import CheckedData
from permclust.metrics.standardisation import Standardisation
from permclust.model.model import Model, Summary
from permclust.reduction.points import Points


def fit(
    data: CheckedData,
    request: Request,
    sample_weight: Any = None,
    standardise: bool = False,
    notes: Sequence[str] = (),
) -> list[Model]:
    """The model of the best clustering of ``data``, and then that of each alternative."""
    if data.metric == "affinity":
        raise ValueError("an affinity matrix cannot place new rows; use Problem and solve, or a study file")
    asked, weights = request.asked, request.asked.weights(sample_weight)
    points = Points.of(data, weights)
    if asked.merges_copies:
        points = points.merged()
    if asked.allows_any_order:
        points = points.sorted()  # From here on, nothing depends on the order of the rows.
    standardisation = standardisation_of(points) if standardise else None
    if standardisation is not None:
        points = replace(points, data=replace(data, values=standardisation.transform(data.values)))
    found = find_clusters(points, request, notes)

    settings = asked.as_arguments() | {"metric": data.metric, "noise": request.noise}
    models = [
        Model(
            data,
            one.result,
            one.geometry,
            alternatives=tuple(other.result for other in found if other is not one),
            settings=settings,
            standardisation=standardisation,
            sample_weight=weights.given,
            background=one.background,
        )
        for one in found
    ]
    return list(map(_without_the_matrix, models)) if data.metric == "precomputed" else models


def _without_the_matrix(model: Model) -> Model:
    model = replace(model, central_rows=profiles.central_rows(model.data.values, model.result, model.weights))
    confidence = model.confidence.astype(np.float32)
    summary = Summary(model.assigner, model.doubt, tuple(model.profiles()), confidence, model.stability)
    return replace(model, data=replace(model.data, values=None), summary=summary)


def standardisation_of(points: Points) -> Standardisation:
    """What gives each measurement of ``points`` mean 0 and variance 1."""
    data = points.data
    if data.metric in ("precomputed", "haversine"):
        held = "a precomputed matrix" if data.metric == "precomputed" else "latitudes and longitudes"
        raise ValueError(f"{held} cannot be standardised")
    return Standardisation.of(data.values[points.rows], points.weights.frequencies, data.columns.levels)
