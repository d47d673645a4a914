"""How runs progress: the best value so far, and the share of targets reached."""

import math
from collections.abc import Hashable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter, StrMethodFormatter
from numpy.typing import ArrayLike

from permclust.plotting import style
from permclust.plotting.fonts import as_written
from permclust.plotting.runs import Cost, Floats, Run, as_gaps, by_method, checked, chosen

if TYPE_CHECKING:
    import pandas as pd

#: Scores are exact to about this share of their size, so one that close to a target has reached it.
TOLERANCE = 1e-6
_DEFAULT_TARGETS = 20
_MOST_STEPS = 1000  # More would not show.
_LEVEL_STRETCH = 2  # Curves go on to this multiple of the cost at which the last of them starts.
_WIDE_RANGE = 10  # Costs that fall by more than this factor get a logarithmic axis, to keep their ends apart.
_MOST_INSIDE, _MOST_IN_COLUMN = 5, 20  # Names in a legend.
_SMALL_GAP = 0.1  # Per cent. Gaps reach 0, so their axis is linear up to this, and logarithmic beyond.
_MARKERS = "osD^vP<X>p"
_MARKERS_ON_A_CURVE = 4
_PANEL_SIZE = (3.8, 2.9)  # Inches.


class _Look(NamedTuple):
    """How a method is drawn. ``phase``, from 0 to 1, shifts its markers, so that equal curves all show."""

    colour: Floats
    marker: str
    phase: float


def convergence(
    traces: "pd.DataFrame",
    by: Cost = "evaluations",
    ax: Axes | None = None,
    *,
    value: Literal["value", "gap"] = "value",
    methods: Iterable[Any] | None = None,
) -> Axes:
    """Draw each method's best value so far: the median of its runs, in a band between the quartiles.

    A curve starts once every run has a value. A filled marker shows where the last run ended, and the curve
    goes on level from there. Infeasible runs are counted in the legend and left out; a method that has no
    others is dotted.

    Parameters
    ----------
    traces
        The columns problem, method, repeat, evaluations, seconds and score. It may also have objective,
        minimised, feasible and gap. Where minimised, the value drawn is minus the score.
    by
        The cost on the horizontal axis.
    ax
        Where to draw.
    value
        "value" gives each problem a panel of a new figure, and the first is returned. "gap" is averaged
        over the problems. Where ``traces`` have no gap, it is that to the best value in them.
    methods
        The methods to draw; by default all. Each keeps the colour that it has among all.
    """
    if value not in ("value", "gap"):
        raise ValueError(f"value must be 'value' or 'gap', not {value!r}")
    traces = checked(traces, by)
    looks = _looks(traces, chosen(traces, methods))
    if value == "gap":
        traces = as_gaps(traces)
    traces = traces[traces["method"].isin(looks)]
    problems = [steps for _, steps in traces.groupby("problem", observed=True, sort=False)]
    if value == "gap" or len(problems) == 1:
        ax = style.axes(ax, grid=True)
        _legend(ax, _draw_convergence(ax, traces, by, looks, value), by_method(traces, by))
        return ax
    if ax is not None:
        raise ValueError(
            "values on different problems do not share an axis: name one problem, draw value='gap', "
            "or leave out ax to get a panel for each"
        )
    *panels, key = _panels(len(problems) + 1)
    curves: dict[Any, Artist] = {}
    for panel, steps in zip(panels, problems, strict=True):
        curves |= _draw_convergence(style.axes(panel, grid=True), steps, by, looks, value)
    key.set_axis_off()
    _legend(key, curves, by_method(traces, by), loc="upper left")
    return panels[0]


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
        As for `convergence`.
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
    curves = {}
    for method, look in _looks(traces, list(methods)).items():
        runs = methods[method]
        spent = np.sort(np.concatenate([run.costs_to_reach(target_scores[run.problem]) for run in runs]))
        start = min(run.costs[0] for run in runs)
        end = max(run.costs[-1] for run in runs)
        costs = np.union1d(spent[np.isfinite(spent)], [start, end])
        reached = spent.searchsorted(costs, side="right") / len(spent)
        curves[method] = _steps(ax, costs, reached, right_edge, look)
    ax.set(xscale="log", xlabel=by, ylabel="targets reached", ylim=(-0.02, 1.02))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    _legend(ax, curves, methods)
    return ax


def _looks(traces: "pd.DataFrame", methods: list[Any]) -> dict[Any, _Look]:
    """The look of each of ``methods``, whose colour and marker do not depend on which others are drawn."""
    places = {method: place for place, method in enumerate(traces["method"].unique())}
    colours = style.colours(len(places))
    looks = {}
    for turn, method in enumerate(methods):
        place = places[method]
        looks[method] = _Look(colours[place], _MARKERS[place % len(_MARKERS)], (turn + 0.5) / len(methods))
    return looks


def _panels(count: int) -> list[Axes]:
    from matplotlib import pyplot

    columns = math.ceil(math.sqrt(count))
    rows = math.ceil(count / columns)
    width, height = _PANEL_SIZE
    figure = pyplot.figure(figsize=(columns * width, rows * height), layout="constrained")
    return [figure.add_subplot(rows, columns, 1 + place) for place in range(count)]


def _draw_convergence(
    ax: Axes, traces: "pd.DataFrame", by: Cost, looks: dict[Any, _Look], value: str
) -> dict[Any, Artist]:
    """Draw and label one panel, and return each method's curve."""
    minimised, problems = bool(traces["minimised"].iloc[0]), traces["problem"].unique()
    methods = by_method(traces, by)
    right_edge = _right_edge(methods)
    curves = {}
    for method, look in looks.items():
        if method not in methods:
            continue
        costs, scores = _quartiles(methods[method])
        low, median, high = -scores if minimised else scores
        ax.fill_between(costs, low, high, step="post", color=look.colour, alpha=0.18, linewidth=0)
        is_dotted = not any(run.feasible for run in methods[method])
        curves[method] = _steps(ax, costs, median, right_edge, look, is_dotted)

    ax.set(xscale="log", xlabel=by)
    lowest, highest = ax.dataLim.intervaly
    if value == "gap" and highest > _WIDE_RANGE * max(lowest, _SMALL_GAP):
        ax.set_yscale("symlog", linthresh=_SMALL_GAP, linscale=0.5)
        ax.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
        ax.autoscale(axis="y")  # The margins were set for a linear axis.
    elif value == "value" and minimised and 0 < _WIDE_RANGE * lowest < highest:
        ax.set_yscale("log")
    objective = traces["objective"].iloc[0]
    label = objective if value == "gap" else style.objective_label(objective, minimised)
    label += "\nmedian and quartiles"
    ax.set_ylabel(label, **as_written(label))
    style.title(ax, str(problems[0]) if len(problems) == 1 else f"mean over {len(problems)} problems")
    return curves


def _quartiles(runs: list[Run]) -> tuple[Floats, Floats]:
    """The costs at which any run changes, once all have started, and a row for each quartile of the scores.

    Quartiles are taken on each problem, of its feasible runs if it has any, and then averaged.
    """
    by_problem: dict[Hashable, list[Run]] = {}
    for run in runs:
        by_problem.setdefault(run.problem, []).append(run)
    groups = [[run for run in own if run.feasible] or own for own in by_problem.values()]
    drawn = [run for group in groups for run in group]
    costs = np.unique(np.concatenate([run.costs for run in drawn]))
    costs = costs[costs >= max(run.costs[0] for run in drawn)]
    if len(costs) > _MOST_STEPS:
        costs = np.geomspace(costs[0], costs[-1], _MOST_STEPS)
    scores = [[run.best_at(costs) for run in group] for group in groups]
    return costs, np.mean([np.quantile(each, [0.25, 0.5, 0.75], axis=0) for each in scores], axis=0)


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


def _steps(ax: Axes, x: Floats, y: Floats, right_edge: float, look: _Look, is_dotted: bool = False) -> Artist:
    end = len(x) - 1
    if x[end] < right_edge:
        x = np.append(x, right_edge)
        y = np.append(y, y[end])
    pattern = look.marker + (":" if is_dotted else "-")
    (line,) = ax.step(x, y, pattern, where="post", color=look.colour, lw=1.7, markersize=5, markevery=[end])

    shares = (np.arange(_MARKERS_ON_A_CURVE) + look.phase) / _MARKERS_ON_A_CURVE
    marked = x[0] * (x[-1] / x[0]) ** shares
    heights = y[x.searchsorted(marked, side="right") - 1]
    ax.scatter(marked, heights, s=24, marker=look.marker, color="white", edgecolor=look.colour, zorder=3)
    return line


def _legend(ax: Axes, curves: dict[Any, Artist], methods: dict[Any, list[Run]], loc: str = "best") -> None:
    n_problems = len({run.problem for runs in methods.values() for run in runs})
    entries = []
    for method, curve in curves.items():
        runs, remarks = methods[method], []
        if infeasible := sum(not run.feasible for run in runs):
            remarks.append(f"{infeasible} of {len(runs)} infeasible")
        if (n_own := len({run.problem for run in runs})) < n_problems:
            remarks.append(f"on {n_own} of {n_problems} problems")
        entries.append((curve, f"{method} ({', '.join(remarks)})" if remarks else method))
    beside = ax.axison and len(entries) > _MOST_INSIDE
    style.legend(ax, entries, beside=beside, loc=loc, ncols=1 + len(entries) // _MOST_IN_COLUMN)
