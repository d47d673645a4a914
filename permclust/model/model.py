"""A clustering with all that it takes to describe its clusters and to label new rows."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from permclust._support.arrays import Floats, Ints
from permclust._support.points import Own, as_new_rows
from permclust._support.sparse import as_sparse, is_sparse
from permclust.automatic import Clustering, Geometry, Request, find_clusters, profiles
from permclust.classifier import Classifier, can_be_placed
from permclust.metrics import CheckedData
from permclust.metrics.data import checked_new_rows
from permclust.model.standardisation import Standardisation
from permclust.result import Result
from permclust.tables.table import Layout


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
        Those of `Problem`, as they were given.
    standardisation
        Applied to rows before anything else.
    layout
        How the command read its file.
    central_rows
        Each cluster's typical row, where the matrix that shows it is not kept.
    """

    data: CheckedData
    result: Result
    geometry: Geometry | None = None
    alternatives: tuple[Result, ...] = ()
    settings: dict[str, Any] = field(default_factory=dict)
    standardisation: Standardisation | None = None
    layout: Layout | None = None
    central_rows: Ints | None = None

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_classifier"}

    def read(self, X: Any) -> Any:
        """New rows as a user passes them: checked, and in the fitted columns."""
        data = self.data
        if data.metric == "auto":
            new = as_new_rows(X, data.columns, missing=True, sparse=True)
        else:
            new = checked_new_rows(X, data.columns, data.metric)
        if is_sparse(data.values) and not is_sparse(new):
            return as_sparse(type(data.values)(new))
        return new.toarray() if is_sparse(new) and not is_sparse(data.values) else new

    def predict(self, new: Any) -> Ints:
        """A label for each row that `read` returned. A row with no cell at all gets -1."""
        return self._classifier.classify(self.standardised(new))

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
        return profiles.describe(self.data, self.result, self.central_rows)

    def layout_of_files(self) -> Layout:
        """How to read a file of new rows, even if the model was fitted to an array or a frame."""
        if self.layout is not None:
            return self.layout
        columns = self.data.columns
        names = list(columns.names or (f"column {position + 1}" for position in range(columns.width)))
        categories = {names[position]: list(levels) for position, levels in columns.levels.items()}
        return Layout(names, list(range(columns.width)), categories, columns.names is not None)

    @cached_property
    def _classifier(self) -> Classifier:
        metric = "euclidean" if self.data.metric == "auto" else self.data.metric
        data = CheckedData(self.standardised(self.data.values), self.data.columns, metric)
        return Classifier(data, self.result, self.geometry)


def fit(data: CheckedData, request: Request, standardise: bool = False) -> list[Model]:
    """The model of the best clustering of ``data``, and then that of each alternative."""
    values, columns = data.values, data.columns
    standardisation = None
    if standardise:
        standardisation = Standardisation.of(values, data.metric, columns.levels)
        values = standardisation.transform(values)
    posed = replace(request.but(metric=data.metric), categories=tuple(columns.levels))
    clusterings = _clusterings(values, posed)
    results = [replace(clustering.result, columns=columns.names) for clustering in clusterings]
    central_rows = None
    if data.metric == "precomputed":
        central_rows = profiles.central_rows(values, results[0])
        data = replace(data, values=None)
    return [
        Model(
            data,
            result,
            clustering.geometry,
            alternatives=tuple(other for other in results if other is not result),
            settings=request.settings,
            standardisation=standardisation,
            central_rows=central_rows,
        )
        for clustering, result in zip(clusterings, results, strict=True)
    ]


def _clusterings(values: Any, request: Request) -> list[Clustering]:
    """The best clustering and its alternatives. Rows that a named metric cannot place get the label -1."""
    settings = request.settings
    placed = can_be_placed(values, settings["metric"])
    rules_name_rows = any(settings.get(name) is not None for name in ("must_link", "cannot_link"))
    if placed.all() or settings["metric"] == "auto" or rules_name_rows or settings.get("constraints"):
        is_table = not is_sparse(values) and settings["metric"] != "precomputed"
        answer = find_clusters(Own(values) if is_table else values, request)
        return [answer.best, *answer.alternatives]
    rows = np.flatnonzero(placed)
    result = find_clusters(values[rows], request).best.result
    labels = np.full(len(values), -1)
    labels[rows] = result.labels
    details = result.details if result.medoids is None else result.details | {"medoids": rows[result.medoids]}
    note = f"Rows that lack the cells to place them have the label -1: {len(values) - len(rows):,} of them."
    return [Clustering(replace(result, labels=labels, details=details, notes=(*result.notes, note)))]
