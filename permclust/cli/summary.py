"""What ``permclust cluster`` found, for people and as JSON."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permclust.cli.console import in_options
from permclust.cli.scales import dominance_notes
from permclust.result import Result
from permclust.tables import Table
from permclust.tables.columns import listed

#: Raised when a key of the JSON is removed or changes its meaning.
JSON_VERSION = 1


@dataclass
class Findings:
    """A result beside the table that it is about, and what was done with it."""

    table: Table
    result: Result
    standardised: bool
    classified: tuple[Table, NDArray[np.int64]] | None = None
    written: list[str] = field(default_factory=list)

    def wrote(self, path: str, column: str | None = None) -> None:
        """Record a file that was written, and the name of its column of labels."""
        if path != "-":
            self.written.append(f"{path}, with the column {column!r}" if column else path)

    @property
    def notes(self) -> list[str]:
        """All that a user should know about the reading and the answer."""
        notes = [*self.table.notes, *map(in_options, self.result.notes)]
        if not self.standardised:
            clustered = self.table.points[self.result.labels >= 0]
            notes += dominance_notes(clustered, self.table.columns, self.result.metric)
        if self.classified:
            notes += [f"New points: {note}" for note in self.classified[0].notes]
        return notes

    def as_rows(self) -> list[tuple[str, str]]:
        """The summary, as labels and their text."""
        table, result = self.table, self.result
        rows = [
            ("clusters", f"{result.n_clusters}, among {len(table.points):,} points"),
            (
                "score",
                f"{result.score:.4f} ({result.band}), the mean silhouette in the {result.metric} metric",
            ),
            ("sizes", listed([str(size) for size in result.sizes])),
            ("outliers", self._outliers()),
            ("columns", listed(table.columns) + " (standardised)" * self.standardised),
            ("left out", listed([f"{name} ({why})" for name, why in table.left_out.items()], 200) or "none"),
            ("search", f"{result.algorithm}, {result.evaluations:,} evaluations, seed {result.seed}"),
        ]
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
        centroids = [(table.points[rows] / len(rows)).sum(axis=0).tolist() for rows in result.members]
        return {
            "version": JSON_VERSION,
            "n_clusters": result.n_clusters,
            "score": result.score,
            "band": result.band,
            "sizes": result.sizes.tolist(),
            "outliers": result.outliers.tolist(),
            "centroids": None if result.centroids is None else centroids,
            "columns": table.columns,
            "left_out": table.left_out,
            "standardised": self.standardised,
            "metric": result.metric,
            "algorithm": result.algorithm,
            "evaluations": result.evaluations,
            "seed": result.seed,
            "stop_reason": result.stop_reason,
            "notes": self.notes,
            "labels": result.labels.tolist(),
            "new_labels": self.classified[1].tolist() if self.classified else None,
        }


def _assignments(new: Table, labels: NDArray[np.int64]) -> str:
    if len(labels) <= 10:
        return listed([f"line {row.line} in cluster {k}" for row, k in zip(new.rows(), labels, strict=True)])
    counts = [f"{n} in cluster {k}" for k, n in zip(*np.unique(labels, return_counts=True), strict=True)]
    return f"{listed(counts)}. --classify-output or --json gives each label"
