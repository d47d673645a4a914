"""What ``permclust cluster`` does: check, read, search, write and print."""

import json
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

import permclust as pc
from permclust import model as models
from permclust.automatic import Request
from permclust.cli import outputs, plug_ins, source, summary
from permclust.cli.console import in_options, show, tell
from permclust.model import Model
from permclust.objectives import as_objective
from permclust.problem.specification import Specification
from permclust.result import Result
from permclust.tables import ReadOptions, Table, check_output


@dataclass(frozen=True)
class Job:
    """The options of one call. ``specify`` takes the number of rows and the pairs, which are read later."""

    file: str
    reading: ReadOptions
    standardise: bool
    metric: str
    objective: str
    specify: Callable[..., Specification]
    algorithm: str
    evaluations: int | None
    seconds: float | None
    seed: int
    must_link: str | None
    cannot_link: str | None
    output: str | None
    save: str | None
    alternative: int | None
    plot: str | None
    as_json: bool
    classify: str | None
    classify_output: str | None

    def run(self) -> None:
        """Everything that can be refused is refused before the search, and its result is never lost."""
        self._check()
        table, metric = self._read()
        new = self._read_new(table)
        asked, fitted = self._search(table, metric)
        found = self._findings(table, fitted)
        model, result = found.model, found.result
        try:
            if self.output is not None:
                found.wrote(self.output, outputs.write_rows(self.output, table, result.labels))
            if self.save is not None:
                models.save(model, self.save)
                found.wrote(self.save)
            if new is not None:
                labels = source.labels_for(new, model, str(self.classify))
                found.classified = summary.Assignments(new, labels, model)
                if self.classify_output is not None:
                    column = outputs.write_rows(self.classify_output, new, labels)
                    found.wrote(self.classify_output, column)
            if self.plot is not None and not found.interrupted:
                outputs.save_plot(self.plot, model, table)
                found.wrote(self.plot)
        finally:
            self._print(found)
        if found.interrupted:
            raise KeyboardInterrupt("this is the best result so far" + ", without the plot" * bool(self.plot))
        if broken := _broken_rules(result, asked):
            raise ValueError(
                in_options(f"no clustering was found that keeps {broken}. This is the best that was found")
            )

    def _check(self) -> None:
        tables = [path for path in (self.output, self.classify_output) if path is not None]
        if self.classify_output is not None and self.classify is None:
            raise ValueError("--classify-output needs --classify, with the file of new points")
        if self.alternative is not None and self.metric != "auto":
            raise ValueError("--alternative needs --metric auto, since only that offers any")
        if tables.count("-") + self.as_json > 1:
            raise ValueError(
                "only one of --json, --output - and --classify-output - can have standard output"
            )
        if "-" in (self.save, self.must_link, self.cannot_link):
            raise ValueError("--save, --must-link and --cannot-link each need the name of a file, not -")
        if self.file == self.classify == "-":
            raise ValueError("only one of FILE and --classify can be standard input")
        for path in tables:
            check_output(path)
        written = [path for path in (*tables, self.plot, self.save) if path not in (None, "-")]
        outputs.check_paths(written, [self.file, self.classify, self.must_link, self.cannot_link])
        if self.plot is not None:
            outputs.plot_format(self.plot)

    def _read(self) -> tuple[Table, str]:
        """The table and its metric, which for latitudes and longitudes is by default the great circle."""
        table, metric = source.read(self.file, self.reading), self.metric
        places = source.as_places(table)
        if places is not None and (metric == "haversine" or (metric == "auto" and self._takes_places())):
            return places, "haversine"
        return table, metric

    def _takes_places(self) -> bool:
        """Whether no option needs plain coordinates."""
        objective = as_objective(self.objective)
        algorithm = plug_ins.algorithm(self.algorithm, {})
        needs_means = isinstance(algorithm, pc.KMeans) or algorithm == pc.Linkage("ward")
        return objective.needs_matrix and not (objective.needs_coordinates or needs_means or self.standardise)

    def _read_new(self, table: Table) -> Table | None:
        if self.classify is None:
            return None
        shared = replace(
            self.reading, columns=(), exclude=(), sheet=None, skip_rows=0, skip_footer=None, weights=None
        )
        return source.read(self.classify, shared, like=table.layout)

    def _search(self, table: Table, metric: str) -> tuple[Specification, list[Model]]:
        limited = self.evaluations is not None or self.seconds is not None
        stop = pc.Stop(evaluations=self.evaluations, seconds=self.seconds) if limited else None
        paths = {"must_link": self.must_link, "cannot_link": self.cannot_link}
        pairs = {name: source.read_pairs(path, table) for name, path in paths.items() if path is not None}
        try:
            asked = self.specify(len(table.points), **pairs)
            request = Request(
                asked, plug_ins.algorithm(self.algorithm, {}), stop, self.seed, sys.stderr.isatty()
            )
            return asked, models.fit(source.data_of(table, metric), request, table.weights, self.standardise)
        except (ValueError, MemoryError) as error:
            rows = np.arange(len(table.points))
            raise ValueError(source.in_lines(in_options(str(error)), table, rows)) from None

    def _findings(self, table: Table, fitted: list[Model]) -> summary.Findings:
        best, *others = fitted
        if self.alternative is not None and self.alternative > len(others):
            raise ValueError(f"there is no alternative {self.alternative}: this table has {len(others)}")
        model = replace(fitted[self.alternative or 0], layout=table.layout)
        interrupted = best.result.stop_reason == "interrupted"
        return summary.Findings(table, model, list(best.alternatives), self.alternative, interrupted)

    def _print(self, found: summary.Findings) -> None:
        if self.as_json:
            for note in found.notes:
                tell(f"Note: {note}")
            print(json.dumps(found.as_dict(), allow_nan=False))
        else:
            show(found.as_rows(), stderr="-" in (self.output, self.classify_output))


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
