"""Fills each missing cell from the rows that are nearest in the cells present (Troyanskaya and others, 2001).

It takes their middle value. A mean would put a row between two clusters, and between whole numbers.
"""

import math
from dataclasses import dataclass

import numpy as np

from permclust import progress, threads
from permclust._support.arrays import blocks, has_gaps
from permclust.automatic.scaling import RANGE_IN_SPREADS
from permclust.metrics.base import Rows
from permclust.metrics.euclidean import Points
from permclust.reduction import sampling

_MOST_DONORS = 2000
_ASKED = 5  # The nearest donors that have a cell decide its value,
_NEIGHBOURS = 40  # if they are among this many.
_DONORS_PER_ASKED = 5  # A small table asks fewer, or they would mostly be from other clusters.
_BLOCK_CELLS = 2**18


@dataclass(frozen=True, eq=False)
class Filling:
    """The ``donors`` are rows of the data, with their own gaps. ``medians`` serve where no neighbour can.

    So many of the nearest donors are ``asked`` for a cell.
    """

    donors: Points
    medians: Points
    asked: int = _ASKED

    def transform(self, rows: Points) -> Points:
        """``rows`` with no gap. What a row is given depends on that row alone."""
        if not has_gaps(rows):
            return rows
        incomplete = np.flatnonzero(np.isnan(rows).any(axis=1))
        filled, neighbours = rows.copy(), _Neighbours(self.donors, self.medians)
        asked = min(self.asked, math.ceil(len(self.donors) / _DONORS_PER_ASKED))
        step = 1 + _BLOCK_CELLS // max(len(self.donors), _NEIGHBOURS * rows.shape[1])

        def fill(start: int) -> None:
            block = incomplete[start : start + step]
            gap_rows, gap_columns = np.nonzero(np.isnan(rows[block]))
            offered = self.donors[neighbours.of(rows[block])[gap_rows], gap_columns[:, None]]
            offered[np.isfinite(offered).cumsum(axis=1) > asked] = np.nan
            filled[block[gap_rows], gap_columns] = _middle(offered, self.medians[gap_columns])
            advance(len(block))

        with threads.one_blas_thread(), progress.bar("Filling the gaps", len(incomplete)) as advance:
            threads.for_each(fill, range(0, len(incomplete), step))
        return filled


def donors_among(rows: Rows) -> Rows:
    """As many of ``rows`` as a filling needs."""
    return sampling.some_of(rows, _MOST_DONORS)


def of(donors: Points) -> Filling:
    """The filling that draws on ``donors``. A column with no value is filled with 0."""
    return Filling(donors, _middle(donors.T, np.zeros(donors.shape[1])))


def _middle(values: Points, otherwise: Points) -> Points:
    """The lower median of each row without its NaN, or ``otherwise`` if nothing is left."""
    medians = np.empty(len(values))
    for part in blocks(*values.shape):
        rising = np.sort(np.ascontiguousarray(values[part]))
        counts = np.isfinite(rising).sum(axis=1)
        medians[part] = np.where(
            counts > 0, rising[np.arange(len(rising)), (counts - 1) // 2], otherwise[part]
        )
    return medians


class _Neighbours:
    """Ranks donors by squared distance over a row's cells, in columns of one spread.

    A donor's own gap counts by its expected square, so that no donor is near by having few cells.
    """

    def __init__(self, donors: Points, medians: Points) -> None:
        present = ~np.isnan(donors)
        offsets = np.where(present, donors - medians, 0)
        ranges = np.ptp(offsets, axis=0)
        ranges[ranges == 0] = np.inf
        boxed = offsets / ranges  # So that no square overflows.
        variances = (boxed**2).sum(axis=0) / present.sum(axis=0).clip(1)
        spreads = np.sqrt(variances).clip(1 / RANGE_IN_SPREADS)
        self._medians, self._units = medians, ranges * spreads
        squares = np.where(present, boxed**2, variances) / spreads**2
        self._terms = np.hstack([squares, -2 * boxed / spreads]).T

    def of(self, rows: Points) -> Rows:
        """For each of ``rows``, its nearest donors, the nearest first."""
        present = ~np.isnan(rows)
        points = np.where(present, (rows - self._medians) / self._units, 0)
        squares = np.hstack([present, points]) @ self._terms  # Less the row's own square.
        # A product's last digits vary with the other rows, and would break ties.
        squares.round(8, out=squares)
        count = min(_NEIGHBOURS, self._terms.shape[1])
        nearest = squares.argpartition(count - 1, axis=1)[:, :count]
        return np.take_along_axis(nearest, np.take_along_axis(squares, nearest, 1).argsort(axis=1), 1)
