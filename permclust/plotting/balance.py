"""Shows how alike some groups are."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from permclust._support.arrays import Floats

_MOST_LINES, _MOST_GROUPS, _LONGEST_NAME = 25, 500, 36


def draw(means: Sequence[tuple[str, Floats]], counts: Sequence[tuple[str, Floats]], k: int) -> Figure:
    """A line for each name, with a dot at each group's gap from the whole. The widest gaps are kept."""
    panels = [
        (means, "a group's mean less the whole table's, in standard deviations", 0.5),
        (counts, "a group's count less an even share, in rows", 3.0),
    ]
    panels = [panel for panel in panels if panel[0]]
    heights = [min(len(lines), _MOST_LINES) + 1 for lines, _, _ in panels]
    figure = Figure(figsize=(7, 0.5 + 0.7 * len(panels) + 0.22 * sum(heights)), dpi=150, layout="constrained")
    figure.suptitle(f"How alike the {k:,} groups are: a dot for each")
    for axes, panel in zip(
        figure.subplots(len(panels), squeeze=False, height_ratios=heights)[:, 0], panels, strict=True
    ):
        _panel(axes, *panel)
    return figure


def _panel(axes: Axes, lines: Sequence[tuple[str, Floats]], label: str, least_reach: float) -> None:
    widest = np.array([np.nanmax(abs(gaps)) for _, gaps in lines])
    shown = [lines[i] for i in np.sort(np.argsort(-widest, kind="stable")[:_MOST_LINES])]
    for height, (_, gaps) in enumerate(shown):
        some = gaps[:: 1 + len(gaps) // _MOST_GROUPS]
        axes.plot([np.nanmin(gaps), np.nanmax(gaps)], [height, height], color="0.8")
        axes.scatter(some, height + np.linspace(-0.25, 0.25, len(some)), s=9, color="C0", zorder=3)
    axes.axvline(0, color="0.4", linewidth=0.8)
    axes.set_yticks(range(len(shown)), [name[:_LONGEST_NAME] for name, _ in shown], parse_math=False)
    reach = max(least_reach, 1.1 * widest.max())
    more = f" (the widest {len(shown)} of {len(lines):,})" * (len(shown) < len(lines))
    axes.set(xlim=(-reach, reach), ylim=(len(shown) - 0.4, -0.6), xlabel=label + more)
