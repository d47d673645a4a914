"""Gives each column of measurements mean 0 and variance 1."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from permclust._support.arrays import Floats


@dataclass(frozen=True, eq=False)
class Standardisation:
    """Takes a value to ``((x - low) / range - mean) / deviation``.

    The first step keeps squares from overflowing, and makes a constant column exactly 0.
    """

    lows: Floats
    ranges: Floats
    means: Floats
    deviations: Floats

    @classmethod
    def of(cls, rows: Floats, weights: Floats, categories: Iterable[int] = ()) -> Self:
        """Fit to the cells that are present, in rows that have a say. The ``categories`` stay as they are."""
        measured, weights = rows[weights > 0], weights[weights > 0, None]
        measured[:, list(categories)] = 0.0
        measured[:, np.isnan(measured).all(axis=0)] = 0.0
        lows = np.nanmin(measured, axis=0)
        ranges = np.nanmax(measured, axis=0) - lows
        ranges[ranges == 0] = 1.0
        boxed = (measured - lows) / ranges
        masses = (weights * ~np.isnan(boxed)).sum(axis=0)
        means = np.nansum(weights * boxed, axis=0) / masses
        deviations = np.sqrt(np.nansum(weights * (boxed - means) ** 2, axis=0) / masses)
        deviations[deviations == 0] = 1.0
        return cls(lows, ranges, means, deviations)

    def transform(self, rows: Floats) -> Floats:
        """The standardised ``rows``, fitted or new. A gap stays a gap."""
        return ((rows - self.lows) / self.ranges - self.means) / self.deviations

    def restore(self, rows: Floats) -> Floats:
        """The inverse of `transform`."""
        return (rows * self.deviations + self.means) * self.ranges + self.lows
