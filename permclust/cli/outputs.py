"""The files that the command writes: checked before the search, so that no result is lost to a typo."""

import os
import sys
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from permclust import progress
from permclust._support import atomic

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from permclust.model import Model
    from permclust.tables import Table

_PLANE = 2  # This many columns are drawn as they are, in the file's own units.
_PLOT_FORMATS = ("png", "svg", "pdf", "jpg", "jpeg", "eps", "tif", "tiff", "webp")


def check_all(
    tables: Sequence[str | None],
    plot: str | None,
    others: Sequence[str | None],
    as_json: bool,
    inputs: Sequence[str | None],
) -> None:
    """Refuse whatever would stop a command from writing these files. None is one not wanted."""
    from permclust.tables import check_output

    if list(tables).count("-") + as_json > 1:
        raise ValueError("only one of --json, --output - and --classify-output - can have standard output")
    for path in filter(None, tables):
        check_output(path)
    check_paths([path for path in (*tables, plot, *others) if path != "-"], inputs)
    if plot is not None:
        plot_format(plot)


def check_paths(outputs: Sequence[str | None], inputs: Sequence[str | None]) -> None:
    """Refuse an output that is an input, is named twice, or cannot be written."""
    seen = set()
    for path in outputs:
        if path is None:
            continue
        if any(source is not None and _same(path, source) for source in inputs):
            raise ValueError(f"{path} is an input, and would be overwritten. Choose another name")
        target = Path(os.path.realpath(path))
        if target in seen:
            raise ValueError(f"{path} is named for two outputs")
        seen.add(target)
        if target.is_dir() or path.endswith(("/", os.sep)):
            raise ValueError(f"cannot write {path}: it is a folder")
        if os.path.exists(path) and not os.access(path, os.W_OK):
            raise ValueError(f"cannot write {path}: it is read-only")
        if os.path.isfile(path) or not os.path.exists(path):
            try:
                tempfile.TemporaryFile(dir=target.parent).close()
            except OSError as error:
                raise ValueError(f"cannot write {path}: {error.strerror}") from None


def _same(output: str, source: str) -> bool:
    with suppress(OSError):  # A file that does not exist is not an input.
        status = os.fstat(sys.stdin.fileno()) if source == "-" else os.stat(source)
        return os.path.isfile(output) and os.path.samestat(os.stat(output), status)
    return False


def write_rows(
    path: str,
    table: "Table",
    labels: Iterable[int],
    confidence: Iterable[float] | None = None,
    order: Iterable[int] | None = None,
) -> str:
    """`write_table`, with its progress shown on a terminal. Returns what the summary should say."""
    from permclust.tables import write_table

    with progress.shown(sys.stderr.isatty() and path != "-"):
        column = write_table(path, table, labels, confidence, order)
    return "" if path == "-" else f"{path}, with the column {column!r}"


def plot_format(path: str) -> str:
    """The image format that ``path`` asks for."""
    suffix = Path(path).suffix.lower().removeprefix(".")
    if suffix not in _PLOT_FORMATS:
        raise ValueError(f"cannot save a plot as {path}: use a name that ends in .png, .svg or .pdf")
    return suffix


def save_plot(path: str, model: "Model", table: "Table", territories: list[dict[str, Any]] | None) -> None:
    """Draw the clusters, or a map of the ``territories``, with no need of a display."""
    import numpy as np
    from matplotlib.figure import Figure

    from permclust.cli.descriptions import texts_of
    from permclust.columns import Columns
    from permclust.metrics import CheckedData
    from permclust.plotting import scatter
    from permclust.plotting.territories import draw as draw_map

    values, names, levels = table.points, table.columns, model.data.columns.levels
    scaling = model.geometry.scaling if model.geometry else None
    if (
        len(names) > _PLANE
        and scaling is not None
        and scaling.columns.max() < len(names)
        and len(scaling.columns) > 1
    ):
        # A projection of the raw columns would show only the largest.
        names = [names[column] for column in scaling.columns]
        is_projected, levels = len(names) > _PLANE, {}
        values = model.unlearned(model.standardised(values)) if is_projected else values[:, scaling.columns]
    elif len(names) > _PLANE:
        values = model.standardised(values)
    data = CheckedData(values, Columns(len(names), tuple(names), levels), model.data.metric)
    figure = Figure(figsize=(7 if territories is None else 10, 5.5), dpi=150, layout="constrained")
    if territories is None:
        scatter.draw(
            data, model.result, figure.subplots(), confidence=model.confidence, stability=model.stability
        )
    else:
        centres = [one["centre"] for one in territories]
        towns = ["".join(texts_of(centre, table)[:1]) for centre in centres]
        draw_map(data, model.result, table.loads, np.array(centres), towns, figure.subplots())
    save_figure(path, figure)


def save_figure(path: str, figure: "Figure") -> None:
    """In the format that ``path`` asks for."""
    with atomic.replacing(path) as file:
        figure.savefig(file, format=plot_format(path))
