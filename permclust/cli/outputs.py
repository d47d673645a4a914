"""The files that the command writes: checked before the search, so that no result is lost to a typo."""

import os
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from permclust._support import atomic

if TYPE_CHECKING:
    from permclust import Problem
    from permclust.automatic import Clustering

_PLOT_FORMATS = ("png", "svg", "pdf", "jpg", "jpeg", "eps", "tif", "tiff", "webp")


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


def plot_format(path: str) -> str:
    """The image format that ``path`` asks for."""
    suffix = Path(path).suffix.lower().removeprefix(".")
    if suffix not in _PLOT_FORMATS:
        raise ValueError(f"cannot save a plot as {path}: use a name that ends in .png, .svg or .pdf")
    return suffix


def save_plot(
    path: str, problem: "Problem", found: "Clustering", names: list[str], standardised: bool
) -> None:
    """Draw the clusters, with no need of a display."""
    from matplotlib.figure import Figure

    from permclust import Problem, plotting

    if len(names) > 2 and found.geometry is not None and found.geometry.scaling is not None:
        # A projection of the raw columns would show only the largest. This problem is never solved.
        problem = Problem(found.geometry.scaling.transform(problem.X), min_cluster_size=1)
    figure = Figure(figsize=(7, 5.5), dpi=150, layout="constrained")
    ax = plotting.clusters(problem, found.result, ax=figure.subplots(), path=False)
    if len(names) <= 2 and problem.metric_name != "precomputed":  # More columns are projected.
        for axis, name in zip((ax.xaxis, ax.yaxis), names, strict=False):
            axis.set_label_text(name + " (standardised)" * standardised, parse_math=False)
    with atomic.replacing(path) as file:
        figure.savefig(file, format=plot_format(path))
