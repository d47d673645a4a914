"""Takes clusters that were found in a learned geometry to very many rows, a block at a time.

That geometry has a coordinate for each cluster, so the coordinates of all rows would dwarf the data.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from permclust import progress, threads
from permclust._support import partitions
from permclust.automatic.geometry import ROWS_AT_ONCE
from permclust.metrics.base import Block, Filler, Metric, Rows
from permclust.metrics.euclidean import Euclidean, Points
from permclust.metrics.scan import nearest_centre
from permclust.objectives import Silhouette
from permclust.result import Result
from permclust.search.notes import on_the_sample

#: Gives the coordinates of some rows.
Coordinates = Callable[[Rows], Points]

_ROWS_PER_BLOCK = 256  # Each call of a filler copies its columns' coordinates.


def for_all_rows(found: Result, objective: Silhouette, coordinates: Coordinates, n_rows: int) -> Result:
    """What was ``found`` on a sample, with each row at its nearest centroid, as `predict` would put it."""
    centroids = found.centroids
    assert centroids is not None
    labels = np.empty(n_rows, dtype=np.int64)

    def work(start: int) -> None:
        rows = np.arange(start, min(start + ROWS_AT_ONCE, n_rows))
        labels[start : start + ROWS_AT_ONCE] = nearest_centre(coordinates(rows), centroids)
        advance(len(rows))

    with threads.one_blas_thread():
        with progress.bar("Labelling every point", n_rows) as advance:
            threads.for_each(work, range(0, n_rows, ROWS_AT_ONCE))
        partitions.renumber(labels, len(centroids))
        score, error = objective.estimate_in(_OnDemand(coordinates, n_rows), labels)
    step = replace(found.history[-1], score=score)
    notes = (*found.notes, on_the_sample(len(found.labels), error))
    return replace(found, labels=labels, score=score, score_error=error, history=(step,), notes=notes)


class _OnDemand(Metric):
    """Euclidean distances between coordinates that are worked out only for the rows that are measured."""

    is_bounded = True  # Memberships are probabilities.

    def __init__(self, coordinates: Coordinates, n_rows: int) -> None:
        self._coordinates, self.n_rows = coordinates, n_rows

    def against(self, columns: Rows) -> Filler:
        parts = np.array_split(columns, 1 + len(columns) // ROWS_AT_ONCE)
        known = np.vstack(list(map(self._coordinates, parts)))

        def fill(rows: Rows, out: Block) -> None:
            both = Euclidean(np.vstack([known, self._coordinates(rows)]))
            both.against(np.arange(len(columns)))(len(columns) + np.arange(len(rows)), out)

        return fill

    def block_rows(self, n_columns: int) -> int:
        return _ROWS_PER_BLOCK
