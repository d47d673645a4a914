"""Wilcoxon's signed-rank test between pairs of methods, with Holm's correction."""

import itertools
import math
from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import stats

from permclust._support import checks
from permclust.experiment.samples import blocks, direction, merge_ties

TOO_FEW = "too few pairs to tell"
_COLUMNS = ["problem", "method", "against", "pairs", "difference", "rank_biserial", "a12", "p"]


def compare(table: pd.DataFrame, value: str, baseline: str | None, by: str, alpha: float) -> pd.DataFrame:
    """One row a test; see `Results.compare`."""
    sign = direction(table, value)
    checks.number("alpha", alpha, 1e-12, 0.5)
    if by not in ("repeat", "problem"):
        raise ValueError(f"by must be 'repeat' or 'problem', not {by!r}")
    methods = list(table["method"].unique())
    if baseline is not None and baseline not in methods:
        raise ValueError(f"baseline must be one of the methods {methods}, not {baseline!r}")
    pairs = list(itertools.combinations(methods, 2))
    if baseline is not None:
        pairs = [(method, baseline) for method in methods if method != baseline]
    rows = []
    for problem, runs in table.groupby("problem", sort=False) if by == "repeat" else [("all", table)]:
        columns = blocks(runs, value, by).reindex(columns=methods)
        rows += [
            (problem, a, b, *_test(columns[a].to_numpy(), columns[b].to_numpy(), sign)) for a, b in pairs
        ]
    tests = pd.DataFrame(rows, columns=_COLUMNS)
    tests["p_holm"] = holm(tests["p"].to_numpy(dtype=float))
    needed = pairs_needed(tests, alpha)
    tests["verdict"] = [
        ("better" if test.rank_biserial > 0 else "worse")
        if test.p_holm <= alpha
        else (TOO_FEW if test.pairs < needed else "no difference found")
        for test in tests.itertuples()
    ]
    return tests


def holm(p: NDArray[np.float64]) -> NDArray[np.float64]:
    """Holm's step-down adjustment (1979). NaN stands for a test that was not made."""
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    adjusted = np.full(len(p), np.nan)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return adjusted


def pairs_needed(tests: pd.DataFrame, alpha: float) -> int:
    """The fewest pairs that can reach ``alpha`` among ``tests``: n pairs give p of 2/2**n at best."""
    return math.ceil(math.log2(2 * max(tests["p"].count(), 1) / alpha))


def too_few(tests: pd.DataFrame, alpha: float) -> str | None:
    """A plain statement, if some of ``tests`` by repeat could not have reached significance."""
    short = tests[tests["verdict"] == TOO_FEW]
    if short.empty:
        return None
    return (
        f"Too few repeats to reach significance in {len(short)} of {len(tests)} tests: even a method that "
        f"wins every time needs {pairs_needed(tests, alpha)} finished repeats at the {alpha:g} level, and "
        f"these have at most {short['pairs'].max()}."
    )


def _test(a: NDArray[np.float64], b: NDArray[np.float64], sign: int) -> tuple[float, ...]:
    both = ~np.isnan(a + b)
    a, b, n = a[both], b[both], int(both.sum())
    if n == 0:
        return 0, math.nan, math.nan, math.nan, math.nan
    pooled = sign * np.concatenate([a, b])
    scale = np.abs(pooled).max()
    pooled = merge_ties(pooled, scale)
    a12 = (stats.rankdata(pooled)[:n].mean() - (n + 1) / 2) / n
    gains = pooled[:n] - pooled[n:]
    gains = gains[gains != 0]
    if len(gains) == 0:
        return n, 0.0, 0.0, a12, 1.0
    ranks = np.sign(gains) * stats.rankdata(merge_ties(np.abs(gains), scale))
    return n, (a - b).mean(), ranks.sum() / np.abs(ranks).sum(), a12, _p_value(tuple(sorted(ranks)))


@cache  # With ties SciPy tries every pattern of signs, and the same few ranks come up again and again.
def _p_value(signed_ranks: tuple[float, ...]) -> float:
    return float(stats.wilcoxon(signed_ranks).pvalue) if len(signed_ranks) > 1 else 1.0
