"""The critical-difference diagram."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes

from permclust._support import checks
from permclust.plotting import style

if TYPE_CHECKING:
    import pandas as pd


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
    values, count = ranks.to_numpy(np.float64), len(ranks)
    if count < 2 or not np.isfinite(values).all():
        raise ValueError("ranks must hold a finite mean rank for each of at least two methods")
    # Each method starts a group that reaches `difference` further; a group inside another is left out.
    reach = values.searchsorted(values + difference, side="right") - 1
    firsts = np.flatnonzero((reach > np.arange(count)) & (np.diff(reach, prepend=-1) > 0))
    bars, half = 0.4 * (1 + np.arange(len(firsts))), (count + 1) // 2
    first_row, worst = 0.4 * len(firsts) + 0.8, max(count, values[-1])
    pad = 0.04 * (worst - 1)

    ax = style.axes(ax, (7.0, 1.1 + 0.3 * (first_row + half)))
    for i, (name, rank) in enumerate(ranks.items()):
        left = i < half
        row, edge = first_row + (i if left else count - 1 - i), 1 - pad if left else worst + pad
        colour = style.PALETTE[0] if rank == values[0] else style.GREY
        ax.plot([rank, rank, edge], [0, row, row], "o-", color=colour, markevery=[0], lw=1.1, clip_on=False)
        ax.annotate(
            f"{name}  {rank:.2f}" if left else f"{rank:.2f}  {name}",
            (edge, row),
            (-5 if left else 5, 0),
            textcoords="offset points",
            ha="right" if left else "left",
            va="center",
            parse_math=False,
            annotation_clip=False,
        )
    ends = values[firsts] - pad / 4, values[reach[firsts]] + pad / 4
    ax.hlines(bars, *ends, color=style.INK, linewidth=3.5, capstyle="round", zorder=3)

    ax.set(xlim=(1 - pad, worst + pad), ylim=(first_row + half - 0.5, 0), yticks=[])
    ax.spines[["left", "bottom"]].set_visible(False)
    ax.spines["top"].set(visible=True, color=style.GREY, bounds=(1, worst))
    ax.xaxis.set(ticks_position="top", label_position="top", ticks=np.arange(1, worst + 0.5, 1 + count // 20))
    ax.set_xlabel(f"mean rank (critical difference {difference:.2f})")
    return ax
