"""The evidence for clusters that were found in a metric which the user named."""

import numpy as np

from permclust._support.sparse import is_sparse
from permclust.automatic import completion, components, evidence, projection, repeats, scaling
from permclust.automatic.candidates import SAMPLE, Survey
from permclust.metrics import ALONG_THE_DATA, Gower, haversine
from permclust.metrics.base import Rows
from permclust.metrics.euclidean import Points
from permclust.problem import Problem
from permclust.reduction.sampling import some_of
from permclust.result import SILHOUETTES, Result

_MATRIX_SAMPLE = 800  # A precomputed matrix costs the cube of its sample.


def evidence_for(problem: Problem, result: Result) -> evidence.Evidence:
    """Whether the density falls between the clusters of ``result``."""
    if result.metric == "precomputed":
        genes = some_of(np.arange(problem.n_points), _MATRIX_SAMPLE)
        distances, labels = problem.distances[np.ix_(genes, genes)], result.labels[problem.rows[genes]]
        points = components.from_distances(distances) if distances.any() else None
    else:
        rows = repeats.rows_that_count(repeats.counted(problem.space.kept.merged()))
        rows = rows[result.labels[rows] >= 0]
        sample = some_of(rows, SAMPLE)
        points, labels = _coordinates(problem, rows, sample), result.labels[sample]
    if points is None:
        return "none"
    gaps = 0.0
    if result.metric == "shape" and result.objective in SILHOUETTES:
        gaps = evidence.from_shape(result.score, len(labels))
    valleys = evidence.significance(points, labels, curved=result.metric in ALONG_THE_DATA)
    return evidence.verdict(max(gaps, valleys))


def _coordinates(problem: Problem, all_rows: Rows, sample: Rows) -> Points | None:
    """Principal components of a ``sample`` of rows, or None if they are all equal.

    They come from the columns, since coordinates made from a metric would bend one cloud into valleys.
    """
    data, metric = problem.space.kept.data.values, problem.space.kept.metric_setting
    rows, owners = data[sample], None
    if is_sparse(data):  # The axes are those of all rows: on a sample alone they would fit its chance.
        rows = projection.of(data[all_rows], by_direction=metric == "cosine").transform(rows)
    elif isinstance(metric, Gower):
        step = completion.of(data, sample, [int(column) for column in metric.categories])
        rows, owners = step.transform(rows), step.owners
    elif metric == "haversine":
        rows = _around_their_centre(rows)
    if not np.ptp(rows, axis=0).any():
        return None
    return Survey(rows, scaling.unchanged(rows) if owners is None else scaling.even(rows, owners)).unrounded


def _around_their_centre(places: Points) -> Points:
    """``places`` with their longitudes cut on the far side of the Earth, and not at the date line."""
    centre = haversine.places(haversine.unit_vectors(places).sum(axis=0, keepdims=True))[0]
    return np.column_stack([places[:, 0], (places[:, 1] - centre[1].round() + 180) % 360])
