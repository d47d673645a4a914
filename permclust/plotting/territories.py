"""Territories as a map."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke

from permclust._support.arrays import Floats, Ints
from permclust.metrics import CheckedData
from permclust.plotting import style
from permclust.plotting.fonts import as_written
from permclust.plotting.projection import plane
from permclust.plotting.thinning import thinned
from permclust.result import Result

_MOST_NAMED = 20
_MOST_SPOKES = 3000
_MOST_DRAWN = 50_000
_LEAST_COSINE = 0.2  # Near a pole, a degree of longitude would shrink to nothing.


def draw(
    data: CheckedData, result: Result, loads: Floats | None, centres: Ints, names: Sequence[str], ax: Axes
) -> Axes:
    """Each row as a dot whose area grows with its load, joined to its territory's named centre."""
    labels, k = result.labels, result.n_clusters
    xy, xlabel, ylabel = plane(data, labels >= 0)
    ax, colours, drawn = style.axes(ax), style.colours(k), thinned(labels, _MOST_DRAWN)
    if len(xy) <= _MOST_SPOKES:
        spokes = list(np.stack([xy, xy[centres[labels]]], axis=1))
        ax.add_collection(LineCollection(spokes, colors=colours[labels], lw=0.4, alpha=0.3, zorder=1))
    shares = np.ones(len(xy)) if loads is None else (loads / (loads.mean() or 1)).clip(0.25, 40)
    areas = np.clip(250 / np.sqrt(len(xy)), 1, 30) * shares[drawn]
    ax.scatter(
        xy[drawn, 0],
        xy[drawn, 1],
        s=areas,
        c=colours[labels[drawn]],
        alpha=0.75,
        lw=0,
        rasterized=len(xy) > _MOST_SPOKES,
    )
    ax.scatter(
        xy[centres, 0],
        xy[centres, 1],
        s=130 if k <= _MOST_NAMED else 30,
        marker="*",
        c=style.INK,
        edgecolors="white",
        lw=0.6,
        zorder=3,
    )

    entries = []
    for cluster in range(k * (k <= _MOST_NAMED)):
        text, halo = f"{cluster} {names[cluster]}".strip(), [withStroke(linewidth=2.5, foreground="white")]
        ax.annotate(
            text,
            xy[centres[cluster]],
            (0, 7),
            textcoords="offset points",
            ha="center",
            size="small",
            path_effects=halo,
            **as_written(text),
        )
        load = "" if result.loads is None else f": {style.figure_of(result.loads[cluster])}"
        entries.append((Line2D([], [], marker="o", linestyle="", color=colours[cluster]), text + load))
    stretch = max(np.cos(np.radians(xy[:, 1].mean())), _LEAST_COSINE) if data.metric == "haversine" else 1.0
    if ylabel != "row":
        ax.set_aspect(1 / stretch, adjustable="datalim")
    style.caption(ax, xlabel, ylabel, _title(result), entries)
    return ax


def _title(result: Result) -> str:
    title = "1 territory" if result.n_clusters == 1 else f"{result.n_clusters} territories"
    if result.loads is not None:
        title += (
            f", loads from {style.figure_of(result.loads.min())} to {style.figure_of(result.loads.max())}"
        )
    return title if result.feasible else f"{title}, infeasible"
