"""Tests between pairs of methods, with Holm's correction.

Runs are independent, so those on one problem get the rank-sum test. Methods share their problems, so the
means on each get the signed-rank test.
"""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from permclust._support import checks
from permclust.experiment.analysis import rank_sum, samples, signed_rank
from permclust.experiment.analysis.samples import Blocks, Floats

#: The level of a test, unless another is given.
ALPHA = 0.05
TOO_FEW = "too few pairs to tell"
_COUNTS = ["pairs", "wins", "losses"]
_NOT_MADE = dict.fromkeys(_COUNTS, 0)
_COLUMNS = ["problem", "method", "against", *_COUNTS, "difference", "rank_biserial", "a12", "p"]
Test = dict[str, Any]


def compare(runs: pd.DataFrame, baseline: str | None, by: str, alpha: float) -> pd.DataFrame:
    """One row a test of ``runs``, which are from `samples.of`; see `Results.compare`."""
    if by not in ("repeat", "problem"):
        raise ValueError(f"by must be 'repeat' or 'problem', not {by!r}")
    checks.number("alpha", alpha, 1e-12, 0.5)
    pairs = pairs_to_test(list(runs["method"].unique()), baseline)
    rows = _on_each_problem(runs, pairs) if by == "repeat" else _across_problems(runs, pairs)
    tests = pd.DataFrame(list(rows), columns=[*_COLUMNS, "least_p"])
    tests["p_holm"] = holm(tests["p"].to_numpy(dtype=float))
    strictest_level = alpha / max(tests["p"].count(), 1)
    tests["verdict"] = [_verdict(test, alpha, strictest_level) for test in tests.itertuples()]
    return tests.drop(columns="least_p")


def pairs_to_test(methods: list[str], baseline: str | None) -> list[tuple[str, str]]:
    """Each other method with the baseline, or without one every two methods."""
    if baseline is None:
        return list(itertools.combinations(methods, 2))
    if baseline not in methods:
        raise ValueError(f"baseline must be one of the methods {methods}, not {baseline!r}")
    return [(method, baseline) for method in methods if method != baseline]


def holm(p: Floats) -> Floats:
    """Holm's step-down adjustment (1979). NaN stands for a test that was not made."""
    made = np.count_nonzero(~np.isnan(p))
    rising = np.argsort(p)[:made]
    tests_left = np.arange(made, 0, -1)
    adjusted = np.full(len(p), np.nan)
    adjusted[rising] = np.maximum.accumulate(p[rising] * tests_left).clip(max=1)
    return adjusted


def repeats_needed(tests: int, alpha: float) -> int:
    """The fewest repeats that can reach ``alpha`` among so many ``tests``: n give 2/C(2n, n) at best."""
    checks.number("alpha", alpha, 1e-12, 0.5)
    return next(n for n in itertools.count(1) if 2 / math.comb(2 * n, n) <= alpha / max(tests, 1))


def too_few(tests: pd.DataFrame, alpha: float) -> str | None:
    """A plain statement, if some of ``tests`` by repeat could not have reached significance."""
    short = (tests["verdict"] == TOO_FEW).sum()
    if not short:
        return None
    needed = repeats_needed(tests["p"].count(), alpha)
    return (
        f"Too few repeats to reach significance in {short} of {len(tests)} tests: even a method that wins "
        f"every time needs {needed} finished repeats at the {alpha:g} level, and more where runs tie."
    )


def _verdict(test: Any, alpha: float, strictest_level: float) -> str:
    if test.p_holm <= alpha:
        return "better" if test.rank_biserial > 0 else "worse"
    return "no difference found" if test.least_p <= strictest_level else TOO_FEW


def _on_each_problem(runs: pd.DataFrame, pairs: list[tuple[str, str]]) -> Iterator[Test]:
    for problem, own in runs.groupby("problem", sort=False):
        finished = own.dropna(subset="measured").groupby("method")
        sample = {method: rows[["measured", "tier", "merit"]].to_numpy() for method, rows in finished}
        for method, against in pairs:
            both_ran = method in sample and against in sample
            figures = _rank_sum_test(sample[method], sample[against]) if both_ran else _NOT_MADE
            yield {"problem": problem, "method": method, "against": against} | figures


def _across_problems(runs: pd.DataFrame, pairs: list[tuple[str, str]]) -> Iterator[Test]:
    blocks = samples.blocks(runs, "problem")
    for method, against in pairs:
        figures = _signed_rank_test(blocks, [method, against])
        yield {"problem": "all", "method": method, "against": against} | figures


def _rank_sum_test(first: Floats, second: Floats) -> Test:
    """The figures for two samples, each with a row a run: what was measured, its tier and its merit."""
    n = len(first)
    measured, tier, merit = np.concatenate([first, second]).T
    ranks = samples.standing(tier, merit)
    leads = np.subtract.outer(ranks[:n], ranks[n:])
    wins, losses = int(np.sum(leads > 0)), int(np.sum(leads < 0))
    all_tied = wins + losses == 0
    # Ties are no evidence. But methods that tie every time, and often enough, have shown no difference.
    telling = np.arange(1.0, len(ranks) + 1) if all_tied else ranks
    return {
        "pairs": leads.size,
        "wins": wins,
        "losses": losses,
        "difference": 0.0 if all_tied else measured[:n].mean() - measured[n:].mean(),
        "rank_biserial": (wins - losses) / leads.size,
        "a12": _a12(ranks, n),
        "p": rank_sum.p_value(ranks[:n], ranks[n:]),
        "least_p": rank_sum.least_p_value(telling, n),
    }


def _signed_rank_test(blocks: Blocks, methods: list[str]) -> Test:
    """The figures for two methods, from the blocks that both have."""
    finished = blocks.merit[methods].notna().all(axis="columns").to_numpy()
    n = int(finished.sum())
    if n == 0:
        return _NOT_MADE
    # Each of these has a row for each method, and a column for each pair.
    measured = blocks.measured[methods].to_numpy()[finished].T
    merit = blocks.merit[methods].to_numpy()[finished].T
    tier = blocks.tier[methods].to_numpy()[finished].T
    ranks = _signed_ranks(tier, merit)
    all_tied = len(ranks) == 0
    telling = n if all_tied else len(ranks)
    return {
        "pairs": n,
        "wins": int(np.sum(ranks > 0)),
        "losses": int(np.sum(ranks < 0)),
        "difference": 0.0 if all_tied else np.mean(measured[0] - measured[1]),
        "rank_biserial": 0.0 if all_tied else ranks.sum() / np.abs(ranks).sum(),
        "a12": _a12(samples.standing(tier.ravel(), merit.ravel()), n),
        "p": signed_rank.p_value(ranks),
        "least_p": 2 * 0.5**telling,
    }


def _signed_ranks(feasible: Floats, merit: Floats) -> Floats:
    """The rank of each untied pair's margin, positive where the first method wins.

    A win by feasibility is greater than any win by merit.
    """
    lead = feasible[0] - feasible[1]
    sizes = np.abs(merit).max(axis=0)
    by_merit = (lead == 0) & ~samples.equal(merit[0], merit[1], sizes)
    gain = np.zeros(len(lead))
    gain[by_merit] = merit[0, by_merit] - merit[1, by_merit]
    signs = np.sign(lead) + np.sign(gain)
    untied = signs != 0
    margins = samples.standing(np.abs(lead[untied]), np.abs(gain[untied]), sizes[untied])
    return signs[untied] * margins


def _a12(ranks: Floats, n_first: int) -> float:
    """Vargha and Delaney's effect size (2000), from the ranks of both methods, the first's in front."""
    return (ranks[:n_first].mean() - (n_first + 1) / 2) / (len(ranks) - n_first)
