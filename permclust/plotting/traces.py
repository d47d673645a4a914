"""How runs progress: the best value so far, and the share of targets reached."""

from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter
from numpy.typing import ArrayLike

from permclust.plotting import style
from permclust.plotting.fonts import as_written
from permclust.plotting.runs import Cost, Floats, Run, by_method, checked

if TYPE_CHECKING:
    import pandas as pd

#: Scores are exact to about this share of their size, so one that close to a target has reached it.
TOLERANCE = 1e-6
_DEFAULT_TARGETS = 20
_MOST_STEPS = 1000  # More would not show.
_LEVEL_STRETCH = 2  # Curves go on to this multiple of the cost at which the last of them starts.
_WIDE_RANGE = 10  # Costs that fall by more than this factor get a logarithmic axis, to keep their ends apart.
_MOST_INSIDE, _MOST_IN_COLUMN = 5, 20  # Names in a legend.


def convergence(traces: "pd.DataFrame", by: Cost = "evaluations", ax: Axes | None = None) -> Axes:
    """Draw each method's best value so far: the median of its runs, in a band between the quartiles.

    A curve starts once every run has a value. A dot marks where the last run ended, and the curve goes on
    level from there. Infeasible runs are counted in the legend and left out; a method that has no others
    is dotted.

    Parameters
    ----------
    traces
        The columns problem, method, repeat, evaluations, seconds and score, for one problem. It may also
        have objective, minimised and feasible. Where minimised, the value drawn is minus the score.
    by
        The cost on the horizontal axis.
    ax
        Where to draw.
    """
    traces = checked(traces, by)
    problems = list(traces["problem"].unique())
    if len(problems) > 1:
        raise ValueError(f"scores on different problems do not compare; choose the rows of one of {problems}")
    minimised = bool(traces["minimised"].iloc[0])
    methods = by_method(traces, by)
    right_edge = _right_edge(methods)

    ax = style.axes(ax, grid=True)
    curves = []
    for runs, colour in zip(methods.values(), style.colours(len(methods)), strict=True):
        feasible = [run for run in runs if run.feasible]
        costs, scores = _on_one_grid(feasible or runs)
        values = -scores if minimised else scores
        low, median, high = np.quantile(values, [0.25, 0.5, 0.75], axis=0)
        ax.fill_between(costs, low, high, step="post", color=colour, alpha=0.18, linewidth=0)
        curves.append(_steps(ax, costs, median, right_edge, colour, dotted=not feasible))
    ax.set(xscale="log", xlabel=by)
    lowest, highest = ax.dataLim.intervaly
    if minimised and 0 < _WIDE_RANGE * lowest < highest:
        ax.set_yscale("log")
    label = style.objective_label(traces["objective"].iloc[0], minimised) + "\nmedian and quartiles"
    ax.set_ylabel(label, **as_written(label))
    style.title(ax, str(problems[0]))
    _legend(ax, curves, methods)
    return ax


def ecdf(
    traces: "pd.DataFrame",
    targets: ArrayLike | Mapping[Any, ArrayLike] | None = None,
    by: Cost = "evaluations",
    ax: Axes | None = None,
) -> Axes:
    """Draw the time-to-target distribution: the share of pairs of a run and a target reached by each cost.

    Only what is feasible reaches a target.

    Parameters
    ----------
    traces
        As for `convergence`, for any number of problems.
    targets
        One or more values of the objective, or a mapping from each problem to its own. By default each
        problem has 20, evenly spaced from beyond the worst feasible value in its traces to the best.
    by
        The cost on the horizontal axis.
    ax
        Where to draw.
    """
    traces = checked(traces, by)
    problems = traces.groupby("problem", observed=True)
    target_scores = {problem: _target_scores(targets, problem, steps) for problem, steps in problems}
    methods = by_method(traces, by)
    right_edge = _right_edge(methods)

    ax = style.axes(ax, grid=True)
    curves = []
    for runs, colour in zip(methods.values(), style.colours(len(methods)), strict=True):
        spent = np.sort(np.concatenate([run.costs_to_reach(target_scores[run.problem]) for run in runs]))
        start = min(run.costs[0] for run in runs)
        end = max(run.costs[-1] for run in runs)
        costs = np.union1d(spent[np.isfinite(spent)], [start, end])
        reached = spent.searchsorted(costs, side="right") / len(spent)
        curves.append(_steps(ax, costs, reached, right_edge, colour))
    ax.set(xscale="log", xlabel=by, ylabel="targets reached", ylim=(-0.02, 1.02))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    _legend(ax, curves, methods)
    return ax


def _on_one_grid(runs: list[Run]) -> tuple[Floats, Floats]:
    """The costs at which any of ``runs`` changes, once all have started, and a row of scores for each."""
    costs = np.unique(np.concatenate([run.costs for run in runs]))
    costs = costs[costs >= max(run.costs[0] for run in runs)]
    if len(costs) > _MOST_STEPS:
        costs = np.geomspace(costs[0], costs[-1], _MOST_STEPS)
    return costs, np.array([run.best_at(costs) for run in runs])


def _target_scores(targets: Any, problem: Hashable, steps: "pd.DataFrame") -> Floats:
    """The least scores that count as reaching one problem's targets."""
    if targets is None:
        feasible = steps[steps["feasible"]] if steps["feasible"].any() else steps
        scores = np.linspace(feasible["score"].min(), feasible["score"].max(), _DEFAULT_TARGETS + 1)[1:]
    else:
        values = _given_targets(targets, problem)
        scores = -values if steps["minimised"].iloc[0] else values
    return scores - TOLERANCE * np.abs(scores)


def _given_targets(targets: Any, problem: Hashable) -> Floats:
    if hasattr(targets, "keys"):
        if problem not in targets:
            raise ValueError(f"targets has no entry for the problem {problem!r}")
        targets = targets[problem]
    values = np.asarray(targets, dtype=np.float64).ravel()
    if not len(values) or not np.isfinite(values).all():
        raise ValueError(f"targets must be one or more finite values, not {targets!r}")
    return values


def _right_edge(methods: dict[Any, list[Run]]) -> float:
    """The cost that every curve is drawn to, so that even a method with one answer is a line."""
    runs = [run for own in methods.values() for run in own]
    last_start = max(run.costs[0] for run in runs)
    last_end = max(run.costs[-1] for run in runs)
    return max(last_end, _LEVEL_STRETCH * last_start)


def _steps(ax: Axes, x: Floats, y: Floats, right_edge: float, colour: Floats, dotted: bool = False) -> Artist:
    end = len(x) - 1
    if x[end] < right_edge:
        x = np.append(x, right_edge)
        y = np.append(y, y[end])
    look = "o:" if dotted else "o-"
    (line,) = ax.step(x, y, look, where="post", color=colour, linewidth=1.7, markersize=4, markevery=[end])
    return line


def _legend(ax: Axes, curves: list[Artist], methods: dict[Any, list[Run]]) -> None:
    names = []
    for method, runs in methods.items():
        infeasible = sum(not run.feasible for run in runs)
        names.append(f"{method} ({infeasible} of {len(runs)} infeasible)" if infeasible else method)
    entries = list(zip(curves, names, strict=True))
    style.legend(ax, entries, beside=len(names) > _MOST_INSIDE, ncols=1 + len(names) // _MOST_IN_COLUMN)
