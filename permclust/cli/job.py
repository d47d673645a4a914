"""What ``permclust cluster`` does: check, read, search, write and print."""

import sys
import warnings
from dataclasses import dataclass, replace
from typing import Any

import permclust as pc
from permclust import model as models
from permclust.automatic import Request
from permclust.automatic.great_circles import as_places
from permclust.cli import outputs, plug_ins, source, summary, territories
from permclust.cli.assignments import Assignments
from permclust.cli.console import in_options, print_json, show
from permclust.columns.places import latitude_first
from permclust.model import Model
from permclust.problem.specification import Specification
from permclust.problem.territories import with_defaults
from permclust.result import Result
from permclust.tables import ReadOptions, Table


@dataclass(frozen=True)
class Job:
    """The options of one call. ``settings`` are those of the problem that need no file."""

    file: str
    reading: ReadOptions
    standardise: bool
    metric: str
    settings: dict[str, Any]
    algorithm: str
    evaluations: int | None
    seconds: float | None
    seed: int
    must_link: str | None
    cannot_link: str | None
    centres: str | None
    output: str | None
    save: str | None
    save_rows: bool
    noise: bool
    confidence: bool
    in_order: bool
    alternative: int | None
    plot: str | None
    as_json: bool
    classify: str | None
    classify_output: str | None

    def run(self) -> None:
        """Everything that can be refused is refused before the search, and its result is never lost."""
        self._check()
        table = source.read(self.file, self.reading)
        request = self._request(table)
        table, metric = self._with_metric(table, request)
        new = None if self.classify is None else source.read(self.classify, self._new_reading(), table.layout)
        with source.in_the_users_terms(table), territories.explaining_limits(request.asked, self.settings):
            fitted = models.fit(source.data_of(table, metric), request, table.weights, self.standardise)
        found = self._findings(table, fitted)
        model, result = found.model, found.result
        try:
            if self.output is not None:
                confidence = model.confidence if self.confidence else None
                order = result.order if self.in_order else None
                found.written.append(outputs.write_rows(self.output, table, result.labels, confidence, order))
            if self.save is not None:
                with warnings.catch_warnings(record=True, action="always") as caught:
                    models.save(model, self.save, self.save_rows)
                found.warnings += [_as_sentence(str(one.message)) for one in caught]
                found.written.append(self.save)
            if new is not None:
                found.classified = Assignments(str(self.classify), new, model)
                if self.classify_output is not None:
                    found.written.append(found.classified.write(self.classify_output, self.confidence))
            if self.plot is not None and not found.interrupted:
                outputs.save_plot(self.plot, model, table, found.territories)
                found.written.append(self.plot)
        finally:
            self._print(found)
        if found.interrupted:
            raise KeyboardInterrupt("this is the best result so far" + ", without the plot" * bool(self.plot))
        if broken := _broken_rules(result, request.asked):
            raise ValueError(
                in_options(f"no clustering was found that keeps {broken}. This is the best that was found")
            )

    def _check(self) -> None:
        if self.classify_output is not None and self.classify is None:
            raise ValueError("--classify-output needs --classify, with the file of new points")
        has_limits = any(self.settings.get(name) is not None for name in ("min_load", "max_load"))
        if self.reading.loads is None and (has_limits or self.settings.get("tolerance") is not None):
            raise ValueError("--tolerance, --min-load and --max-load need --loads, with the name of a column")
        if has_limits and self.settings.get("tolerance") is not None:
            raise ValueError("give either --tolerance, or --min-load and --max-load")
        if self.in_order and self.output is None:
            raise ValueError("--order needs --output, with the name of the file to write")
        if self.save_rows and self.save is None:
            raise ValueError("--save-rows needs --save, with the name of the model")
        if self.alternative is not None and self.metric != "auto":
            raise ValueError("--alternative needs --metric auto, since only that offers any")
        if "-" in (self.save, self.must_link, self.cannot_link, self.centres):
            raise ValueError("--save, --centres and the pairs each need the name of a file, not -")
        if self.file == self.classify == "-":
            raise ValueError("only one of FILE and --classify can be standard input")
        inputs = [self.file, self.classify, self.must_link, self.cannot_link, self.centres]
        outputs.check_all([self.output, self.classify_output], self.plot, [self.save], self.as_json, inputs)

    def _request(self, table: Table) -> Request:
        limited = self.evaluations is not None or self.seconds is not None
        stop = pc.Stop(evaluations=self.evaluations, seconds=self.seconds) if limited else None
        paths = {"must_link": self.must_link, "cannot_link": self.cannot_link}
        pairs = {name: source.read_lines(path, table) for name, path in paths.items() if path is not None}
        depots = {} if self.centres is None else territories.read_centres(self.centres, table)
        if twice := [name for name in depots if self.settings.get(name) is not None]:
            raise ValueError(
                in_options(f"{self.centres} has a column for {twice[0]}, so leave that option out")
            )
        with source.in_the_users_terms(table):
            settings = with_defaults(self.settings | pairs | depots | {"loads": table.loads})
            asked = Specification.of(len(table.points), **settings)
            return Request(
                asked,
                plug_ins.algorithm(self.algorithm, {}),
                stop,
                self.seed,
                sys.stderr.isatty(),
                self.noise,
            )

    def _with_metric(self, table: Table, request: Request) -> tuple[Table, str]:
        if self.metric == "haversine":
            return latitude_first(table), "haversine"
        places = (
            as_places(table, request, bool(self.reading.columns))
            if self.metric == "auto" and not self.standardise
            else None
        )
        return (table, self.metric) if places is None else (places, "haversine")

    def _new_reading(self) -> ReadOptions:
        """The file to classify shares FILE's dialect, but not its sheet, or the lines around its table."""
        return replace(
            self.reading, exclude=(), sheet=None, skip_rows=0, skip_footer=None, weights=None, loads=None
        )

    def _findings(self, table: Table, fitted: list[Model]) -> summary.Findings:
        best, *others = fitted
        if self.alternative is not None and self.alternative > len(others):
            raise ValueError(f"there is no alternative {self.alternative}: this table has {len(others)}")
        model = replace(fitted[self.alternative or 0], layout=table.layout)
        interrupted = best.result.stop_reason == "interrupted"
        return summary.Findings(table, model, list(best.alternatives), self.alternative, interrupted)

    def _print(self, found: summary.Findings) -> None:
        if self.as_json:
            print_json(found.as_dict())
        else:
            show(found.as_rows(), stderr="-" in (self.output, self.classify_output))


def _as_sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}."


def _broken_rules(result: Result, asked: Specification) -> str:
    """The user's own rules, if ``result`` breaks any. Giving one drops the safeguards, which never count."""
    given = ["min_cluster_size"] * bool(asked.min_cluster_size) + [
        rule.name for rule in asked.rules.constraints
    ]
    if given and not result.feasible:
        return " and ".join(given)
    k = result.n_clusters
    if k != (asked.n_clusters or k):
        return "n_clusters"
    if k < (asked.min_clusters or k):
        return "min_clusters"
    return "max_clusters" if k > (asked.max_clusters or k) else ""
