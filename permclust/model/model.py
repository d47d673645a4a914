"""A clustering with all that it takes to describe its clusters and to label new rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from permclust._support.arrays import Floats, Ints
from permclust._support.sparse import as_sparse, is_sparse
from permclust.automatic import Geometry, Request, find_clusters, profiles
from permclust.columns import Columns, Layout
from permclust.metrics import CheckedData, can_be_placed
from permclust.metrics.data import checked_new_rows
from permclust.metrics.standardisation import Standardisation
from permclust.reduction.assigner import Assigner
from permclust.reduction.near_copies import Copies, copies_of
from permclust.reduction.points import Points
from permclust.result import Result
from permclust.weights import Weights


@dataclass(frozen=True, eq=False)
class Model:
    """What the estimator and the command both fit, save and load. It never holds a matrix of distances.

    Attributes
    ----------
    data
        The rows in their own units, and the metric, which may be "auto". No values for "precomputed".
    result, geometry
        The clusters, and what "auto" found them in.
    alternatives
        The other results that "auto" offered.
    settings
        The arguments of `Problem` that it was fitted with.
    standardisation
        Applied to rows before anything else.
    layout
        How the command read its file.
    central_rows
        Each cluster's typical row, where the matrix that shows it is not kept.
    sample_weight
        The weight of each row, if any were given.
    """

    data: CheckedData
    result: Result
    geometry: Geometry | None = None
    alternatives: tuple[Result, ...] = ()
    settings: dict[str, Any] = field(default_factory=dict)
    standardisation: Standardisation | None = None
    layout: Layout | None = None
    central_rows: Ints | None = None
    sample_weight: Floats | None = None

    def read(self, X: Any, is_encoded: bool = False) -> Any:
        """New rows, checked and in the fitted columns: a user's table, or points that the layout made."""
        data = self.data
        columns = Columns(data.columns.width) if is_encoded else data.columns
        takes_gaps = "auto" in (data.metric, self.settings.get("metric"))
        new = checked_new_rows(X, columns, data.metric, takes_gaps)
        if is_sparse(data.values) and not is_sparse(new):
            return as_sparse(type(data.values)(new))
        return new.toarray() if is_sparse(new) and not is_sparse(data.values) else new

    def predict(self, new: Any) -> Ints:
        """A label for each row that `read` returned: that of a row which it copies, or else the assigner's.

        A row with no cell at all gets -1.
        """
        new = self.standardised(new)
        labels, is_placed = np.full(new.shape[0], -1), can_be_placed(new, self.data.metric)
        if is_placed.any():
            placed = new if is_placed.all() else new[is_placed]
            labels[is_placed] = self._assigner(
                placed if self.geometry is None else self.geometry.transform(placed)
            )
        self._copies.relabel(new, labels)
        return labels

    def standardised(self, rows: Any) -> Any:
        """``rows`` as the metric sees them."""
        return rows if self.standardisation is None else self.standardisation.transform(rows)

    @property
    def centroids(self) -> Floats | None:
        """The result's centroids in the data's own units."""
        centroids = self.result.centroids
        if centroids is None or self.standardisation is None:
            return centroids
        return self.standardisation.restore(centroids)

    def profiles(self) -> list[profiles.Profile]:
        """What each cluster is."""
        return profiles.describe(self.data, self.result, self._weights, self.central_rows)

    def layout_of_files(self) -> Layout:
        """How to read a file of new rows, even if the model was fitted to an array or a frame."""
        return self.layout or self.data.columns.layout

    @property
    def _weights(self) -> Floats:
        return Weights.of(self.sample_weight, len(self.result.labels)).frequencies

    @cached_property
    def _copies(self) -> Copies:
        seen = replace(self.data, values=self.standardised(self.data.values))
        return copies_of(seen, self.result.labels, self._weights)

    @cached_property
    def _assigner(self) -> Assigner:
        values, labels, medoids = self.standardised(self.data.values), self.result.labels, self.result.medoids
        if self.geometry is None:
            metric = "euclidean" if self.data.metric == "auto" else self.data.metric
            return Assigner.of(values, metric, labels, self._weights, medoids)
        kept = np.flatnonzero(labels >= 0)
        points, medoids = (
            self.geometry.transform(values[kept]),
            None if medoids is None else kept.searchsorted(medoids),
        )
        return Assigner.of(points, self.geometry.metric, labels[kept], self._weights[kept], medoids)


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
    asked, weights = request.asked, Weights.of(sample_weight, data.values.shape[0])
    points = Points.of(data, weights)
    if asked.merges_copies:
        points = points.merged()
    if asked.allows_any_order:
        points = points.sorted()  # From here on, nothing depends on the order of the rows.
    standardisation = standardisation_of(points) if standardise else None
    if standardisation is not None:
        points = replace(points, data=replace(data, values=standardisation.transform(data.values)))
    found = find_clusters(points, request, notes)

    central_rows = None
    if data.metric == "precomputed":
        central_rows = profiles.central_rows(data.values, found[0][0], weights.frequencies)
        data = replace(data, values=None)
    return [
        Model(
            data,
            result,
            geometry,
            alternatives=tuple(other for other, _ in found if other is not result),
            settings=asked.as_arguments() | {"metric": data.metric},
            standardisation=standardisation,
            central_rows=central_rows,
            sample_weight=weights.given,
        )
        for result, geometry in found
    ]


def standardisation_of(points: Points) -> Standardisation:
    """What gives each measurement of ``points`` mean 0 and variance 1."""
    data = points.data
    if data.metric in ("precomputed", "haversine"):
        held = "a precomputed matrix" if data.metric == "precomputed" else "latitudes and longitudes"
        raise ValueError(f"{held} cannot be standardised")
    return Standardisation.of(data.values[points.rows], points.weights.frequencies, data.columns.levels)
