"""Friedman's ranks and Nemenyi's critical difference, as Demšar (2006) applies them to algorithms."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from permclust._support import checks
from permclust.experiment.analysis import samples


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
        blocks = f"1 {self.by}" if self.blocks == 1 else f"{self.blocks} {self.by}s"
        test = "Friedman" if len(self.ranks) > 2 else "Sign test"
        return (
            f"Mean ranks over {blocks}, 1 being best: {ranks}. "
            f"{test} p = {self.p:.3g}; critical difference {self.critical_difference:.2f}."
        )


def rank(runs: pd.DataFrame, alpha: float) -> Ranking:
    """Rank the methods of ``runs``, which are from `samples.of`; see `Results.ranks`."""
    checks.number("alpha", alpha, 1e-12, 0.5)
    measured = runs.dropna(subset="measured")
    problems = measured["problem"].nunique()
    by = "problem" if problems > 1 else "repeat"
    # The runs on a problem that lacks this column must not count as feasible or not.
    blocks = samples.blocks(measured if problems == 1 else runs, by)
    merit = blocks.merit.dropna(axis="columns", how="all").dropna()
    if merit.empty:
        return Ranking(pd.Series(dtype=float, name="rank"), math.nan, math.nan, by, 0)
    feasible = blocks.tier.loc[merit.index, merit.columns]

    n_blocks, n_methods = merit.shape
    standings = list(map(samples.standing, feasible.to_numpy(), merit.to_numpy()))
    ranks = n_methods + 1 - np.array(standings)
    mean_ranks = pd.Series(ranks.mean(axis=0), merit.columns, name="rank").sort_values(kind="stable")
    if n_methods == 1:
        return Ranking(mean_ranks, math.nan, math.nan, by, n_blocks)
    return Ranking(mean_ranks, _p_value(ranks), _nemenyi(n_blocks, n_methods, alpha), by, n_blocks)


def _p_value(ranks: samples.Floats) -> float:
    """The test that all methods are alike, from a row of ranks for each block."""
    if np.ptp(ranks) == 0:
        return 1.0
    if ranks.shape[1] == 2:
        wins = (ranks == 1).sum(axis=0)
        return float(stats.binomtest(wins[0], wins.sum()).pvalue)
    return float(stats.friedmanchisquare(*ranks.T).pvalue)


def _nemenyi(n_blocks: int, n_methods: int, alpha: float) -> float:
    studentised_range = stats.studentized_range.ppf(1 - alpha, n_methods, np.inf)
    return float(studentised_range * math.sqrt(n_methods * (n_methods + 1) / (12 * n_blocks)))
