"""The path that a result's permutation takes through the points."""

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from permclust.plotting import style
from permclust.problem import Problem
from permclust.result import Result

_AXIS_WIDTH = 330  # In printer's points, which the bars share.


def labels_of(problem: Problem, result: Result) -> NDArray[np.int64]:
    """The result's labels, if they can be the problem's."""
    if len(result.labels) != problem.n_rows:
        raise ValueError(f"the result has {len(result.labels)} rows, but the problem has {problem.n_rows}")
    return result.labels


def path_of(problem: Problem, result: Result) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The searched points in the permutation's order, without the decoder's genes, and their labels."""
    labels = labels_of(problem, result)
    if result.permutation is None:
        raise ValueError(f"{result.algorithm} returns no permutation, so there is no path to draw")
    genes = problem.check(result.permutation, source="the result")
    points = genes[genes < problem.n_points]
    return points, labels[problem.rows[points]]


def path_lengths(problem: Problem, points: NDArray[np.int64]) -> NDArray[np.float64]:
    """The distance from each of ``points`` to the next. No plot reads distances in any other way."""
    return problem.distances[points[:-1], points[1:]].astype(np.float64)


def edge_lengths(problem: Problem, result: Result, ax: Axes | None = None) -> Axes:
    """Draw the length of each edge along the permutation, in its cluster's colour, with the cuts in red.

    Lengths are in the problem's metric, as multiples of their mean. A result with no permutation, such as
    that of k-means, raises ValueError.
    """
    points, labels = path_of(problem, result)
    lengths = path_lengths(problem, points)
    if lengths.any():
        lengths /= lengths.mean()
    position = np.arange(len(lengths))
    cut = labels[:-1] != labels[1:]

    ax = style.axes(ax, (6.4, 3.2))
    colours = style.colours(result.n_clusters)[labels[:-1][~cut]]
    width = np.clip(_AXIS_WIDTH / len(points), 0.5, 5)
    ax.vlines(position[~cut], 0, lengths[~cut], colors=colours, linewidth=width)
    if cut.any():
        ax.vlines(position[cut], 0, lengths[cut], colors=style.CUT, linewidth=1.4)
        (heads,) = ax.plot(position[cut], lengths[cut], "o", color=style.CUT, markersize=5)
        style.legend(ax, [(heads, "cut edge")], loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0)
    ax.margins(x=0.01)
    ax.set(xlabel="position in the permutation", ylabel="edge length / mean", ylim=(0, None))
    style.title(ax, "Edge lengths along the path")
    return ax
