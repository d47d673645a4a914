"""Labelled points, as an objective scores them without the search's matrix."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from permclust._support.arrays import Floats, Ints, sums_by
from permclust.metrics import Metric
from permclust.reduction.points import Points
from permclust_operators.protocols import Labels


@dataclass(frozen=True, eq=False)
class Labelled:
    """The ``points`` at some ``positions``, with their ``labels`` from 0 and their positive ``weights``.

    A weight of 1 stands for a ``sample_weight`` of ``unit``. A point whose rows are in several clusters is
    listed once for each. If it was made from rows, ``places`` has the entry of each, or -1 for a weight of 0.
    """

    points: Points
    positions: Ints
    labels: Labels
    weights: Floats
    unit: float
    places: Ints

    @classmethod
    def of_rows(cls, points: Points, rows: Ints, labels: Labels) -> Self:
        """From any ``rows`` of the table, even those that ``points`` set aside, and their labels from 0."""
        if len(points.set_aside) and (points.owners[rows] < 0).any():
            everything = Points.of(points.data, points.row_weights)
            points = everything.without(np.delete(everything.rows, rows))
        weights, places = points.row_weights.frequencies[rows], np.arange(len(rows))
        if not weights.all():
            if not weights.any():
                raise ValueError("every row that has a label has a sample_weight of 0")
            places = np.where(weights > 0, np.cumsum(weights > 0) - 1, -1)
            rows, weights = rows[weights > 0], weights[weights > 0]
            labels = np.unique(labels[places >= 0], return_inverse=True)[1]
        positions = points.owners[rows]
        if len(points) + len(points.set_aside) < len(points.owners):  # Some points are several rows.
            k = int(labels.max()) + 1
            pairs, entries = np.unique(positions * k + labels, return_inverse=True)
            positions, labels, weights = pairs // k, pairs % k, sums_by(entries, weights)
            places = np.where(places >= 0, entries[places], -1)
        return cls(points, positions, labels, weights, points.row_weights.unit, places)

    def entries_of(self, rows: Ints) -> Ints:
        """The entries of those of some ``rows`` that have one."""
        return np.flatnonzero(np.isin(self.positions, self.points.owners[rows])) if len(rows) else rows

    @property
    def metric(self) -> Metric:
        """The metric in which `positions` are rows."""
        return self.points.metric

    @property
    def values(self) -> Any:
        """The coordinates of each entry."""
        return self.points.values(self.positions)
