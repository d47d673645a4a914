"""What ``permclust cluster`` found, for people and as JSON."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permclust.automatic import Clustering
from permclust.cli.console import in_options
from permclust.cli.scales import dominance_notes
from permclust.result import EVIDENCE, LEARNED, Result
from permclust.tables import Table
from permclust.tables.columns import listed

#: Raised when a key of the JSON is removed or changes its meaning.
JSON_VERSION = 1


@dataclass
class Findings:
    """A result beside the table that it is about, and what was done with it.

    ``picked`` is the number of the alternative that ``clustering`` is, if the user asked for one.
    """

    table: Table
    clustering: Clustering
    standardised: bool
    alternatives: list[Result]
    picked: int | None
    classified: tuple[Table, NDArray[np.int64]] | None = None
    written: list[str] = field(default_factory=list)

    @property
    def result(self) -> Result:
        """The result that is shown and written."""
        return self.clustering.result

    @property
    def left_out(self) -> dict[str, str]:
        """The reason for each column that was not used."""
        geometry = self.clustering.geometry
        unrelated: list[int] = geometry.scaling.unrelated.tolist() if geometry and geometry.scaling else []
        reason = "a few whole values, unrelated to the other columns"
        return self.table.left_out | {self.table.columns[column]: reason for column in unrelated}

    @property
    def columns(self) -> list[str]:
        """The columns that were used."""
        left_out = self.left_out
        return [name for name in self.table.columns if name not in left_out]

    def wrote(self, path: str, column: str | None = None) -> None:
        """Record a file that was written, and the name of its column of labels."""
        if path != "-":
            self.written.append(f"{path}, with the column {column!r}" if column else path)

    @property
    def notes(self) -> list[str]:
        """All that a user should know about the reading and the answer."""
        notes = [*self.table.notes, *map(in_options, self.result.notes)]
        if not self.standardised and self.clustering.geometry is None:
            clustered = self.table.points[self.result.labels >= 0]
            notes += dominance_notes(clustered, self.table.columns, self.result.metric)
        if self.classified:
            notes += [f"New points: {note}" for note in self.classified[0].notes]
        return notes

    def as_rows(self) -> list[tuple[str, str]]:
        """The summary, as labels and their text."""
        table, result = self.table, self.result
        picked = f" (alternative {self.picked})" if self.picked else ""
        rows = [
            ("clusters", f"{result.n_clusters}, among {len(table.points):,} points{picked}"),
            ("evidence", f"{result.evidence}: {EVIDENCE[str(result.evidence)]}"),
            ("distance", result.geometry or ""),
            ("value" if result.minimised else "score", _value(result)),
            ("feasible", "" if result.feasible else "no: these clusters break a limit that was set"),
            ("sizes", listed([str(size) for size in result.sizes])),
            ("outliers", self._outliers()),
            ("columns", listed(self.columns) + " (standardised)" * self.standardised),
            ("left out", listed([f"{name} ({why})" for name, why in self.left_out.items()], 200) or "none"),
            ("search", f"{result.algorithm}, {result.evaluations:,} evaluations, seed {result.seed}"),
        ]
        rows = [(label, text) for label, text in rows if text]
        for number, other in enumerate(self.alternatives, start=1):
            if number != self.picked:
                rows.append(("or", f"--alternative {number}: {_outline(other)}"))
        if self.classified:
            rows.append(("new", _assignments(*self.classified)))
        return rows + [("wrote", text) for text in self.written] + [("note", note) for note in self.notes]

    def _outliers(self) -> str:
        outliers = self.result.outliers
        if not len(outliers):
            return "none"
        rows = self.table.rows()
        lines = listed([str(rows[row].line) for row in outliers])
        return f"{len(outliers)}, labelled -1: line{'s' * (len(outliers) > 1)} {lines}"

    def as_dict(self) -> dict[str, Any]:
        """The summary with every label, as plain values. Centroids are in the file's own units."""
        table, result = self.table, self.result
        used = table.points[:, np.isin(table.columns, self.columns)]
        centroids = [(used[rows] / len(rows)).sum(axis=0).tolist() for rows in result.members]
        return {
            "version": JSON_VERSION,
            **_partition(result),
            "objective": result.objective,
            "outliers": result.outliers.tolist(),
            "centroids": None if result.centroids is None else centroids,
            "columns": self.columns,
            "left_out": self.left_out,
            "standardised": self.standardised,
            "algorithm": result.algorithm,
            "evaluations": result.evaluations,
            "seed": result.seed,
            "stop_reason": result.stop_reason,
            "notes": self.notes,
            "alternative": self.picked,
            "alternatives": [_partition(other) for other in self.alternatives],
            "new_labels": self.classified[1].tolist() if self.classified else None,
        }


def _partition(result: Result) -> dict[str, Any]:
    """The keys that the result shares with each alternative."""
    return {
        "n_clusters": result.n_clusters,
        "evidence": result.evidence,
        "score": result.score,
        "value": result.value,
        "band": result.band,
        "feasible": result.feasible,
        "metric": result.metric,
        "geometry": result.geometry,
        "sizes": result.sizes.tolist(),
        "labels": result.labels.tolist(),
    }


def _value(result: Result) -> str:
    number = f"{result.value:,.4f}" + (f" ({result.band})" if result.band else "")
    name = "the mean silhouette" if result.objective == "silhouette" else result.objective
    caution = ", which is fitted to score high" if result.metric in LEARNED else ""
    return f"{number}, {name} in the {result.metric} metric{caution}"


def _outline(result: Result) -> str:
    sizes = listed([str(size) for size in result.sizes])
    return f"{result.n_clusters} clusters ({sizes}) in the {result.metric} metric"


def _assignments(new: Table, labels: NDArray[np.int64]) -> str:
    if len(labels) <= 10:
        return listed([f"line {row.line} in cluster {k}" for row, k in zip(new.rows(), labels, strict=True)])
    counts = [f"{n} in cluster {k}" for k, n in zip(*np.unique(labels, return_counts=True), strict=True)]
    return f"{listed(counts)}. --classify-output or --json gives each label"
