"""Lays out a column of the table for statistics, and says which of two results is the better."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import stats

Floats = NDArray[np.float64]

#: The columns that have a better end.
COMPARABLE = ("value", "score", "gap", "ari", "right_k", "evaluations", "seconds")
LOWER_IS_BETTER = ("gap", "evaluations", "seconds")
#: The columns that measure the objective, which a run can flatter by breaking a constraint.
OF_THE_OBJECTIVE = ("value", "score", "gap")
#: Numbers this close, relative to their size, differ only by the order in which their terms were added.
ROUNDING = 1e-12


@dataclass(frozen=True)
class Blocks:
    """Means, with a row for each block and a column for each method. NaN where no run finished.

    Attributes
    ----------
    measured
        The column as it is in the table.
    merit
        The same, turned so that higher is better.
    feasible
        The share of feasible runs, which counts before the merit. 1 for a column such as the time.
    """

    measured: pd.DataFrame
    merit: pd.DataFrame
    feasible: pd.DataFrame


def check_column(table: pd.DataFrame, value: str) -> None:
    """Refuse a column that has no better end."""
    known = [name for name in COMPARABLE if name in table]
    if value not in known:
        raise ValueError(f"value must be one of {', '.join(known)}, not {value!r}")


def blocks(table: pd.DataFrame, value: str, by: str) -> Blocks:
    """The column ``value``, where a block is a "repeat" or a "problem"."""

    def means(column: pd.Series) -> pd.DataFrame:
        wide = column.astype(float).groupby([table[by], table["method"]]).mean().unstack()
        return wide.reindex(index=table[by].unique(), columns=table["method"].unique())

    feasible = table["feasible"] if value in OF_THE_OBJECTIVE else pd.Series(1.0, table.index)
    return Blocks(means(table[value]), means(_merit(table, value)), means(feasible))


def standing(feasible: Floats, merit: Floats, sizes: Floats | None = None) -> Floats:
    """Ranks from 1, the least: by ``feasible`` first, then by ``merit``. Ties share their mean rank.

    Merits tie if they differ only by rounding at their ``sizes``, which by default are their own.
    """
    levels = _levels(merit, np.abs(merit) if sizes is None else sizes)
    tiers = _levels(feasible, np.ones(len(feasible)))
    return stats.rankdata(tiers * (len(levels) + 1) + levels)


def _merit(table: pd.DataFrame, value: str) -> pd.Series:
    if value == "value":
        return table["score"]
    if value == "gap":  # A gap has the rounding error of the whole value, which is about 100 per cent.
        return -(100 + table["gap"])
    return -table[value] if value in LOWER_IS_BETTER else table[value]


def _levels(values: Floats, sizes: Floats) -> NDArray[np.int64]:
    """0 for the least of ``values``, 1 for the next that is really greater, and so on."""
    order = np.argsort(values)
    lower, upper = order[:-1], order[1:]
    rises = ~equal(values[lower], values[upper], np.maximum(sizes[lower], sizes[upper]))
    levels = np.zeros(len(values), dtype=np.int64)
    levels[upper] = rises.cumsum()
    return levels


def equal(a: Floats, b: Floats, sizes: Floats) -> NDArray[np.bool_]:
    """Where ``a`` and ``b`` differ only by rounding at ``sizes``."""
    tolerance = ROUNDING * np.where(np.isfinite(sizes), sizes, 0)
    return np.isclose(a, b, rtol=0, atol=tolerance)
