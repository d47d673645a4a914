"""The points, coloured by cluster."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from numpy.typing import NDArray

from permclust.metrics import CheckedData
from permclust.plotting import style
from permclust.plotting.path import labels_of, path_of
from permclust.plotting.projection import plane
from permclust.plotting.thinning import thinned
from permclust.problem import Problem
from permclust.result import Result

Entries = list[tuple[Artist, object]]

_MOST_IN_LEGEND = 12
_MOST_VECTOR_POINTS = 5000  # More would make a PDF slow to open, so they are drawn as pixels.
_MOST_DRAWN = 100_000
_MOST_ELONGATED = 8  # Beyond this ratio of width to height, equal scales would leave only a strip.
_PALEST = 0.2
_OUTLIER_MARGIN = 0.3  # How far beyond the clusters, relative to their span, the plot may reach.


def clusters(problem: Problem, result: Result, ax: Axes | None = None, path: bool = True) -> Axes:
    """Draw the points in their clusters' colours, with the permutation's path and its cut edges.

    More than two columns are projected on their first principal components, whose labels name the columns
    that weigh most, and a precomputed matrix by classical scaling. Places on the Earth are drawn as on a map.
    One column is drawn against the row number. Outliers are crosses, and one so far away that it would
    shrink the clusters to a dot is drawn as a triangle on the edge of the plot.

    Parameters
    ----------
    problem, result
        What was solved, and the answer.
    ax
        Where to draw.
    path
        Whether to draw the path, if the result has a permutation.
    """
    labels_of(problem, result)
    route = None
    if path and result.permutation is not None:
        points, _ = path_of(problem, result)
        route = problem.rows[points]
    return draw(problem.space.kept.data, result, ax, route)


def draw(
    data: CheckedData,
    result: Result,
    ax: Axes | None,
    route: NDArray[np.int64] | None = None,
    confidence: NDArray[np.float64] | None = None,
    stability: NDArray[np.float64] | None = None,
) -> Axes:
    """`clusters`, for the data alone. ``route`` holds the rows along the path, if one is to be drawn.

    A row is paler the lower its ``confidence``, and the legend gives each cluster's ``stability``.
    """
    labels = result.labels
    xy, xlabel, ylabel = plane(data, labels >= 0)
    has_place = np.isfinite(xy).all(axis=1)
    kept = (labels >= 0) & has_place
    ax = style.axes(ax, (6.4, 4.8))
    colours = style.colours(result.n_clusters)
    area = np.clip(350 / np.sqrt(len(xy)), 1, 40)
    drawn = kept & thinned(labels, _MOST_DRAWN)
    x, y = xy[drawn].T
    as_pixels = len(x) > _MOST_VECTOR_POINTS
    shades = colours[labels[drawn]]
    if confidence is not None:
        shades[:, 3] = (2 * confidence[drawn] - 1).clip(_PALEST, 1)
    ax.scatter(x, y, s=area, c=shades, linewidths=0, zorder=2, rasterized=as_pixels)

    entries: Entries = []
    if result.n_clusters <= _MOST_IN_LEGEND:
        for cluster, size in enumerate(result.sizes):
            dot = Line2D([], [], marker="o", linestyle="", color=colours[cluster])
            steadiness = "" if stability is None else f", stability {stability[cluster]:.2f}"
            entries.append((dot, f"{cluster} ({size:,}){steadiness}"))
    if shades[:, 3].min() < 1 / 2:
        entries.append(
            (Line2D([], [], marker="o", linestyle="", color=style.INK, alpha=_PALEST), "pale: in doubt")
        )
    if route is not None:
        entries += _draw_path(ax, xy[route], labels[route], colours)
    if result.medoids is not None:
        x, y = xy[result.medoids].T
        rings = ax.scatter(x, y, 70, facecolors="none", edgecolors=style.INK, zorder=3)
        entries.append((rings, "medoid"))
    entries += _draw_outliers(ax, xy[(labels < 0) & has_place], xy[kept])

    span = np.ptp(xy[kept], axis=0)
    if ylabel != "row" and span.max() < _MOST_ELONGATED * span.min():
        ax.set_aspect("equal", adjustable="datalim")
    style.caption(ax, xlabel, ylabel, _title(result), entries)
    return ax


def _title(result: Result) -> str:
    count = "1 cluster" if result.n_clusters == 1 else f"{result.n_clusters} clusters"
    title = count if result.evidence is None else f"{count}, evidence {result.evidence}"
    if not result.is_flattered:
        title += f", {result.objective} {style.value_of(result)}"
    if result.minimised:
        title += " (lower is better)"
    if not result.feasible:
        title += ", infeasible"
    return title


def _draw_path(
    ax: Axes, xy: NDArray[np.float64], labels: NDArray[np.int64], colours: NDArray[np.float64]
) -> Entries:
    edges = np.stack([xy[:-1], xy[1:]], axis=1)
    cut = labels[:-1] != labels[1:]
    width = np.clip(18 / np.sqrt(len(xy)), 0.25, 1.3)
    edge_colours = colours[labels[1:][~cut]]
    within = LineCollection(list(edges[~cut]), colors=edge_colours, lw=width, alpha=0.55, zorder=1)
    weight = float(np.clip(6 / max(1, cut.sum()), 0.4, 1))  # Many cuts would hide the points.
    cuts = LineCollection(list(edges[cut]), colors=style.CUT, lw=1.3 * weight, alpha=weight, linestyles="--")
    ax.add_collection(within)
    ax.add_collection(cuts)
    return [(cuts, "cut edge")] if cut.any() else []


def _draw_outliers(ax: Axes, outliers: NDArray[np.float64], others: NDArray[np.float64]) -> Entries:
    span = np.ptp(others, axis=0)
    margin = np.where(span > 0, _OUTLIER_MARGIN * span, np.inf)
    shown = np.clip(outliers, others.min(axis=0) - margin, others.max(axis=0) + margin)
    moved = (shown != outliers).any(axis=1)
    entries: Entries = []
    for rows, marker, name in ((~moved, "x", "outliers"), (moved, "^", "outliers, off scale")):
        if rows.any():
            x, y = shown[rows].T
            markers = ax.scatter(
                x, y, np.clip(200 / np.sqrt(len(x)), 4, 30), marker=marker, color=style.INK, zorder=3
            )
            entries.append((markers, f"{name} ({rows.sum()})"))
    return entries
