"""How good a clustering is: point by point, and against the number of clusters."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from permclust.plotting import style
from permclust.plotting.path import labels_of
from permclust.problem import Problem
from permclust.result import Result
from permclust.solver import solve
from permclust.stop import Stop


def silhouettes(problem: Problem, result: Result, ax: Axes | None = None) -> Axes:
    """Draw the silhouette diagram (Rousseeuw, 1987): each cluster's points, best first, and their mean.

    Silhouettes are in the problem's metric, whatever its objective. Outliers are left out.
    """
    labels, sizes = labels_of(problem, result), result.sizes
    values = problem.silhouettes(labels)[labels >= 0]
    ordered = values[np.lexsort((-values, labels[labels >= 0]))]
    k, gap = len(sizes), len(values) * min(0.02, 0.15 / len(sizes))
    tops = sizes.cumsum() - sizes + gap * np.arange(k)

    ax = style.axes(ax, (6.4, 4.8))
    for top, bars, colour in zip(tops, np.split(ordered, sizes.cumsum()[:-1]), style.colours(k), strict=True):
        rows = np.linspace(0, len(bars), min(len(bars), 500) + 1).round().astype(int)  # More would not show.
        widths = bars[np.minimum(rows, len(bars) - 1)]
        widths[-2] = bars[-1]  # The worst point is always drawn.
        ax.fill_betweenx(top + rows, widths, step="post", color=colour, linewidth=0)
    ax.axvline(0, color=style.GREY, linewidth=0.8)
    ax.axvline(values.mean(), color=style.INK, linestyle="--", linewidth=1)
    named = np.arange(0, k, 1 + k // 25)
    ax.set_yticks((tops + sizes / 2)[named], [f"{cluster} ({sizes[cluster]:,})" for cluster in named])
    ax.set(xlim=(min(values.min(), 0) - 0.05, 1), ylim=(tops[-1] + sizes[-1] + gap, -gap))
    ax.set(xlabel="silhouette", ylabel="cluster (size)")
    style.title(ax, f"Mean silhouette {values.mean():.3f}")
    return ax


def score_by_k(
    problem: Problem,
    ks: Iterable[int] | None = None,
    algorithm: Any = None,
    *,
    stop: Stop | None = None,
    seed: int | None = 0,
    ax: Axes | None = None,
) -> Axes:
    """Solve the problem once for each number of clusters, and draw the scores with the best one marked.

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
    problems = {k: problem.with_clusters(k) for k in sorted(_default_ks(problem) if ks is None else ks)}
    if not problems:
        raise ValueError("ks is empty")
    scores = {k: solve(fixed, algorithm, stop=stop, seed=seed).score for k, fixed in problems.items()}
    best = max(scores, key=lambda k: scores[k])

    ax = style.axes(ax, grid=True)
    ax.plot(list(scores), list(scores.values()), "o-", color=style.PALETTE[0], markersize=4)
    ax.plot(best, scores[best], "o", color=style.CUT, markersize=11, fillstyle="none", markeredgewidth=1.5)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.set_xlabel("number of clusters, k")
    ax.set_ylabel(problem.objective_name, parse_math=False)
    style.title(ax, f"Best score {scores[best]:.3f}, at k = {best}")
    return ax


def _default_ks(problem: Problem, most: int = 25) -> list[int]:
    low, high = problem.min_clusters, problem.max_clusters
    if problem.n_clusters is not None:
        distinct = problem.count_distinct(2 * high)
        low, high = min(2, low), min(2 * high, distinct, problem.n_points // problem.limits.floor)
    if high - low < most:
        return list(range(low, high + 1))
    return np.maximum(np.geomspace(low, high, most).round().astype(int), low + np.arange(most)).tolist()
