"""The table that papers print: problems by methods, mean ± deviation, the best and significance marked."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from permclust.experiment.analysis import pairwise, samples

#: Significant digits of a row's greatest mean, and how many more may be added to show which is best.
_DIGITS, _MORE_DIGITS = 4, 3
_GAP_DECIMALS = 2
#: Outside this range, fixed decimals would be mostly zeros.
_PLAIN_RANGE = (1e-4, 1e15)
_AGAINST_BASELINE = {"better": "+", "worse": "−"}


@dataclass(frozen=True)
class Cell:
    """Plain ``text``, then a ``mark`` of significance to raise and a ``remark`` such as "2 failed"."""

    text: str
    bold: bool = False
    mark: str = ""
    remark: str = ""


@dataclass(frozen=True)
class PaperTable:
    """Rows of cells, the first of them the header. The first ``names`` columns hold names, not numbers."""

    rows: list[list[Cell]]
    names: int
    notes: list[str]


def paper_table(table: pd.DataFrame, baseline: str | None, alpha: float) -> PaperTable:
    """Lay out a table from `samples.of`. The marks are the verdicts of `pairwise.compare`."""
    # A problem with no references has no ARI, and one with no best known value has no gap.
    unmeasured = table["error"].isna() & table["measured"].isna()
    table = table[~unmeasured]
    tests = pairwise.compare(table, baseline, "repeat", alpha)
    methods = list(table["method"].unique())
    problems = dict(list(table.groupby("problem", sort=False)))
    measures = {problem: _measure(runs) for problem, runs in problems.items()}
    distinct = set(measures.values()) - {""}
    mixed = len(distinct) > 1

    names = ["problem", "objective"] if mixed else ["problem"]
    rows = [[Cell(name) for name in (*names, *methods)]]
    for problem, runs in problems.items():
        labels = [problem, measures[problem]] if mixed else [problem]
        cells = _cells(runs, tests[tests["problem"] == problem], baseline)
        rows.append([*map(Cell, labels), *(cells.get(method, Cell("")) for method in methods)])

    subject = "each objective" if mixed or not distinct else distinct.pop()
    notes = [f"Mean ± standard deviation of {subject}. The best is in bold."]
    if "score_error" in table:
        error = table["score_error"].max()
        notes.append(f"Some values are estimates, with a standard error of up to {error:.4f}.")
    if len(tests):
        notes += _test_notes(tests, baseline, alpha)
    return PaperTable(rows, len(names), notes if problems else [])


def _measure(runs: pd.DataFrame) -> str:
    """What a problem's row shows, and which way is better; nothing if no run has measured it."""
    measured = runs.dropna(subset="measured")
    if measured.empty:
        return ""
    name, lower = measured[["quantity", "lower"]].iloc[0]
    unit = " in %" if name == "gap" else ""
    return f"{name}{unit} ({'lower' if lower else 'higher'} is better)"


def _cells(runs: pd.DataFrame, tests: pd.DataFrame, baseline: str | None) -> dict[str, Cell]:
    """One problem's cells, by method."""
    by_method = runs.groupby("method", sort=False)
    means = by_method["measured"].mean().dropna()
    deviations = by_method["measured"].std()
    best = _best(runs)
    marks = _marks(tests, best, baseline)
    layout = _number_layout(means, best, are_gaps=(runs["quantity"] == "gap").any())
    cells = {}
    for method, own in by_method:
        if method not in means:
            cells[method] = Cell("–", remark=_remark(own))
            continue
        text = format(means[method], layout)
        if not math.isnan(deviations[method]):  # One run has no deviation.
            text += f" ± {deviations[method]:{layout}}"
        cells[method] = Cell(text.replace("-", "−"), method in best, marks.get(method, ""), _remark(own))
    return cells


def _best(runs: pd.DataFrame) -> list[str]:
    """The methods that share the first place on one problem. With no feasible run there is no best."""
    blocks = samples.blocks(runs, "problem")
    merit = blocks.merit.iloc[0].dropna()
    feasible = blocks.tier.iloc[0][merit.index].to_numpy()
    if not feasible.any():
        return []
    standing = samples.standing(feasible, merit.to_numpy())
    return list(merit.index[standing == standing.max()])


def _marks(tests: pd.DataFrame, best: list[str], baseline: str | None) -> dict[str, str]:
    marks = {}
    for test in tests[tests["verdict"].isin(_AGAINST_BASELINE)].itertuples():
        if baseline is not None:
            marks[test.method] = _AGAINST_BASELINE[test.verdict]
            continue
        winner, loser = test.method, test.against
        if test.verdict == "worse":
            winner, loser = loser, winner
        if winner in best and loser not in best:
            marks[loser] = "*"
    return marks


def _remark(runs: pd.DataFrame) -> str:
    counts = {"infeasible": (~runs["feasible"]).sum(), "failed": runs["error"].count()}
    return ", ".join(f"{count} {what}" for what, count in counts.items() if count)


def _number_layout(means: pd.Series, best: list[str], are_gaps: bool) -> str:
    """One format for a whole row, with enough digits that no other mean reads the same as the best."""
    sizes = np.abs(means.to_numpy(dtype=float))
    greatest = sizes[np.isfinite(sizes)].max(initial=0) or 1.0
    if are_gaps:
        decimals, notation = _GAP_DECIMALS, "f"
    elif _PLAIN_RANGE[0] <= greatest < _PLAIN_RANGE[1]:
        whole_digits = math.floor(math.log10(greatest)) + 1
        decimals, notation = _DIGITS - whole_digits, "f"
    else:
        decimals, notation = _DIGITS - 1, "e"
    layouts = [f"z.{max(decimals + more, 0)}{notation}" for more in range(_MORE_DIGITS + 1)]
    for layout in layouts:
        shown = {method: format(mean, layout) for method, mean in means.items()}
        of_best = {shown.pop(method) for method in best}
        if of_best.isdisjoint(shown.values()):
            return layout
    return layouts[0]


def _test_notes(tests: pd.DataFrame, baseline: str | None, alpha: float) -> list[str]:
    meaning = "* worse than the best" if baseline is None else f"+ better, − worse than {baseline}"
    notes = [f"Marks: {meaning} (Wilcoxon rank-sum test, Holm's correction, level {alpha:g})."]
    undecided = (tests["verdict"] == pairwise.TOO_FEW).sum()
    if undecided:
        notes.append(f"In {undecided} of {len(tests)} tests there are {pairwise.TOO_FEW}.")
    return notes
