"""Friedman's ranks and Nemenyi's critical difference, as Demšar (2006) applies them to algorithms."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from permclust._support import checks
from permclust.experiment.samples import blocks, direction, merge_ties


@dataclass(frozen=True, eq=False)
class Ranking:
    """The methods in order of merit.

    Attributes
    ----------
    ranks
        Each method's mean rank, best first. 1 is best.
    p
        Friedman's test that all methods are alike; the sign test, for two. NaN with nothing to test.
    critical_difference
        The gap in mean rank beyond which two methods differ, by Nemenyi's test.
    by, blocks
        Whether methods were ranked within each "problem" or each "repeat", and in how many.
    """

    ranks: pd.Series
    p: float
    critical_difference: float
    by: str
    blocks: int

    def __str__(self) -> str:
        if math.isnan(self.p):
            return "Ranks need two methods with finished runs in common."
        ranks = ", ".join(f"{method} {rank:.2f}" for method, rank in self.ranks.items())
        return (
            f"Mean ranks over {self.blocks} {self.by}{'s' * (self.blocks > 1)}, 1 being best: {ranks}. "
            f"{'Friedman' if len(self.ranks) > 2 else 'Sign test'} p = {self.p:.3g}; "
            f"critical difference {self.critical_difference:.2f}."
        )


def rank(table: pd.DataFrame, value: str, alpha: float) -> Ranking:
    """Rank the methods of ``table``; see `Results.ranks`."""
    sign = direction(table, value)
    checks.number("alpha", alpha, 1e-12, 0.5)
    by = "problem" if table.dropna(subset=value)["problem"].nunique() > 1 else "repeat"
    means = blocks(table, value, by).dropna(axis="columns", how="all").dropna()
    if means.empty:
        return Ranking(pd.Series(dtype=float, name="rank"), math.nan, math.nan, by, 0)
    n, k = means.shape
    ranks = np.array([stats.rankdata(merge_ties(row, np.abs(row).max())) for row in -sign * means.to_numpy()])
    mean_ranks = pd.Series(ranks.mean(axis=0), means.columns, name="rank").sort_values(kind="stable")
    if k == 1:
        return Ranking(mean_ranks, math.nan, math.nan, by, n)
    if np.ptp(ranks) == 0:
        p = 1.0
    elif k == 2:
        wins = (ranks == 1).sum(axis=0)
        p = stats.binomtest(wins[0], wins.sum()).pvalue
    else:
        p = stats.friedmanchisquare(*ranks.T).pvalue
    difference = stats.studentized_range.ppf(1 - alpha, k, np.inf) * math.sqrt(k * (k + 1) / (12 * n))
    return Ranking(mean_ranks, float(p), float(difference), by, n)
