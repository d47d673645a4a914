"""Lays out a column of the table for statistics, and says which of two results is the better."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import stats

Floats = NDArray[np.float64]
Better = Literal["lower", "higher"]

#: Whether lower is better, for the columns that always have the same better end. "value" has its objective's.
_IS_LOWER = {
    "score": False,
    "gap": True,
    "hypervolume": False,
    "ari": False,
    "right_k": False,
    "evaluations": True,
    "seconds": True,
}
#: The columns that measure the objective, which a run can flatter by breaking a constraint.
_OF_THE_OBJECTIVE = ("value", "score", "gap", "hypervolume")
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
    tier
        The share of feasible runs, which counts before the merit. 1 for a column such as the time.
    """

    measured: pd.DataFrame
    merit: pd.DataFrame
    tier: pd.DataFrame


def of(
    table: pd.DataFrame,
    value: str | None = None,
    better: Better | None = None,
    measures: Collection[str] = (),
) -> pd.DataFrame:
    """The table of runs as tests and ranks read it, with the columns of `Blocks` for each run.

    ``quantity`` names what is measured, and ``lower`` is whether less of it is better. With no ``value``
    it is the hypervolume where there is one, and otherwise the objective.
    """
    known = [name for name in ("value", *_IS_LOWER, *measures) if name in table]
    column = "value" if value is None else value
    if column not in known:
        raise ValueError(f"value must be one of {', '.join(known)}, not {value!r}")
    if better not in (None, "lower", "higher"):
        raise ValueError(f"better must be 'lower' or 'higher', not {better!r}")

    runs = table[["problem", "method", "repeat", "feasible", "error"]].copy()
    runs["measured"] = table[column].astype(float)
    runs["quantity"] = table["objective"].astype(object) if column == "value" else column
    minimised = table["minimised"].fillna(False).astype(bool)
    runs["lower"] = minimised if column == "value" else _IS_LOWER.get(column, better == "lower")
    if value is None and "hypervolume" in table:
        has_front = table["hypervolume"].notna()
        runs.loc[has_front, "measured"] = table["hypervolume"]
        runs.loc[has_front, ["quantity", "lower"]] = ["hypervolume", False]
    _refuse_the_wrong_end(runs, better)

    # A gap has the rounding error of the whole value, which is about 100 per cent.
    whole = runs["measured"] + (100 if column == "gap" else 0)
    runs["merit"] = whole.where(~runs["lower"], -whole)
    runs["tier"] = table["feasible"].astype(float) if column in _OF_THE_OBJECTIVE else 1.0
    if column in _OF_THE_OBJECTIVE and "score_error" in table:
        runs["score_error"] = table["score_error"]
    return runs


def blocks(runs: pd.DataFrame, by: str) -> Blocks:
    """The means of ``runs``, where a block is a "repeat" or a "problem"."""

    def means(column: str) -> pd.DataFrame:
        wide = runs.groupby([by, "method"])[column].mean().unstack()
        return wide.reindex(index=runs[by].unique(), columns=runs["method"].unique())

    return Blocks(means("measured"), means("merit"), means("tier"))


def standing(feasible: Floats, merit: Floats, sizes: Floats | None = None) -> Floats:
    """Ranks from 1, the least: by ``feasible`` first, then by ``merit``. Ties share their mean rank.

    Merits tie if they differ only by rounding at their ``sizes``, which by default are their own.
    """
    levels = _levels(merit, np.abs(merit) if sizes is None else sizes)
    tiers = _levels(feasible, np.ones(len(feasible)))
    return stats.rankdata(tiers * (len(levels) + 1) + levels)


def _refuse_the_wrong_end(runs: pd.DataFrame, better: Better | None) -> None:
    contrary = runs[runs["measured"].notna() & (runs["lower"] != (better == "lower"))]
    if better is not None and len(contrary):
        quantity = contrary["quantity"].iloc[0]
        raise ValueError(f"better={better!r} is the wrong end of {quantity}; only a measure needs better")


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
