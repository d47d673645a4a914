"""The trade-off between two objectives."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from permclust.plotting import style
from permclust.plotting.fonts import as_written
from permclust.result import Result


def front(result: Result, objectives: tuple[int, int] = (0, 1), ax: Axes | None = None) -> Axes:
    """Draw each member of the front, coloured by its k, in two of the ``objectives``. The knee is ringed."""
    if not result.front:
        raise ValueError(f"this result has no front, since its only objective is {result.objective}")
    if len(objectives) != 2 or not set(objectives) <= set(range(len(result.objectives))):
        raise ValueError(f"objectives must be the places of two of {result.objectives}, not {objectives!r}")
    chosen = list(objectives)
    values = np.array([member.values for member in result.front])[:, chosen]
    ax = style.axes(ax, grid=True)
    dots = ax.scatter(
        values[:, 0], values[:, 1], c=[member.n_clusters for member in result.front], s=18, cmap="viridis"
    )
    ax.figure.colorbar(dots, ax=ax, label="clusters", ticks=MaxNLocator(integer=True, min_n_ticks=1))
    knee = np.array(result.values)[chosen]
    (ring,) = ax.plot(*knee, "o", color=style.CUT, markersize=12, fillstyle="none", markeredgewidth=1.5)
    style.legend(ax, [(ring, f"the knee, with {result.n_clusters} clusters")])

    minimised = [result.minimised, *(is_cost for _, _, is_cost in result.other_objectives)]
    for axis, place in zip((ax.xaxis, ax.yaxis), chosen, strict=True):
        label = style.objective_label(result.objectives[place], minimised[place])
        axis.set_label_text(label, **as_written(label))
    style.title(ax, f"A front of {len(values)} results")
    return ax
