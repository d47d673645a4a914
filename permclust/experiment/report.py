"""The summary of an experiment, as text and as an HTML page."""

import base64
import io
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import resources
from typing import TYPE_CHECKING, Any

import pandas as pd

from permclust.experiment import export, paired

if TYPE_CHECKING:
    from permclust.experiment.results import Cost, Results

_ALPHA = 0.05


@dataclass(frozen=True)
class _Section:
    title: str
    table: pd.DataFrame
    note: str | None = None


def text(results: "Results") -> str:
    """The tables and the failures."""
    parts = [_headline(results)]
    for section in _sections(results):
        header, *rows = export.cells(section.table)
        body = pd.DataFrame(rows, columns=header).to_string(index=False)
        parts.append(f"{section.title}\n{body}\n{textwrap.fill(section.note or '', 100)}".rstrip())
    parts += [f"{title}\n{traceback}".rstrip() for title, traceback in _failures(results)]
    return "\n\n".join(parts)


def html(results: "Results") -> str:
    """The tables, the plots, the failures and the settings."""
    import jinja2

    template = resources.files("permclust.experiment").joinpath("report.html").read_text(encoding="utf-8")
    plan = results.plan
    settings = [
        (kind, name, ", ".join(f"{setting}={value}" for setting, value in entry["settings"].items()))
        for kind, entries in (("problem", plan.problems), ("method", plan.methods), ("stop", {"": plan.stop}))
        for name, entry in entries.items()
    ]
    return jinja2.Template(template, autoescape=True).render(
        headline=_headline(results),
        sections=_sections(results),
        figures=_figures(results),
        failures=_failures(results),
        settings=pd.DataFrame(settings, columns=["part", "name", "settings"]),
        cells=export.cells,
        numeric=pd.api.types.is_numeric_dtype,
    )


def _headline(results: "Results") -> str:
    failed = len(results.failures)
    missing = f", {results.missing} not made yet" if results.missing else ""
    return f"{len(results.table) - failed} runs finished, {failed} failed{missing}; seed {results.seed}"


def _sections(results: "Results") -> list[_Section]:
    tests, ranking = results.compare(alpha=_ALPHA), results.ranks(alpha=_ALPHA)
    ranks = ranking.ranks.rename_axis("method").reset_index()
    sections = [
        _Section("Scores", results.summary()),
        _Section("Operators", results.operators),
        _Section("Wilcoxon tests of the score, paired by repeat", tests, paired.too_few(tests, _ALPHA)),
        _Section("Ranks", ranks if len(ranks) > 1 else ranks[:0], str(ranking)),
    ]
    return [section for section in sections if not section.table.empty]


def _failures(results: "Results", most: int = 10) -> list[tuple[str, str]]:
    """A title and a traceback for each distinct error."""
    groups = [runs for _, runs in results.failures.groupby(["method", "error"], sort=False)]
    shown = [
        (
            f"{len(runs)} failed with {first.error}; the first was repeat {first['repeat']} of "
            f"{first.method!r} on {first.problem!r}, seed {first.seed}",
            first.traceback,
        )
        for runs in groups[:most]
        for first in [runs.iloc[0]]
    ]
    return shown + [(f"{len(groups) - most} more errors are in results.failures", "")] * (len(groups) > most)


def _figures(results: "Results") -> list[tuple[str, str]]:
    """A caption and a PNG, in base 64, for each plot that has something to show."""
    costs: tuple[Cost, ...] = ("evaluations", "seconds")
    plots: list[tuple[str, Callable[..., Any]]] = []
    for by in costs if len(results.traces) else ():
        plots.append((f"Targets reached on all problems, by {by}", partial(results.plot_ecdf, by=by)))
    for problem in results.traces["problem"].unique():
        for by in costs:
            plots.append(
                (f"Convergence on {problem}, by {by}", partial(results.plot_convergence, problem, by))
            )
    if len(results.ranks().ranks) > 1:
        plots.append(("Mean ranks: a bar joins methods that cannot be told apart", results.plot_ranks))
    return [(caption, _png(plot)) for caption, plot in plots]


def _png(plot: Callable[..., Any]) -> str:
    from matplotlib.figure import Figure

    figure, image = Figure(figsize=(6.4, 4)), io.BytesIO()
    plot(ax=figure.subplots())
    figure.savefig(image, format="png", dpi=130, bbox_inches="tight")
    return base64.b64encode(image.getvalue()).decode()
