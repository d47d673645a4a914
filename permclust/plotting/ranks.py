"""The critical-difference diagram."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from permclust._support import checks
from permclust.plotting import style
from permclust.plotting.fonts import as_written

if TYPE_CHECKING:
    import pandas as pd

# Heights are in rows of names.
_BAR_SPACING = 0.4
_GAP_BELOW_BARS = 0.8
_MOST_TICKS = 20


def critical_difference(ranks: "pd.Series", difference: float, ax: Axes | None = None) -> Axes:
    """Draw methods by mean rank, with a bar across each group that cannot be told apart (Demšar, 2006).

    Parameters
    ----------
    ranks
        The mean rank of each method, where 1 is best.
    difference
        The gap in mean rank beyond which two methods differ significantly.
    ax
        Where to draw.
    """
    checks.number("difference", difference, 0)
    ranks = ranks.sort_values(kind="stable")
    values = ranks.to_numpy(np.float64)
    count = len(values)
    if count < 2 or not np.isfinite(values).all():
        raise ValueError("ranks must hold a finite mean rank for each of at least two methods")
    firsts, lasts = _groups(values, difference)
    first_row = _BAR_SPACING * len(firsts) + _GAP_BELOW_BARS
    rows = (count + 1) // 2
    worst = max(count, values[-1])
    pad = 0.04 * (worst - 1)

    ax = style.axes(ax, (7.0, 1.1 + 0.3 * (first_row + rows)))
    # The better half is named on the left and the rest on the right, in orders that cross no lines.
    for place, (name, rank) in enumerate(ranks.items()):
        colour = style.PALETTE[0] if rank == values[0] else style.GREY
        if place < rows:
            _point_to(ax, rank, f"{name}  {rank:.2f}", (1 - pad, first_row + place), colour)
        else:
            _point_to(ax, rank, f"{rank:.2f}  {name}", (worst + pad, first_row + count - 1 - place), colour)
    heights = _BAR_SPACING * (1 + np.arange(len(firsts)))
    starts, ends = values[firsts] - pad / 4, values[lasts] + pad / 4
    ax.hlines(heights, starts, ends, color=style.INK, linewidth=3.5, capstyle="round", zorder=3)

    ax.set(xlim=(1 - pad, worst + pad), ylim=(first_row + rows - 0.5, 0), yticks=[])
    ax.spines[["left", "bottom"]].set_visible(False)
    ax.spines["top"].set(visible=True, color=style.GREY, bounds=(1, worst))
    ticks = np.arange(1, worst + 0.5, 1 + count // _MOST_TICKS)
    ax.xaxis.set(ticks_position="top", label_position="top", ticks=ticks)
    ax.set_xlabel(f"mean rank (critical difference {difference:.2f})")
    return ax


def _groups(rising: NDArray[np.float64], difference: float) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The first and the last method of each largest group whose ranks lie within ``difference``."""
    last_in_reach = rising.searchsorted(rising + difference, side="right") - 1
    has_company = last_in_reach > np.arange(len(rising))
    reaches_further = np.diff(last_in_reach, prepend=-1) > 0  # Otherwise the group before holds this one.
    firsts = np.flatnonzero(has_company & reaches_further)
    return firsts, last_in_reach[firsts]


def _point_to(ax: Axes, rank: float, label: str, end: tuple[float, float], colour: str) -> None:
    """Draw a line down from ``rank`` and across to ``end``, and write ``label`` beyond it."""
    edge, row = end
    on_the_left = edge < rank
    ax.plot([rank, rank, edge], [0, row, row], "o-", color=colour, markevery=[0], lw=1.1, clip_on=False)
    ax.annotate(
        label,
        end,
        (-5 if on_the_left else 5, 0),
        textcoords="offset points",
        ha="right" if on_the_left else "left",
        va="center",
        annotation_clip=False,
        **as_written(label),
    )
