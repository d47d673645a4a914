"""Lays out a column of the table for statistics: one row a block, one column a method."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

#: 1 where higher is better, and -1 where lower is.
DIRECTIONS = {"score": 1, "ari": 1, "right_k": 1, "evaluations": -1, "seconds": -1}


def direction(table: pd.DataFrame, value: str) -> int:
    """Which way the column ``value`` points. Refuses a column that has no better end."""
    known = [name for name in DIRECTIONS if name in table]
    if value not in known:
        raise ValueError(f"value must be one of {', '.join(known)}, not {value!r}")
    return DIRECTIONS[value]


def blocks(table: pd.DataFrame, value: str, by: str) -> pd.DataFrame:
    """The mean of ``value`` for each "repeat" or "problem" and each method; NaN where no run finished."""
    means = table[value].astype(float).groupby([table[by], table["method"]]).mean().unstack()
    return means.reindex(index=table[by].unique(), columns=table["method"].unique())


def merge_ties(values: NDArray[np.float64], scale: float) -> NDArray[np.float64]:
    """``values``, with those that differ only by rounding error at the size ``scale`` made equal."""
    order = np.argsort(values)
    rising = values[order]
    starts = np.diff(rising, prepend=-np.inf) > 1e-12 * scale
    merged = np.empty_like(values)
    merged[order] = rising[starts][starts.cumsum() - 1]
    return merged
