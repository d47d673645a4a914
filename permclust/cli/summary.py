"""What ``permclust cluster`` found, for people and as JSON."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from permclust._support.arrays import Ints
from permclust._support.words import counted, listed
from permclust.cli import descriptions, territories
from permclust.cli.assignments import JSON_VERSION, Assignments, left_out_columns, missing_cells
from permclust.cli.console import in_options
from permclust.cli.scales import dominance_notes
from permclust.columns.places import are_places
from permclust.model import Model
from permclust.result import EVIDENCE, LEARNED, Result
from permclust.tables import Table

_SURE = 0.8
_DISTANCES = {
    "haversine": "along the Earth's surface, in kilometres",
    "gower": "Gower's: the mean difference over the cells that both rows have",
}


@dataclass
class Findings:
    """A result beside the table that it is about, and what was done with it.

    ``picked`` is the number of the alternative that ``model`` is, if the user asked for one.
    """

    table: Table
    model: Model
    alternatives: list[Result]
    picked: int | None
    interrupted: bool
    classified: Assignments | None = None
    written: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def result(self) -> Result:
        """The result that is shown and written."""
        return self.model.result

    @cached_property
    def territories(self) -> list[dict[str, Any]] | None:
        """Each one's load, centre and distances, if there are loads or centres."""
        return territories.as_dicts(self.model, self.table)

    @property
    def standardised(self) -> bool:
        """Whether the user had the columns standardised."""
        return self.model.standardisation is not None

    @property
    def left_out(self) -> dict[str, str]:
        """The reason for each column that was not used."""
        geometry = self.model.geometry
        unrelated: list[int] = geometry.scaling.unrelated.tolist() if geometry and geometry.scaling else []
        reason = "unrelated to the other columns"
        return self.table.left_out | {
            name: reason for column, name in enumerate(self.table.columns) if column in unrelated
        }

    @property
    def columns(self) -> list[str]:
        """The columns that were used."""
        left_out = self.left_out
        return [name for name in self.table.columns if name not in left_out]

    @property
    def notes(self) -> list[str]:
        """All that a user should know about the reading and the answer."""
        notes = [*self.table.notes, *map(in_options, self.result.notes), *self.warnings]
        notes += territories.notes_on(self.model, self.table)
        geometry = self.model.geometry
        is_rescaled = self.standardised or (geometry is not None and geometry.scaling is not None)
        is_a_map = self.territories is not None and are_places(self.table)  # Its degrees are one unit.
        if not is_rescaled and not is_a_map and not self.table.categories:
            clustered = self.table.points[self.result.labels >= 0]
            notes += dominance_notes(clustered, self.table.columns, self.result.metric)
        if self.classified:
            notes += [f"New points: {note}" for note in self.classified.notes]
        return notes

    def as_rows(self) -> list[tuple[str, str]]:
        """The summary, as labels and their text."""
        table, result = self.table, self.result
        stability = self.model.stability
        picked = f" (alternative {self.picked})" if self.picked else ""
        rows = [
            ("clusters", f"{result.n_clusters}, among {len(table.points):,} points{picked}"),
            ("evidence", f"{result.evidence}: {EVIDENCE[str(result.evidence)]}"),
            ("distance", result.geometry or _DISTANCES.get(result.metric, "")),
            ("value" if result.minimised else "score", _value(result)),
            ("feasible", "" if result.feasible else "no: these clusters break a rule; see the note"),
            ("sizes", listed([str(size) for size in result.sizes])),
            ("stability", "" if stability is None else listed([f"{one:.2f}" for one in stability])),
            ("doubtful", self._doubtful()),
            ("loads", self._loads()),
            ("outliers", self._outliers()),
            ("medoids", "" if result.medoids is None else self._lines(result.medoids)),
            (
                "weights",
                "" if table.weights is None else listed([f"{total:,.6g}" for total in self._totals()]),
            ),
            ("missing", missing_cells(table)),
            ("columns", listed(self.columns) + " (standardised)" * self.standardised),
            ("left out", left_out_columns(self.left_out)),
            ("search", f"{result.algorithm}, {result.evaluations:,} evaluations, seed {result.seed}"),
        ]
        rows = [(label, text) for label, text in rows if text]
        if self.territories is None:
            rows += descriptions.as_rows(self.model.profiles(), table)
        else:  # A planner has not asked whether these clusters are natural.
            rows = [row for row in rows if row[0] not in ("evidence", "doubtful", "outliers", "medoids")]
            rows += territories.as_rows(self.territories, self.model, table)
        for number, other in enumerate(self.alternatives, start=1):
            if number != self.picked:
                rows.append(("or", f"--alternative {number}: {_outline(other)}"))
        if self.classified:
            rows += [("new", text) for text in (str(self.classified), self.classified.far_rows) if text]
        return (
            rows
            + [("wrote", text) for text in self.written if text]
            + [("note", note) for note in self.notes]
        )

    def _totals(self) -> list[float]:
        """The weight of each cluster."""
        return np.bincount(self.result.labels + 1, self.table.weights)[1:].tolist()

    def _loads(self) -> str:
        if (loads := self.result.loads) is None:
            return ""
        words = {"min_load": "at least", "max_load": "at most"}
        limits = {word: self.model.settings.get(name) for name, word in words.items()}
        asked = " and ".join(
            f"{word} {limit:,.10g}" for word, limit in limits.items() if isinstance(limit, float)
        )
        return f"from {loads.min():,.10g} to {loads.max():,.10g}" + (f"; asked for {asked}" if asked else "")

    def _doubtful(self) -> str:
        confidence = self.model.confidence[self.result.labels >= 0]
        points = counted(int(np.count_nonzero(confidence < _SURE)), "point")
        return f"{points} with a confidence below {_SURE:.0%}; the mean is {confidence.mean():.0%}"

    def _outliers(self) -> str:
        outliers = self.result.outliers
        if not len(outliers):
            return "none"
        return f"{len(outliers)}, labelled -1: {self._lines(outliers)}"

    def _lines(self, rows: Ints) -> str:
        return f"line{'s' * (len(rows) > 1)} {listed([str(self.table.lines[row]) for row in rows])}"

    def _centroids(self) -> list[list[float | str | None]] | None:
        """In the file's own units and the columns used. None stands for no value."""
        centroids = self.model.centroids
        if centroids is None:
            return None
        cells: list[list[float | str | None]] = [[] for _ in centroids]
        left_out = self.left_out
        for name, means in zip(self.table.columns, centroids.T.tolist(), strict=True):
            if name not in left_out:
                levels = self.table.categories.get(name)
                for row, mean in zip(cells, means, strict=True):
                    row.append(None if math.isnan(mean) else levels[round(mean)] if levels else mean)
        return cells

    def as_dict(self) -> dict[str, Any]:
        """The summary with every label, as plain values. Centroids are in the file's own units."""
        table, result = self.table, self.result
        return {
            "version": JSON_VERSION,
            **_partition(result),
            "objective": result.objective,
            "minimised": result.minimised,
            "confidence": self.model.confidence.round(3).tolist(),
            "stability": None if self.model.stability is None else self.model.stability.round(3).tolist(),
            "outliers": result.outliers.tolist(),
            "weights": None if table.weights is None else self._totals(),
            "loads": None if result.loads is None else result.loads.tolist(),
            "territories": self.territories,
            "centroids": self._centroids(),
            "medoids": None if result.medoids is None else result.medoids.tolist(),
            "profiles": descriptions.as_dicts(self.model.profiles(), table),
            "missing_cells": int(np.isnan(table.points).sum()),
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
            "new_labels": self.classified.labels.tolist() if self.classified else None,
            "new_confidence": self.classified.confidence.round(3).tolist() if self.classified else None,
        }


def _partition(result: Result) -> dict[str, Any]:
    """The keys that the result shares with each alternative."""
    return {
        "n_clusters": result.n_clusters,
        "evidence": result.evidence,
        "score": result.score,
        "score_error": result.score_error,
        "value": result.value,
        "band": result.band,
        "feasible": result.feasible,
        "metric": result.metric,
        "geometry": result.geometry,
        "sizes": result.sizes.tolist(),
        "labels": result.labels.tolist(),
    }


def _value(result: Result) -> str:
    number = result.value_text + (f" ({result.band})" if result.band else "")
    name = "the mean silhouette" if result.objective == "silhouette" else result.objective
    name = f"an estimate of {name}" if result.score_error else name
    caution = ", which is fitted to score high" if result.metric in LEARNED else ""
    direction = "lower" if result.minimised else "higher"
    better = "" if result.objective == "silhouette" else f"; {direction} is better"
    return f"{number}, {name} in the {result.metric} metric{caution}{better}"


def _outline(result: Result) -> str:
    sizes = listed([str(size) for size in result.sizes])
    return f"{result.n_clusters} clusters ({sizes}) in the {result.metric} metric"
