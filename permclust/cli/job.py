"""What ``permclust cluster`` does: check, read, search, write and print."""

import json
import sys
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

import permclust as pc
from permclust.automatic import Answer, Clustering, Request, find_clusters
from permclust.classifier import Classifier
from permclust.cli import outputs, plug_ins, scales, summary
from permclust.cli.console import in_options, show, tell
from permclust.tables import ReadOptions, Table, check_output, read_table, write_table


@dataclass(frozen=True)
class Job:
    """The options of one call. ``settings`` are those of `Problem`."""

    file: str
    reading: ReadOptions
    standardise: bool
    settings: dict[str, Any]
    algorithm: str
    evaluations: int | None
    seconds: float | None
    seed: int
    output: str | None
    alternative: int | None
    plot: str | None
    as_json: bool
    classify: str | None
    classify_output: str | None

    def run(self) -> None:
        """Everything that can be refused is refused before the search, and its result is never lost."""
        self._check()
        table, new = self._read()
        scale = scales.scaler(table.points, self.standardise, self.settings["metric"])
        answer = self._search(scale(table.points))
        picked = self._picked(answer)
        problem, result = answer.problem, picked.result
        interrupted = answer.best.result.stop_reason == "interrupted"
        alternatives = [other.result for other in answer.alternatives]
        found = summary.Findings(table, picked, self.standardise, alternatives, self.alternative)
        try:
            if self.output is not None:
                found.wrote(self.output, write_table(self.output, table, result.labels))
            if new is not None:
                classifier = Classifier(problem.X, self.settings["metric"], result, picked.geometry)
                labels = classifier.classify(scale(new.points))
                found.classified = new, labels
                if self.classify_output is not None:
                    found.wrote(self.classify_output, write_table(self.classify_output, new, labels))
            if self.plot is not None and not interrupted:
                outputs.save_plot(self.plot, problem, picked, table.columns, self.standardise)
                found.wrote(self.plot)
        finally:
            self._print(found)
        if interrupted:
            raise KeyboardInterrupt("this is the best result so far" + ", without the plot" * bool(self.plot))

    def _check(self) -> None:
        tables = [path for path in (self.output, self.classify_output) if path is not None]
        if self.classify_output is not None and self.classify is None:
            raise ValueError("--classify-output needs --classify, with the file of new points")
        if self.alternative is not None and self.settings["metric"] != "auto":
            raise ValueError("--alternative needs --metric auto, since only that offers any")
        if tables.count("-") + self.as_json > 1:
            raise ValueError(
                "only one of --json, --output - and --classify-output - can have standard output"
            )
        if self.file == self.classify == "-":
            raise ValueError("only one of FILE and --classify can be standard input")
        for path in tables:
            check_output(path)
        written = [path for path in (*tables, self.plot) if path not in (None, "-")]
        outputs.check_paths(written, [self.file, self.classify])
        if self.plot is not None:
            outputs.plot_format(self.plot)

    def _read(self) -> tuple[Table, Table | None]:
        table, new = read_table(self.file, self.reading), None
        if self.classify is not None:
            shared = replace(self.reading, columns=(), exclude=(), sheet=None, skip_rows=0, skip_footer=None)
            new = read_table(self.classify, shared, like=table)
        if self.output is not None:
            table.rows()  # Now, so that little is left to do after Ctrl-C.
        return table, new

    def _search(self, points: NDArray[np.float64]) -> Answer:
        limited = self.evaluations is not None or self.seconds is not None
        stop = pc.Stop(evaluations=self.evaluations, seconds=self.seconds) if limited else None
        try:
            algorithm = plug_ins.algorithm(self.algorithm, {})
            request = Request(self.settings, algorithm, stop, self.seed, progress=sys.stderr.isatty())
            return find_clusters(points, request)
        except (ValueError, MemoryError) as error:
            raise ValueError(in_options(str(error))) from None

    def _picked(self, answer: Answer) -> Clustering:
        if self.alternative is None:
            return answer.best
        if self.alternative > len(answer.alternatives):
            raise ValueError(
                f"there is no alternative {self.alternative}: this table has {len(answer.alternatives)}"
            )
        return answer.alternatives[self.alternative - 1]

    def _print(self, found: summary.Findings) -> None:
        if self.as_json:
            for note in found.notes:
                tell(f"Note: {note}")
            print(json.dumps(found.as_dict(), allow_nan=False))
        else:
            show(found.as_rows(), stderr="-" in (self.output, self.classify_output))
