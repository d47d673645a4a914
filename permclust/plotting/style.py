"""The look that the plots share. Nothing here changes matplotlib's global settings."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import hsv_to_rgb, to_rgba_array
from numpy.typing import NDArray

INK, GREY, FAINT, CUT = "#22262e", "#8b919c", "#e7e9ed", "#d62839"
#: No red, which is kept for cut edges.
PALETTE = ["#2f6fc1", "#ee9a1d", "#1f9e7a", "#9a5fc7", "#4cb9e0", "#8c6141", "#e583b9", "#9db32e"]


def axes(ax: Axes | None, size: tuple[float, float] = (6.4, 4.0), grid: bool = False) -> Axes:
    """``ax`` with a light frame. Only without one is pyplot imported, to make a figure."""
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(figsize=size, layout="constrained").add_subplot()
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(GREY)
    ax.tick_params(which="both", color=GREY, labelsize="small")
    if grid:
        ax.grid(color=FAINT)
        ax.set_axisbelow(True)
    return ax


def colours(count: int) -> NDArray[np.float64]:
    """A different RGBA colour for each of ``count`` clusters or methods."""
    if count <= len(PALETTE):
        return to_rgba_array(PALETTE)[:count]
    i = np.arange(count)  # Steps of the golden ratio keep consecutive hues far apart.
    hsv = np.column_stack([(0.6 + 0.618034 * i) % 1, 0.8 - 0.25 * (i % 2), 0.88 - 0.13 * (i % 3)])
    return to_rgba_array(hsv_to_rgb(hsv))


def title(ax: Axes, text: str) -> None:
    """Set a title in which ``$`` is only a dollar."""
    ax.set_title(text, loc="left", fontsize="medium", parse_math=False)


def legend(ax: Axes, entries: Sequence[tuple[Artist, object]], beside: bool = False, **options: Any) -> None:
    """Add a legend that shows every name as it was written."""
    if not entries:
        return
    figure = ax.figure.figure
    if beside and figure.get_layout_engine():  # Without one, nothing makes room and the legend is cut off.
        options.update(loc="upper left", bbox_to_anchor=(1, 1))
    options = {"loc": "best", "fontsize": "small", "edgecolor": "none", "framealpha": 0.85, **options}
    # Names go in afterwards, because matplotlib before 3.10 drops those that start with an underscore.
    box = ax.legend([artist for artist, _ in entries], ["name"] * len(entries), **options)
    for text, (_, name) in zip(box.get_texts(), entries, strict=True):
        text.set(text=str(name), parse_math=False)
