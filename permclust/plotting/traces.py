"""How runs progress. A table of traces has a row for each improvement and one for each run's end."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter
from numpy.typing import ArrayLike, NDArray

from permclust.plotting import style

if TYPE_CHECKING:
    import pandas as pd

Cost = Literal["evaluations", "seconds"]
Floats = NDArray[np.float64]
#: A run's problem, its rising costs, and its best score at each.
Run = tuple[Any, Floats, Floats]

#: Scores are exact to about this much, so a score that close to a target has reached it.
TOLERANCE = 1e-6


def convergence(traces: "pd.DataFrame", by: Cost = "evaluations", ax: Axes | None = None) -> Axes:
    """Draw each method's best score so far: the median of its runs, in a band between the quartiles.

    A curve starts once every run has a score. A run that has ended keeps its last score.

    Parameters
    ----------
    traces
        The columns problem, method, repeat, evaluations, seconds and score, for one problem.
    by
        The cost on the horizontal axis.
    ax
        Where to draw.
    """
    methods = _runs_by_method(traces, by)
    names = traces["problem"].unique()
    if len(names) > 1:
        raise ValueError(
            f"scores on different problems do not compare; choose the rows of one of {list(names)}"
        )
    ax, curves = style.axes(ax, grid=True), []
    for runs, colour in zip(methods.values(), style.colours(len(methods)), strict=True):
        grid = np.unique(np.concatenate([costs for _, costs, _ in runs]))
        grid = grid[grid >= max(costs[0] for _, costs, _ in runs)]
        if len(grid) > 1000:
            grid = np.geomspace(grid[0], grid[-1], 1000)
        best = [scores[np.searchsorted(costs, grid, side="right") - 1] for _, costs, scores in runs]
        low, median, high = np.quantile(best, [0.25, 0.5, 0.75], axis=0)
        ax.fill_between(grid, low, high, step="post", color=colour, alpha=0.18, linewidth=0)
        curves.append(_steps(ax, grid, median, colour))
    ax.set(xscale="log", xlabel=by, ylabel="best score (median and quartiles)")
    style.title(ax, str(names[0]))
    _legend(ax, curves, list(methods))
    return ax


def ecdf(
    traces: "pd.DataFrame",
    targets: ArrayLike | Mapping[Any, ArrayLike] | None = None,
    by: Cost = "evaluations",
    ax: Axes | None = None,
) -> Axes:
    """Draw the time-to-target distribution: the share of pairs of a run and a target reached by each cost.

    Parameters
    ----------
    traces
        The columns problem, method, repeat, evaluations, seconds and score.
    targets
        One or more scores, or a mapping from each problem to its own. By default each problem has 20,
        evenly spaced above the lowest score in its traces, up to the highest.
    by
        The cost on the horizontal axis.
    ax
        Where to draw.
    """
    methods = _runs_by_method(traces, by)
    problems = traces.groupby("problem", observed=True)["score"]
    wanted = {name: _targets(targets, name, scores.to_numpy()) for name, scores in problems}
    ax, curves = style.axes(ax, grid=True), []
    for runs, colour in zip(methods.values(), style.colours(len(methods)), strict=True):
        hits = [np.append(costs, np.inf)[scores.searchsorted(wanted[name])] for name, costs, scores in runs]
        spent = np.sort(np.concatenate(hits))
        span = [min(costs[0] for _, costs, _ in runs), max(costs[-1] for _, costs, _ in runs)]
        grid = np.union1d(spent[np.isfinite(spent)], span)
        curves.append(_steps(ax, grid, spent.searchsorted(grid, side="right") / len(spent), colour))
    ax.set(xscale="log", xlabel=by, ylabel="targets reached", ylim=(-0.02, 1.02))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    _legend(ax, curves, list(methods))
    return ax


def _runs_by_method(traces: "pd.DataFrame", by: str) -> dict[Any, list[Run]]:
    if by not in ("evaluations", "seconds"):
        raise ValueError(f"by must be 'evaluations' or 'seconds', not {by!r}")
    if missing := [column for column in ("problem", "method", "repeat", by, "score") if column not in traces]:
        raise ValueError(f"traces lack the columns {missing}")
    if traces.empty:
        raise ValueError("traces hold no run to draw")
    costs, scores = traces[by].to_numpy(np.float64), traces["score"].to_numpy(np.float64)
    if not (np.isfinite(costs) & np.isfinite(scores)).all():
        raise ValueError(f"traces hold a score or a number of {by} that is not finite")
    costs = np.maximum(costs, costs[costs > 0].min(initial=1))  # A logarithmic axis has no 0.
    methods: dict[Any, list[Run]] = {method: [] for method in traces["method"].unique()}
    runs = traces.groupby(["problem", "method", "repeat"], observed=True)
    for (problem, method, _), rows in runs.indices.items():
        rows = rows[costs[rows].argsort(kind="stable")]
        methods[method].append((problem, costs[rows], np.maximum.accumulate(scores[rows])))
    return methods


def _targets(targets: Any, problem: Any, scores: Floats) -> Floats:
    if targets is None:
        targets = np.linspace(scores.min(), scores.max(), 21)[1:]
    elif hasattr(targets, "keys"):
        if problem not in targets:
            raise ValueError(f"targets has no entry for the problem {problem!r}")
        targets = targets[problem]
    values = np.asarray(targets, dtype=np.float64).ravel()
    if not len(values) or not np.isfinite(values).all():
        raise ValueError(f"targets must be one or more finite scores, not {targets!r}")
    return values - TOLERANCE


def _steps(ax: Axes, x: Floats, y: Floats, colour: Floats) -> Artist:
    # The dot at the end is all that shows of a method that makes one evaluation.
    return ax.step(x, y, "o-", where="post", color=colour, linewidth=1.7, markersize=4, markevery=[-1])[0]


def _legend(ax: Axes, curves: list[Artist], names: list[Any]) -> None:
    style.legend(ax, list(zip(curves, names, strict=True)), beside=len(names) > 5, ncols=1 + len(names) // 20)
