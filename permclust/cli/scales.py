"""Says when the scale of one column rules the distance."""

import numpy as np

from permclust._support.arrays import Floats

_SCALE_FREE = (
    "precomputed",
    "seuclidean",
    "mahalanobis",
    "canberra",
    "hamming",
    "jaccard",
    "gower",
    "haversine",
)
_DOMINANT = 0.9


def dominance_notes(points: Floats, names: list[str], metric: str) -> list[str]:
    """A note if one column holds nearly all of the variance."""
    lows = np.fmin.reduce(points)
    spread = np.nan_to_num(np.fmax.reduce(points) - lows)
    if metric in _SCALE_FREE or np.count_nonzero(spread) < 2:
        return []
    variances = np.ma.masked_invalid((points - lows) / spread.max()).var(axis=0).filled(0.0)
    share = variances.max() / variances.sum()
    if share < _DOMINANT:
        return []
    amount = "over 99%" if share > 0.99 else f"{share:.0%}"
    return [
        f"The scale of column {names[variances.argmax()]!r} dominates the distance, with {amount} of the "
        "variance. If the columns are in different units, use --standardise."
    ]
