"""The look that the plots share. Nothing here changes matplotlib's global settings."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import hsv_to_rgb, to_rgba_array
from numpy.typing import NDArray

from permclust.plotting.fonts import as_written
from permclust.result import Result

INK = "#22262e"
GREY = "#8b919c"
FAINT = "#e7e9ed"
CUT = "#d62839"
#: No red, which is kept for cut edges.
PALETTE = ["#2f6fc1", "#ee9a1d", "#1f9e7a", "#9a5fc7", "#4cb9e0", "#8c6141", "#e583b9", "#9db32e"]
_GOLDEN_RATIO = 0.618034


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
    number = np.arange(count)
    hue = (0.6 + _GOLDEN_RATIO * number) % 1  # From blue, in steps that keep consecutive hues far apart.
    saturation = 0.8 - 0.25 * (number % 2)
    brightness = 0.88 - 0.13 * (number % 3)
    return to_rgba_array(hsv_to_rgb(np.column_stack([hue, saturation, brightness])))


def figure_of(value: float) -> str:
    """An objective's value, whether it is a silhouette or a sum of squares in the millions."""
    if 1000 <= abs(value) < 1e15:
        return f"{value:,.0f}"
    if 0.01 <= abs(value) < 1000:
        return f"{value:.3f}"
    return f"{value:.3g}"


def objective_label(name: str, minimised: bool) -> str:
    """An axis's label for an objective."""
    return f"{name} ({'lower' if minimised else 'higher'} is better)"


def title(ax: Axes, text: str) -> None:
    """Set a title that is shown as it was written."""
    ax.set_title(text, loc="left", fontsize="medium", **as_written(text))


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
        text.set(text=str(name), **as_written(str(name)))


def caption(ax: Axes, xlabel: str, ylabel: str, text: str, entries: Sequence[tuple[Artist, object]]) -> None:
    """Name the axes of a plot of points, give it the title ``text``, and set its legend beside it."""
    ax.set_xlabel(xlabel, parse_math=False)
    ax.set_ylabel(ylabel, parse_math=False)
    title(ax, text)
    legend(ax, entries, beside=True)


def value_of(result: Result) -> str:
    """A result's value for a title, with its standard error if it is an estimate."""
    error = f" ± {max(result.score_error, 0.001):.3f}" if result.score_error else ""
    return figure_of(result.value) + error
