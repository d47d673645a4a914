"""Percentiles of weighted columns. Whole weights give those of repeated rows."""

from typing import Literal

import numpy as np

from permclust._support.arrays import Floats


class Distribution:
    """The values of each column, whose rows have ``weights`` of at least 1. Gaps are passed over.

    Attributes
    ----------
    masses
        The weight of the cells that are present in each column.
    """

    def __init__(self, values: Floats, weights: Floats) -> None:
        columns = np.array(values.T, order="C")
        if weights.max() == 1:  # A sort is several times faster than finding its order.
            self._before = np.broadcast_to(np.arange(len(weights) + 1.0), (len(columns), len(weights) + 1))
        else:
            self._before = np.pad(weights[columns.argsort()].cumsum(axis=1), ((0, 0), (1, 0)))
        columns.sort()
        self._columns = columns
        self.masses = self._before[np.arange(len(columns)), (~np.isnan(columns)).sum(axis=1)]

    def percentiles(self, tail: float) -> tuple[Floats, Floats, Floats]:
        """For each column: the value that cuts off the lower ``tail``, the median, and the upper value."""
        last = (self.masses - 1).clip(0)
        cut = np.floor(tail * last)
        medians = self._at(last // 2) / 2 + self._at((last + 1) // 2) / 2
        return self._at(cut), medians, self._at(last - cut)

    def masses_up_to(self, limits: Floats, side: Literal["left", "right"]) -> Floats:
        """For rows of a limit for each column: the weight below it, and with "right" also that on it."""
        masses = np.empty(limits.shape)
        for j, (column, before) in enumerate(zip(self._columns, self._before, strict=True)):
            masses[:, j] = before[column.searchsorted(limits[:, j], side)]
        return masses

    def _at(self, ranks: Floats) -> Floats:
        """The value of each column that has so much weight before it."""
        places = [
            before.searchsorted(rank, "right") - 1 for before, rank in zip(self._before, ranks, strict=True)
        ]
        return self._columns[
            np.arange(len(places)), np.minimum(places, self._columns.shape[1] - 1).astype(np.int64)
        ]
