"""How good a clustering is: point by point, and against the number of clusters."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from permclust.objectives.protocol import MOST_SCORED_EXACTLY
from permclust.plotting import style
from permclust.plotting.fonts import as_written
from permclust.plotting.path import labels_of
from permclust.plotting.thinning import thinned
from permclust.problem import Problem
from permclust.result import Result
from permclust.solver import solve
from permclust.stop import Stop

_MOST_BARS = 500  # For one cluster. More would not show.
_MOST_NAMED = 25
_MOST_KS = 25


def silhouettes(problem: Problem, result: Result, ax: Axes | None = None) -> Axes:
    """Draw the silhouette diagram (Rousseeuw, 1987): each cluster's points, best first, and their mean.

    Silhouettes are in the problem's metric, whatever its objective. Outliers and rows of weight 0 are left
    out, and the mean is weighted. Where the score is an estimate, a random part of the rows is drawn.
    """
    labels = labels_of(problem, result)
    kept = thinned(labels, MOST_SCORED_EXACTLY) if result.score_error else labels >= 0
    weights = problem.space.kept.row_weights.frequencies
    kept &= weights > 0
    values = problem.silhouettes(np.where(kept, labels, -1))[kept]
    mean = np.average(values, weights=weights[kept])
    sizes, all_sizes = np.bincount(labels[kept]), result.sizes
    k = len(sizes)
    best_first = values[np.lexsort((-values, labels[kept]))]
    by_cluster = np.split(best_first, sizes.cumsum()[:-1])
    gap = len(values) * min(0.02, 0.15 / k)
    tops = sizes.cumsum() - sizes + gap * np.arange(k)

    ax = style.axes(ax, (6.4, 4.8))
    for top, bars, colour in zip(tops, by_cluster, style.colours(k), strict=True):
        _draw_bars(ax, top, bars, colour)
    ax.axvline(0, color=style.GREY, linewidth=0.8)
    ax.axvline(mean, color=style.INK, linestyle="--", linewidth=1)
    named = np.arange(0, k, 1 + k // _MOST_NAMED)
    ax.set_yticks((tops + sizes / 2)[named], [f"{cluster} ({all_sizes[cluster]:,})" for cluster in named])
    ax.set(xlim=(min(values.min(), 0) - 0.05, 1), ylim=(tops[-1] + sizes[-1] + gap, -gap))
    ax.set(xlabel="silhouette", ylabel="cluster (size)")
    sampled = f", estimated from {len(values):,} rows" if result.score_error else ""
    style.title(ax, f"Mean silhouette {mean:.3f}{sampled}")
    return ax


def _draw_bars(ax: Axes, top: float, bars: NDArray[np.float64], colour: NDArray[np.float64]) -> None:
    drawn = min(len(bars), _MOST_BARS)
    edges = np.linspace(0, len(bars), drawn + 1).round().astype(int)
    widths = bars[np.minimum(edges, len(bars) - 1)]
    widths[-2] = bars[-1]  # The worst point is always drawn.
    ax.fill_betweenx(top + edges, widths, step="post", color=colour, linewidth=0)


def score_by_k(
    problem: Problem,
    ks: Iterable[int] | None = None,
    algorithm: Any = None,
    *,
    stop: Stop | None = None,
    seed: int | None = 0,
    ax: Axes | None = None,
) -> Axes:
    """Solve the problem once for each number of clusters, and draw the values with the best one marked.

    A k for which nothing feasible was found is crossed out, and is never the best.

    Parameters
    ----------
    problem
        Its matrix is shared by all the runs.
    ks
        The numbers of clusters. By default they span the problem's range, or 2 to 2k if it fixes k, in at
        most 25 steps that widen as k grows.
    algorithm, stop, seed
        As for `solve`; they apply to each run.
    ax
        Where to draw. The first line on it holds the numbers.
    """
    ks = sorted(set(_default_ks(problem) if ks is None else ks))
    if not ks:
        raise ValueError("ks is empty")
    problems = [problem.with_clusters(k) for k in ks]  # A k that is refused is refused before any run.
    results = {
        k: solve(fixed, algorithm, stop=stop, seed=seed) for k, fixed in zip(ks, problems, strict=True)
    }
    feasible = [k for k in ks if results[k].feasible]
    infeasible = [k for k in ks if not results[k].feasible]

    ax = style.axes(ax, grid=True)
    ax.plot(ks, [results[k].value for k in ks], "o-", color=style.PALETTE[0], markersize=4)
    if feasible:
        best = max(feasible, key=lambda k: results[k].score)
        value = results[best].value
        ax.plot(best, value, "o", color=style.CUT, markersize=11, fillstyle="none", markeredgewidth=1.5)
        style.title(ax, f"Best value {style.value_of(results[best])}, at k = {best}")
    else:
        style.title(ax, "Nothing feasible was found")
    if infeasible:
        values = [results[k].value for k in infeasible]
        (crosses,) = ax.plot(infeasible, values, "x", color=style.INK, markersize=9)
        style.legend(ax, [(crosses, "infeasible")])
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.set_xlabel("number of clusters, k")
    label = style.objective_label(problem.objective_name, results[ks[0]].minimised)
    ax.set_ylabel(label, **as_written(label))
    return ax


def _default_ks(problem: Problem) -> list[int]:
    low, high = problem.min_clusters, problem.max_clusters
    if problem.n_clusters is not None:
        low = min(2, low)
        high = min(problem.count_distinct(2 * high), problem.counts.sum() // problem.limits.floor)
    if high - low < _MOST_KS:
        return list(range(low, high + 1))
    widening = np.geomspace(low, high, _MOST_KS).round().astype(int)
    consecutive = low + np.arange(_MOST_KS)
    return np.maximum(widening, consecutive).tolist()
