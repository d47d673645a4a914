"""The summary of an experiment, as text and as an HTML page."""

import base64
import io
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from importlib import resources
from typing import Any, Literal

import pandas as pd

from permclust.experiment.analysis import export, frames, pairwise, ranking, samples
from permclust.experiment.analysis.pairwise import ALPHA
from permclust.experiment.plan import Plan

_MOST_ERRORS = 10
_COSTS: tuple[Literal["evaluations", "seconds"], ...] = ("evaluations", "seconds")


@dataclass(frozen=True)
class _Section:
    title: str
    table: pd.DataFrame
    note: str | None = None


@dataclass(frozen=True, eq=False)
class Report:
    """What is reported: the plan, the tables that `frames` made, and how many runs are ``missing``."""

    plan: Plan
    table: pd.DataFrame
    operators: pd.DataFrame
    failures: pd.DataFrame
    missing: int

    def text(self) -> str:
        """The tables and the failures."""
        parts = [self._headline()]
        for section in self._sections():
            note = textwrap.fill(section.note or "", 100)
            parts.append(f"{section.title}\n{export.plain(section.table)}\n{note}".rstrip())
        parts += [f"{title}\n{traceback}".rstrip() for title, traceback in self._errors()]
        return "\n\n".join(parts)

    def html(self, traces: pd.DataFrame) -> str:
        """The tables, the plots of ``traces``, the failures and the settings."""
        import jinja2

        template = resources.files(__package__).joinpath("report.html").read_text(encoding="utf-8")
        return jinja2.Template(template, autoescape=True).render(
            headline=self._headline(),
            sections=self._sections(),
            figures=self._figures(traces),
            failures=self._errors(),
            settings=self._settings(),
            cells=export.cells,
            numeric=pd.api.types.is_numeric_dtype,
        )

    @cached_property
    def _ranking(self) -> ranking.Ranking:
        return ranking.rank(samples.of(self.table), ALPHA)

    @cached_property
    def _infeasible(self) -> int:
        return int((~self.table["feasible"]).sum())

    def _headline(self) -> str:
        failed = len(self.failures)
        finished = f"{len(self.table) - failed} runs finished"
        if self._infeasible:
            finished += f" ({self._infeasible} infeasible)"
        counts = [finished, f"{failed} failed"]
        if self.missing:
            counts.append(f"{self.missing} not made yet")
        return f"{', '.join(counts)}; seed {self.plan.seed}"

    def _sections(self) -> list[_Section]:
        note = None
        if self._infeasible:
            note = (
                "An infeasible run breaks a constraint of its problem. It counts in these figures, but in "
                "the tests and ranks it loses to every feasible run."
            )
        tests = pairwise.compare(samples.of(self.table), None, "repeat", ALPHA)
        tested = "the value"
        if "hypervolume" in self.table:
            tested = "the hypervolume, or with one objective of its value"
        sections = [
            _Section("Values of the objective", frames.summary(self.plan, self.table), note),
            _Section("Operators", self.operators),
            _Section(f"Wilcoxon rank-sum tests of {tested}", tests, pairwise.too_few(tests, ALPHA)),
        ]
        if len(self._ranking.ranks) > 1:
            ranks = self._ranking.ranks.rename_axis("method").reset_index()
            sections.append(_Section("Ranks", ranks, str(self._ranking)))
        return [section for section in sections if not section.table.empty]

    def _errors(self) -> list[tuple[str, str]]:
        """A title and a traceback for each distinct error."""
        groups = [runs for _, runs in self.failures.groupby(["method", "error"], sort=False)]
        errors = []
        for runs in groups[:_MOST_ERRORS]:
            first = runs.iloc[0]
            title = (
                f"{len(runs)} failed with {first.error}; the first was repeat {first['repeat']} of "
                f"{first.method!r} on {first.problem!r}, seed {first.seed}"
            )
            errors.append((title, first.traceback))
        if len(groups) > _MOST_ERRORS:
            errors.append((f"{len(groups) - _MOST_ERRORS} more errors are in results.failures", ""))
        return errors

    def _settings(self) -> pd.DataFrame:
        parts = {"problem": self.plan.problems, "method": self.plan.methods, "stop": {"": self.plan.stop}}
        rows = []
        for part, entries in parts.items():
            for name, entry in entries.items():
                settings = [f"{setting}={value}" for setting, value in entry["settings"].items()]
                rows.append((part, name, ", ".join(settings)))
        for name, value in (self.plan.best_known or {}).items():
            rows.append(("best known", name, str(value)))
        return pd.DataFrame(rows, columns=["part", "name", "settings"])

    def _figures(self, traces: pd.DataFrame) -> list[tuple[str, str]]:
        """A caption and a PNG, in base 64, for each plot that has something to show."""
        from permclust import plotting

        plots: dict[str, Callable[..., Any]] = {}
        if len(traces):
            for by in _COSTS:
                plots[f"Targets reached on all problems, by {by}"] = partial(plotting.ecdf, traces, by=by)
        for problem, steps in traces.groupby("problem", sort=False):
            for by in _COSTS:
                plots[f"Convergence on {problem}, by {by}"] = partial(plotting.convergence, steps, by=by)
        ranks, difference = self._ranking.ranks, self._ranking.critical_difference
        if len(ranks) > 1:
            caption = "Mean ranks: a bar joins methods that cannot be told apart"
            plots[caption] = partial(plotting.critical_difference, ranks, difference)
        return [(caption, _png(plot)) for caption, plot in plots.items()]


def _png(plot: Callable[..., Any]) -> str:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.4, 4))
    plot(ax=figure.subplots())
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=130, bbox_inches="tight")
    return base64.b64encode(image.getvalue()).decode()
