"""Wilcoxon's signed-rank test between pairs of methods, with Holm's correction."""

import itertools
import math
from typing import Any

import numpy as np
import pandas as pd

from permclust._support import checks
from permclust.experiment.analysis import samples, signed_rank
from permclust.experiment.analysis.samples import Blocks, Floats

TOO_FEW = "too few pairs to tell"
_COUNTS = ["pairs", "wins", "losses"]
_COLUMNS = ["problem", "method", "against", *_COUNTS, "difference", "rank_biserial", "a12", "p"]


def compare(table: pd.DataFrame, value: str, baseline: str | None, by: str, alpha: float) -> pd.DataFrame:
    """One row a test; see `Results.compare`."""
    samples.check_column(table, value)
    if by not in ("repeat", "problem"):
        raise ValueError(f"by must be 'repeat' or 'problem', not {by!r}")
    pairs = pairs_to_test(list(table["method"].unique()), baseline)
    groups = table.groupby("problem", sort=False) if by == "repeat" else [("all", table)]
    rows = []
    for problem, runs in groups:
        blocks = samples.blocks(runs, value, by)
        for method, against in pairs:
            names = {"problem": problem, "method": method, "against": against}
            rows.append(names | _test(blocks, method, against))
    tests = pd.DataFrame(rows, columns=_COLUMNS)
    tests["p_holm"] = holm(tests["p"].to_numpy(dtype=float))
    needed = pairs_needed(tests["p"].count(), alpha)
    tests["verdict"] = [_verdict(test, alpha, needed) for test in tests.itertuples()]
    return tests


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


def pairs_needed(tests: int, alpha: float) -> int:
    """The fewest pairs that can reach ``alpha`` among so many ``tests``: n give p of 2/2**n at best."""
    checks.number("alpha", alpha, 1e-12, 0.5)
    return math.ceil(math.log2(2 * max(tests, 1) / alpha))


def too_few(tests: pd.DataFrame, alpha: float) -> str | None:
    """A plain statement, if some of ``tests`` by repeat could not have reached significance."""
    short = tests[tests["verdict"] == TOO_FEW]
    if short.empty:
        return None
    needed = pairs_needed(tests["p"].count(), alpha)
    untied = short["wins"] + short["losses"]
    return (
        f"Too few repeats to reach significance in {len(short)} of {len(tests)} tests: even a method that "
        f"wins every time needs {needed} finished repeats at the {alpha:g} level, ties aside, and "
        f"these have at most {untied.max()}."
    )


def _verdict(test: Any, alpha: float, needed: int) -> str:
    if test.p_holm <= alpha:
        return "better" if test.rank_biserial > 0 else "worse"
    # Ties drop out of the test. But methods that tie every time, and often enough, have shown no difference.
    untied = test.wins + test.losses
    telling = untied if untied > 0 else test.pairs
    return TOO_FEW if telling < needed else "no difference found"


def _test(blocks: Blocks, method: str, against: str) -> dict[str, float]:
    """The test's figures. Without a pair there are only the counts."""
    names = [method, against]
    finished = blocks.merit.reindex(columns=names).notna().all(axis="columns").to_numpy()
    if not finished.any():
        return dict.fromkeys(_COUNTS, 0)
    # Each of these has a row for each method, and a column for each pair.
    measured = blocks.measured[names].to_numpy()[finished].T
    merit = blocks.merit[names].to_numpy()[finished].T
    feasible = blocks.feasible[names].to_numpy()[finished].T
    ranks = _signed_ranks(feasible, merit)
    tied = len(ranks) == 0
    return {
        "pairs": int(finished.sum()),
        "wins": int(np.sum(ranks > 0)),
        "losses": int(np.sum(ranks < 0)),
        "difference": 0.0 if tied else np.mean(measured[0] - measured[1]),
        "rank_biserial": 0.0 if tied else ranks.sum() / np.abs(ranks).sum(),
        "a12": _a12(feasible, merit),
        "p": signed_rank.p_value(ranks),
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


def _a12(feasible: Floats, merit: Floats) -> float:
    """Vargha and Delaney's effect size (2000), from the first method's mean rank among both."""
    n = merit.shape[1]
    mean_rank = samples.standing(feasible.ravel(), merit.ravel())[:n].mean()
    return (mean_rank - (n + 1) / 2) / n
