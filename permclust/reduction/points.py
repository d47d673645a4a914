"""The weighted points that stand for the rows of a table."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol, Self

import numpy as np

from permclust import metrics
from permclust._support import partitions
from permclust._support.arrays import Floats, Ints
from permclust._support.sparse import comparable_rows
from permclust.metrics import CheckedData, Metric, MetricSetting
from permclust.metrics.on_demand import OnDemand
from permclust.metrics.settings import OF_PAIRS
from permclust.reduction import copies
from permclust.weights import Weights
from permclust_operators.protocols import Labels

_MOST_EMBEDDED = 30_000  # Points. A learned embedding of more could dwarf the data, so it is not kept.


class Embedding(Protocol):
    """Takes rows to the coordinates in which they are measured."""

    @property
    def is_bounded(self) -> bool:
        """As for a `Metric`."""

    @property
    def transform(self) -> Callable[[Any], Floats]: ...


@dataclass(frozen=True, eq=False)
class Points:
    """Each point is one row, or several equal ones. A row that is set aside belongs to none.

    Attributes
    ----------
    data, row_weights
        The whole table, and the weights of its rows.
    rows
        The first row of each point.
    owners
        The point of each row, or -1.
    weights
        Those of the points.
    metric_setting, embedding
        How the points are measured, and what is done to their rows first.
    are_merged
        Whether no two of them are equal, as far as that can be seen.
    """

    data: CheckedData
    row_weights: Weights
    rows: Ints
    owners: Ints
    weights: Weights
    metric_setting: MetricSetting
    embedding: Embedding | None = None
    are_merged: bool = False

    @classmethod
    def of(cls, data: CheckedData, weights: Weights) -> Self:
        """A point for each row."""
        each = np.arange(len(weights))
        return cls(data, weights, each, each, weights, data.metric)

    def __len__(self) -> int:
        return len(self.rows)

    # Other points for the same rows

    def merged(self) -> Self:
        """Equal points as one, in the order of the first of each. A matrix of distances shows no copies."""
        if self.are_merged:
            return self
        merged = replace(self, are_merged=True)
        if self.data.metric in OF_PAIRS:
            return merged
        firsts, owners = copies.distinct(comparable_rows(self.data.values), self.rows)
        if len(firsts) == len(self):
            return merged
        return merged._with(self.rows[firsts], owners, self.weights.summed(owners, len(firsts)))

    def unmerged(self) -> Self:
        """A point for each row that is not set aside."""
        each = replace(self.of(self.data, self.row_weights), metric_setting=self.metric_setting)
        return replace(each, embedding=self.embedding).without(self.set_aside)

    def sorted(self) -> Self:
        """The same points, in an order that does not depend on that of the rows."""
        values = self.data.values
        keys = copies.summaries(values) if self.data.metric == "precomputed" else comparable_rows(values)
        tie_break = None if self.weights.is_even else self.weights.frequencies
        return self._only(copies.sorted_order(keys, self.rows, tie_break))

    def without(self, points: Ints) -> Self:
        """With the rows of some ``points`` set aside."""
        return self._only(np.delete(np.arange(len(self)), points)) if len(points) else self

    def with_counts(self, counts: Ints) -> Self:
        """As if each point had only ``counts`` of its rows. Their weights are scaled to match."""
        old, rows = self.weights, self.row_weights
        frequencies = old.frequencies / old.counts * counts
        frequencies[old.frequencies > 0] = frequencies[old.frequencies > 0].clip(1)
        of_rows = replace(rows, frequencies=rows.frequencies * (counts / old.counts)[self.owners])
        return replace(self, weights=Weights(frequencies, counts, old.unit), row_weights=of_rows)

    def _only(self, points: Ints) -> Self:
        places = np.full(len(self), -1)
        places[points] = np.arange(len(points))
        return self._with(self.rows[points], places, self.weights[points])

    def _with(self, rows: Ints, places: Ints, weights: Weights) -> Self:
        """New points, among which each old one has one of the ``places``, or -1."""
        owners = places if self.are_the_rows else self._by_row(places)
        return replace(self, rows=rows, owners=owners, weights=weights)

    # Back to the rows

    @property
    def are_the_rows(self) -> bool:
        """Whether point i is row i, as `of` makes them."""
        return self.rows is self.owners

    @cached_property
    def set_aside(self) -> Ints:
        """The rows that belong to no point."""
        return np.flatnonzero(self.owners < 0)

    @cached_property
    def n_rows(self) -> int:
        """The number of rows that the points stand for."""
        return len(self) if self.weights.is_even else int(self.weights.counts.sum())

    def row_labels(self, labels: Labels) -> Labels:
        """From a label for each point to one for each row: from 0 by first appearance, or -1."""
        by_row = labels.astype(np.int64) if self.are_the_rows else self._by_row(labels)
        partitions.renumber(by_row, int(labels.max()) + 1)
        return by_row

    def keeps_together(self, labels: Labels) -> bool:
        """Whether these labels of the rows are those of points, at least for the rows that have a say."""
        if self.are_the_rows:
            return True
        differs = self._by_row(labels[self.rows]) != labels
        return not self.row_weights.frequencies[differs].any()

    def _by_row(self, numbers: Ints) -> Ints:
        by_row = numbers[self.owners].astype(np.int64, copy=False)
        by_row[self.set_aside] = -1
        return by_row

    # Distances

    def values(self, points: Ints) -> Any:
        """The rows of some ``points``, as the metric sees them."""
        if "_embedded" in vars(self):
            return self._embedded[points]
        values, rows = self.data.values, self.rows[points]
        some = values.take(rows, axis=0) if isinstance(values, np.ndarray) else values[rows]
        return some if self.embedding is None else self.embedding.transform(some)

    @cached_property
    def metric(self) -> Metric:
        """The metric, which numbers the points from 0."""
        frequencies = self.weights.frequencies
        if self.embedding is None:
            return metrics.build(self.data.values, self.metric_setting, self.rows, frequencies)
        if self.embedding.is_bounded and len(self) > _MOST_EMBEDDED:
            return OnDemand(replace(self).values, len(self))  # Of a copy, so as to make no reference cycle.
        each = np.arange(len(self))
        values = self._embedded if self.embedding.is_bounded else self.values(each)
        return metrics.build(values, self.metric_setting, each, frequencies)

    @cached_property
    def _embedded(self) -> Floats:
        """A learned embedding is narrow and dear, so it is kept once the metric has needed it."""
        return self.values(np.arange(len(self)))
