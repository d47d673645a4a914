"""The columns' scales: evens them out on request, and otherwise says when one rules the distance."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Points: TypeAlias = NDArray[np.float64]

_SCALE_FREE = ("precomputed", "seuclidean", "mahalanobis", "canberra", "hamming", "jaccard")
_DOMINANT = 0.9


def scaler(points: Points, standardise: bool, metric: Any) -> Callable[[Points], Points]:
    """The function that gives each column of ``points`` mean 0 and variance 1, if that is wanted."""
    if not standardise:
        return lambda rows: rows
    if metric == "precomputed":
        raise ValueError("a precomputed matrix cannot be standardised")
    origin, unit = points[0], np.ptp(points, axis=0)  # So that no square overflows, and a constant is 0.
    unit[unit == 0] = 1
    reduced = (points - origin) / unit
    mean, deviation = reduced.mean(axis=0), reduced.std(axis=0)
    deviation[deviation == 0] = 1
    return lambda rows: ((rows - origin) / unit - mean) / deviation


def dominance_notes(points: Points, names: list[str], metric: str) -> list[str]:
    """A note if one column holds nearly all of the variance."""
    spread = np.ptp(points, axis=0)
    if metric in _SCALE_FREE or np.count_nonzero(spread) < 2:
        return []
    variances = ((points - points[0]) / spread.max()).var(axis=0)
    share = variances.max() / variances.sum()
    if share < _DOMINANT:
        return []
    amount = "over 99%" if share > 0.99 else f"{share:.0%}"
    return [
        f"The scale of column {names[variances.argmax()]!r} dominates the distance, with {amount} of the "
        "variance. If the columns are in different units, use --standardise."
    ]
