"""New rows and their clusters, for ``permclust assign`` and for ``--classify``."""

from typing import Any

import numpy as np

from permclust._support.words import counted, listed
from permclust.cli import outputs, source
from permclust.metrics import can_be_placed
from permclust.model import Model
from permclust.model.model import BELONGS
from permclust.tables import Table

#: Raised when a key of the command's JSON is removed or changes its meaning.
JSON_VERSION = 1
_MOST_NAMED = 10  # More new points than this are counted, and not listed.


class Assignments:
    """New rows and the clusters that a model gives them."""

    def __init__(self, path: str, table: Table, model: Model) -> None:
        self.table, self.model = table, model
        metric = model.data.metric
        rows = np.flatnonzero(can_be_placed(table.points, metric))
        self.labels = np.full(len(table.points), -1)
        self.confidence, self.far = np.zeros(len(table.points)), rows[:0]
        try:
            source.check_gaps(table, metric)
            if len(rows):
                new = model.read(table.points[rows], is_encoded=True)
                self.labels[rows] = labels = model.predict(new)
                if model.can_judge:
                    self.confidence[rows], belongs = model.judge(new, labels)
                    self.far = rows[(belongs < BELONGS) & (labels >= 0)]
        except ValueError as error:
            raise ValueError(f"{path}: {source.in_lines(str(error), table, rows)}") from None

    def write(self, path: str, with_confidence: bool) -> str:
        """Write the rows with their clusters. Returns what the summary should say."""
        return outputs.write_rows(path, self.table, self.labels, self.confidence if with_confidence else None)

    @property
    def far_rows(self) -> str:
        """The rows that got a cluster though they are far from all, in words, or ""."""
        lines = listed([str(line) for line in self.table.lines[self.far].tolist()])
        return (
            f"{counted(len(self.far), 'row')} far from every cluster: line{'s' * (len(self.far) > 1)} {lines}"
            if lines
            else ""
        )

    @property
    def notes(self) -> list[str]:
        """What a user should know about the reading, and about levels that the model has not seen."""
        notes = list(self.table.notes)
        fitted = self.model.data.columns.levels
        for position, name in enumerate(self.table.columns):
            if position in fitted and (unseen := self.table.categories[name][len(fitted[position]) :]):
                notes.append(f"Column {name!r} has levels that were not clustered: {listed(unseen)}.")
        return notes

    def __str__(self) -> str:
        if len(self.labels) <= _MOST_NAMED:
            pairs = zip(self.table.lines, self.labels, strict=True)
            return listed([f"line {line} in {_place(label)}" for line, label in pairs])
        labels, counts = np.unique(self.labels, return_counts=True)
        return listed([f"{count:,} in {_place(label)}" for label, count in zip(labels, counts, strict=True)])

    def as_rows(self, wrote: str) -> list[tuple[str, str]]:
        """The summary of ``permclust assign``, as labels and their text."""
        rows = [
            ("assigned", f"{counted(len(self.labels), 'point')}: {self}"),
            ("far", self.far_rows),
            ("missing", missing_cells(self.table)),
            ("wrote", wrote),
            *(("note", note) for note in self.notes),
        ]
        return [(label, text) for label, text in rows if text]

    def as_dict(self) -> dict[str, Any]:
        """The JSON of ``permclust assign``."""
        k = self.model.result.n_clusters
        return {
            "version": JSON_VERSION,
            "labels": self.labels.tolist(),
            "confidence": self.confidence.round(3).tolist(),
            "far": self.far.tolist(),
            "n_clusters": k,
            "sizes": np.bincount(self.labels[self.labels >= 0], minlength=k).tolist(),
            "missing_cells": int(np.isnan(self.table.points).sum()),
            "notes": self.notes,
        }


def left_out_columns(reasons: dict[str, str]) -> str:
    """Each column with the reason that it is not used, in words, or "none"."""
    return listed([f"{name} ({why})" for name, why in reasons.items()], 200) or "none"


def missing_cells(table: Table) -> str:
    """How many there are, in words, or ""."""
    gaps = np.isnan(table.points)
    return f"{counted(gaps.sum(), 'cell')}, in {counted(gaps.any(axis=1).sum(), 'row')}" if gaps.any() else ""


def _place(label: int) -> str:
    return "no cluster" if label < 0 else f"cluster {label}"
