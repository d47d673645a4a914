"""Takes a table with gaps or categories, or a sparse matrix, to dense and complete rows of numbers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from permclust import metrics
from permclust._support.columns import Columns
from permclust._support.points import as_table
from permclust._support.sparse import is_sparse
from permclust.automatic import filling, indicators, projection
from permclust.metrics.base import Rows
from permclust.metrics.euclidean import Points
from permclust_operators.protocols import Labels

_MOST_LISTED = 10


@dataclass(frozen=True, eq=False)
class Completion:
    """The preparation of a dense table. Complete rows of measurements pass through it unchanged."""

    indicators: indicators.Indicators
    filling: filling.Filling

    def transform(self, rows: Any) -> Points:
        """``rows`` with their indicators, and with no gap."""
        dense = rows.toarray() if is_sparse(rows) else rows  # New rows, no wider than the dense fitted ones.
        return self.filling.transform(self.indicators.transform(dense))


class Table:
    """A user's data, checked and prepared.

    Attributes
    ----------
    values
        The data as floats, dense or CSR, with NaN for a gap.
    preparation, rows
        What takes such values to complete rows of numbers, and its result for these.
    owners
        For each column of ``rows``, the category of which it is an indicator, or -1.
    is_empty
        Marks the rows that have no value.
    """

    def __init__(self, X: Any, categories: Sequence[int] = ()) -> None:
        self.values, self._columns = _checked(X, categories)
        self._categories = [self._columns.position(column) for column in categories]
        self.preparation: Completion | projection.Projection
        if is_sparse(self.values):
            self.preparation = projection.of(self.values)
            self.owners: Rows = np.full(self.preparation.axes.shape[1], -1)
            self._gaps = np.zeros((self.values.shape[0], 1), dtype=bool)
        else:
            self._gaps = np.isnan(self.values)
            added = indicators.of(self.values, self._categories)
            self.preparation = Completion(
                added, filling.of(added.transform(self.values[~self._gaps.all(axis=1)]))
            )
            self.owners = np.concatenate([np.full(self._columns.width, -1), added.owners])
        self.is_empty = self._gaps.all(axis=1)
        self.rows = self.preparation.transform(self.values)

    @property
    def keeps_columns(self) -> bool:
        """Whether the columns of ``rows`` are the user's own."""
        if isinstance(self.preparation, Completion):
            return not self._categories
        return not self.preparation.by_direction

    def centroids(self, labels: Labels) -> Points | None:
        """Each cluster's mean over the cells present, or NaN if none is. A category gives its mode."""
        if not (self._categories or self._gaps.any()):
            return metrics.centroids(self.values, "euclidean", labels)
        return np.array([self._centroid(labels == cluster) for cluster in range(labels.max() + 1)])

    def _centroid(self, members: Any) -> Points:
        values, present = self.values[members], ~self._gaps[members]
        counts = present.sum(axis=0)
        centroid = np.nansum(values, axis=0) / np.where(counts > 0, counts, np.nan)
        for column in self._categories:
            if counts[column]:
                levels, sizes = np.unique(values[present[:, column], column], return_counts=True)
                centroid[column] = levels[sizes.argmax()]
        return centroid

    def notes(self, labels: Labels) -> Iterator[str]:
        """What a user should know about the gaps."""
        left_out, empty_columns = self.is_empty & (labels < 0), self._gaps.all(axis=0)
        gaps = self._gaps[~left_out][:, ~empty_columns]
        if gaps.any():
            cells, rows = _counted(gaps.sum(), "missing cell"), _counted(gaps.any(axis=1).sum(), "row")
            yield f"Filled {cells}, in {rows}, from the rows that are nearest in the cells present."
        if left_out.any():
            yield f"Gave the label -1 to {_counted(left_out.sum(), 'row')} in which every cell is missing."
        if empty_columns.any():
            names = [self._columns.label(column) for column in np.flatnonzero(empty_columns).tolist()]
            listed = ", ".join(names[:_MOST_LISTED]) + (", ..." if len(names) > _MOST_LISTED else "")
            yield f"Left out {_counted(len(names), 'column')} in which every cell is missing: {listed}."


def _checked(X: Any, categories: Sequence[int]) -> tuple[Any, Columns]:
    values, columns = as_table(X, missing=True, sparse=True)
    if is_sparse(values) and categories:
        raise ValueError("a sparse matrix cannot have columns of categories; give each level a column")
    if not is_sparse(values) and np.isnan(values).all():
        raise ValueError("every cell of X is missing")
    return values, columns


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * int(count != 1)}"
