"""Gives each column of measurements mean 0 and variance 1."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from permclust._support.arrays import Floats
from permclust.metrics import MetricSetting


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
    def of(cls, rows: Floats, metric: MetricSetting, categories: Iterable[int]) -> Self:
        """Fit to the cells of ``rows`` that are present. The columns ``categories`` stay as they are."""
        if metric in ("precomputed", "haversine"):
            held = "a precomputed matrix" if metric == "precomputed" else "latitudes and longitudes"
            raise ValueError(f"{held} cannot be standardised")
        measured = rows.copy()
        measured[:, list(categories)] = 0.0
        measured[:, np.isnan(measured).all(axis=0)] = 0.0
        lows = np.nanmin(measured, axis=0)
        ranges = np.nanmax(measured, axis=0) - lows
        ranges[ranges == 0] = 1.0
        boxed = (measured - lows) / ranges
        deviations = np.nanstd(boxed, axis=0)
        deviations[deviations == 0] = 1.0
        return cls(lows, ranges, np.nanmean(boxed, axis=0), deviations)

    def transform(self, rows: Floats) -> Floats:
        """The standardised ``rows``, fitted or new. A gap stays a gap."""
        return ((rows - self.lows) / self.ranges - self.means) / self.deviations

    def restore(self, rows: Floats) -> Floats:
        """The inverse of `transform`."""
        return (rows * self.deviations + self.means) * self.ranges + self.lows
