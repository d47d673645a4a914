"""The distances, or the table, with the rows in a result's order."""

from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from permclust._support.arrays import Floats, Ints
from permclust._support.sparse import is_sparse
from permclust.plotting import style
from permclust.plotting.fonts import as_written
from permclust.plotting.path import labels_of
from permclust.problem import Problem
from permclust.result import Result

_MOST_ROWS = 1000  # More would not show, so evenly spaced ones stand for them.
_MOST_NAMED = 30
_DEVIATIONS = 2.5  # From a column's mean, at which its colours end.


def matrix(
    problem: Problem,
    result: Result,
    show: Literal["distances", "table"] = "distances",
    ax: Axes | None = None,
) -> Axes:
    """Draw the distances between the rows, or the standardised table, in `Result.order`.

    Clusters are outlined and numbered, and outliers are left out. An affinity matrix is shown as it is.
    """
    if show not in ("distances", "table"):
        raise ValueError(f"show must be 'distances' or 'table', not {show!r}")
    labels = labels_of(problem, result)
    rows = result.order[labels[result.order] >= 0]
    rows = rows[np.linspace(0, len(rows) - 1, min(len(rows), _MOST_ROWS)).round().astype(int)]
    bounds = np.flatnonzero(np.diff(labels[rows], prepend=-1, append=-1))

    ax = style.axes(ax, (6.4, 5.2))
    if show == "table":
        _draw_table(problem, rows, bounds, ax)
    else:
        _draw_distances(problem, rows, bounds, ax)
    step = 1 + len(bounds) // _MOST_NAMED
    middles = (bounds[:-1] + bounds[1:] - 1) / 2
    ax.set_yticks(middles[::step], map(str, labels[rows[bounds[:-1]]][::step]))
    ax.set_ylabel("cluster")
    style.title(ax, f"{len(labels):,} rows in order, in {result.n_clusters} clusters")
    return ax


def _draw_distances(problem: Problem, rows: Ints, bounds: Ints, ax: Axes) -> None:
    kept = problem.space.kept
    if problem.metric_name == "affinity":
        cells, name, colours = _dense(kept.data.values[rows][:, rows]), "affinity", "Blues"
    else:
        distances = kept.metric.matrix(kept.owners[rows].clip(0))
        cells, name, colours = np.ldexp(distances, -kept.metric.exponent, dtype=float), "distance", "Blues_r"
    ax.figure.colorbar(ax.imshow(cells, cmap=colours), ax=ax, label=name)
    for start, size in zip(bounds, np.diff(bounds), strict=False):
        ax.add_patch(Rectangle((start - 0.5, start - 0.5), size, size, fill=False, edgecolor=style.CUT))
    ax.set_xticks([])


def _draw_table(problem: Problem, rows: Ints, bounds: Ints, ax: Axes) -> None:
    values = problem.space.kept.data.values
    columns = np.arange(0, values.shape[1], 1 + values.shape[1] // _MOST_ROWS)
    cells = np.ma.masked_invalid(_dense(values[rows][:, columns]))
    cells = (cells - cells.mean(axis=0)) / np.where(cells.std(axis=0) > 0, cells.std(axis=0), 1)
    image = ax.imshow(
        cells, cmap="PuOr_r", vmin=-_DEVIATIONS, vmax=_DEVIATIONS, aspect="auto", interpolation="nearest"
    )
    ax.figure.colorbar(image, ax=ax, label="standard deviations from the column's mean", extend="both")
    ax.hlines(bounds[1:-1] - 0.5, -0.5, len(columns) - 0.5, color=style.CUT, linewidth=1.2)
    named = np.arange(0, len(columns), 1 + len(columns) // _MOST_NAMED)
    given = problem.columns.names
    names = [str(column) if given is None else given[column] for column in columns[named]]
    ax.set_xticks(named, names, rotation=0 if given is None else 90, **as_written(" ".join(names)))


def _dense(cells: Floats) -> Floats:
    return cells.toarray() if is_sparse(cells) else cells  # type: ignore[attr-defined]
