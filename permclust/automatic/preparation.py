"""Takes a table with gaps or categories, or a sparse matrix, to dense and complete rows of numbers."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from permclust import metrics
from permclust._support.arrays import Floats, Ints, has_gaps
from permclust._support.sparse import is_sparse
from permclust._support.words import counted, listed
from permclust.automatic import completion, projection, repeats
from permclust.automatic.completion import Completion
from permclust.automatic.geometry import Geometry
from permclust.automatic.posing import Clustering, Request
from permclust.columns import Columns
from permclust.metrics import CheckedData
from permclust.metrics.data import mixed_centroids
from permclust.reduction.points import Points
from permclust_operators.protocols import Labels

_MOST_LISTED = 10


class Preparation:
    """The step that prepares a user's table, fitted to its ``points``.

    Attributes
    ----------
    points
        Those that are not empty, whose data is complete rows of numbers.
    owners
        For each column of that data, the category of which it is an indicator, or -1.
    is_empty
        Marks the rows that have no value in any column that is used.
    """

    def __init__(self, points: Points, request: Request) -> None:
        self._values, self._columns = points.data.values, points.data.columns
        self._weights = points.row_weights.frequencies
        rows = repeats.rows_that_count(points)
        self._step: Completion | projection.Projection
        if is_sparse(self._values):
            self._step = projection.of(self._values[rows])
            self.owners: Ints = np.full(self._step.axes.shape[1], -1)
        else:
            self._step = completion.of(self._values, rows, list(self._columns.levels))
            self.owners = self._step.owners
        self.disregard(rows[:0])

        points, values = request.without(points, self.is_empty), self._step.transform(self._values)
        columns = self._columns if values.shape[1] == self._columns.width else Columns(values.shape[1])
        self.points = replace(
            points, data=CheckedData(values, columns, "euclidean"), metric_setting="euclidean"
        )
        if points.are_merged and values is not self._values:  # Filling may have made more rows equal.
            self.points = replace(self.points, are_merged=False).merged().sorted()

    @property
    def is_projected(self) -> bool:
        """Whether the prepared columns are the components of sparse rows."""
        return isinstance(self._step, projection.Projection) and self._step.by_direction

    def label(self, column: int) -> str:
        """One of the user's columns, as messages call it."""
        return self._columns.label(column)

    def disregard(self, columns: Ints) -> None:
        """Count as empty the rows whose only values are in these prepared ``columns``."""
        self._unrelated = columns[columns < self._columns.width]
        self.is_empty = np.zeros(self._values.shape[0], dtype=bool)
        if isinstance(self._step, Completion) and has_gaps(self._values):
            unused = np.union1d(self._unrelated, self._step.left_out)
            self.is_empty = np.delete(np.isnan(self._values), unused, axis=1).all(axis=1)

    def undone(self, clustering: Clustering) -> Clustering:
        """From a clustering of the prepared rows to one of the user's own."""
        assert clustering.geometry is not None
        geometry, labels = replace(clustering.geometry, preparation=self._step), clustering.result.labels
        is_rescaled = self._columns.levels if isinstance(self._step, Completion) else self._step.by_direction
        if geometry.name == "euclidean" and is_rescaled:
            geometry = replace(geometry, name="scaled")
        notes = (*clustering.notes, *self._notes_on_gaps(labels), *self._notes_on_unrelated(geometry))
        return replace(clustering, geometry=geometry, centroids=self._centroids(clustering), notes=notes)

    def _centroids(self, clustering: Clustering) -> Floats | None:
        """Each cluster's mean over the cells present, or NaN if none is. A category gives its mode."""
        result = clustering.result
        if self.points.data.values is self._values:
            return result.centroids
        if is_sparse(self._values):
            return metrics.centroids(self._values, "euclidean", result.labels, self._weights)
        return mixed_centroids(self._values, self._columns.levels, result.labels, self._weights)

    def _notes_on_unrelated(self, geometry: Geometry) -> Iterator[str]:
        if geometry.scaling is not None and len(unrelated := geometry.scaling.unrelated):
            names = list(map(self.label, unrelated[unrelated < self._columns.width].tolist()))
            columns = counted(len(names), "column")
            yield f"Left out {columns} unrelated to the others: {listed(names, _MOST_LISTED)}."

    def _notes_on_gaps(self, labels: Labels) -> Iterator[str]:
        if not isinstance(self._step, Completion) or not has_gaps(self._values):
            return
        unlabelled, left_out = self.is_empty & (labels < 0), self._step.left_out
        gaps = np.delete(np.isnan(self._values), left_out, axis=1)[~unlabelled]
        if gaps.any():
            cells, rows = counted(gaps.sum(), "missing cell"), counted(gaps.any(axis=1).sum(), "row")
            yield f"Filled {cells}, in {rows}, from the rows that are nearest in the cells present."
        if unlabelled.any():
            yield f"Gave the label -1 to {counted(unlabelled.sum(), 'row')} with no value to go by."
        if len(left_out):
            names = [self._columns.label(column) for column in left_out.tolist()]
            columns = counted(len(names), "column")
            yield f"Left out {columns} in which most or all cells are missing: {listed(names, _MOST_LISTED)}."
