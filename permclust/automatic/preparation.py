"""Takes a table with gaps or categories, or a sparse matrix, to dense and complete rows of numbers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permclust import metrics
from permclust._support.arrays import has_gaps
from permclust._support.columns import Columns
from permclust._support.points import as_table
from permclust._support.sparse import is_sparse
from permclust.automatic import filling, indicators, projection
from permclust.metrics.base import Rows
from permclust.metrics.euclidean import Points
from permclust_operators.protocols import Labels

# A column with a smaller share of the fullest one's values is left out. Filling would spread its few values
# over patches of rows, and those pass for clusters.
_LEAST_FILLED = 0.5
_MOST_LISTED = 10


@dataclass(frozen=True, eq=False)
class Completion:
    """The preparation of a dense table. Complete rows of measurements pass through it unchanged.

    The columns that are ``left_out`` become 0 and stay in place, so that the others keep their positions.
    """

    left_out: Rows
    indicators: indicators.Indicators
    filling: filling.Filling

    def transform(self, rows: Any) -> Points:
        """``rows`` with their indicators, and with no gap."""
        dense = rows.toarray() if is_sparse(rows) else rows  # New rows, no wider than the dense fitted ones.
        return self.filling.transform(self.indicators.transform(_zeroed(dense, self.left_out)))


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
        Marks the rows that have no value in any column that is used.
    """

    def __init__(self, X: Any, categories: Sequence[int] = ()) -> None:
        self.values, self._columns = _checked(X, categories)
        self._categories = [self._columns.position(column) for column in categories]
        self.preparation: Completion | projection.Projection
        if is_sparse(self.values):
            self.preparation = projection.of(self.values)
            self.owners: Rows = np.full(self.preparation.axes.shape[1], -1)
            self.is_empty = np.zeros(self.values.shape[0], dtype=bool)
        else:
            self.preparation, self.is_empty = _completion(self.values, self._categories)
            self.owners = np.concatenate(
                [np.full(self._columns.width, -1), self.preparation.indicators.owners]
            )
        self.rows = self.preparation.transform(self.values)

    @property
    def keeps_columns(self) -> bool:
        """Whether the columns of ``rows`` are the user's own."""
        if isinstance(self.preparation, Completion):
            return not self._categories
        return not self.preparation.by_direction

    def disregard(self, columns: Rows) -> None:
        """Count as empty the rows whose only values are in these ``columns`` of ``rows``."""
        if isinstance(self.preparation, Completion) and len(columns):
            own = columns[columns < self.values.shape[1]]
            others = np.delete(self.values, np.union1d(own, self.preparation.left_out), axis=1)
            self.is_empty = np.isnan(others).all(axis=1)

    def centroids(self, labels: Labels) -> Points | None:
        """Each cluster's mean over the cells present, or NaN if none is. A category gives its mode."""
        if is_sparse(self.values) or not (self._categories or has_gaps(self.values)):
            return metrics.centroids(self.values, "euclidean", labels)
        return np.array([self._centroid(self.values[labels == c]) for c in range(labels.max() + 1)])

    def _centroid(self, values: Points) -> Points:
        present = ~np.isnan(values)
        counts = present.sum(axis=0)
        centroid = np.nansum(values, axis=0) / np.where(counts > 0, counts, np.nan)
        for column in self._categories:
            if counts[column]:
                levels, sizes = np.unique(values[present[:, column], column], return_counts=True)
                centroid[column] = levels[sizes.argmax()]
        return centroid

    def notes(self, labels: Labels) -> Iterator[str]:
        """What a user should know about the gaps."""
        if not isinstance(self.preparation, Completion) or not has_gaps(self.values):
            return
        unlabelled, left_out = self.is_empty & (labels < 0), self.preparation.left_out
        gaps = np.delete(np.isnan(self.values), left_out, axis=1)[~unlabelled]
        if gaps.any():
            cells, rows = _counted(gaps.sum(), "missing cell"), _counted(gaps.any(axis=1).sum(), "row")
            yield f"Filled {cells}, in {rows}, from the rows that are nearest in the cells present."
        if unlabelled.any():
            yield f"Gave the label -1 to {_counted(unlabelled.sum(), 'row')} with no value to go by."
        if len(left_out):
            names = [self._columns.label(column) for column in left_out.tolist()]
            listed = ", ".join(names[:_MOST_LISTED]) + (", ..." if len(names) > _MOST_LISTED else "")
            columns = _counted(len(names), "column")
            yield f"Left out {columns} in which most or all cells are missing: {listed}."


def _completion(values: Points, categories: list[int]) -> tuple[Completion, NDArray[np.bool_]]:
    """The completion fitted to ``values``, and a mark for each row that has nothing to go by."""
    rows, left_out, is_empty = values, np.zeros(0, dtype=np.int64), np.zeros(len(values), dtype=bool)
    if has_gaps(values):
        present = ~np.isnan(values)
        counts = present.sum(axis=0)
        is_used = counts >= _LEAST_FILLED * counts.max()
        left_out = np.flatnonzero(~is_used)
        is_empty = present[:, is_used].sum(axis=1) == 0
        rows = _zeroed(values[~is_empty], left_out)
    added = indicators.of(rows, categories)
    return Completion(left_out, added, filling.of(added.transform(rows))), is_empty


def _zeroed(rows: Points, columns: Rows) -> Points:
    return np.where(np.isin(np.arange(rows.shape[1]), columns), 0.0, rows) if len(columns) else rows


def _checked(X: Any, categories: Sequence[int]) -> tuple[Any, Columns]:
    values, columns = as_table(X, missing=True, sparse=True)
    if is_sparse(values) and categories:
        raise ValueError("a sparse matrix cannot have columns of categories; give each level a column")
    if not is_sparse(values) and has_gaps(values) and np.isnan(values).all():
        raise ValueError("every cell of X is missing")
    return values, columns


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * int(count != 1)}"
