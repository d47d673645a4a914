"""The evidence for clusters that were found in a metric which the user named."""

from typing import Any

import numpy as np

from permclust._support.sparse import is_sparse
from permclust.automatic import completion, components, evidence, projection, repeats
from permclust.automatic.scaling import Scales
from permclust.metrics import Gower, MetricSetting, haversine
from permclust.metrics.base import Rows
from permclust.metrics.euclidean import Points
from permclust.problem import Problem
from permclust.reduction.sampling import some_of
from permclust.result import SILHOUETTES, Result

_MATRIX_SAMPLE = 800  # A precomputed matrix costs the cube of its sample.


def evidence_for(problem: Problem, result: Result) -> evidence.Evidence:
    """Whether the density falls between the clusters of ``result``."""
    is_crispness = result.metric == "shape" and result.objective in SILHOUETTES
    return _test(problem, result).verdict(result, result.score if is_crispness else 0.0)


def _test(problem: Problem, result: Result) -> evidence.Test:
    """It reads the columns if there are any: coordinates made from a metric would bend one cloud into
    valleys.
    """
    if result.metric == "precomputed":
        genes = some_of(np.arange(problem.n_points), _MATRIX_SAMPLE)
        distances = problem.distances[np.ix_(genes, genes)]
        return evidence.Test(
            problem.rows[genes], components.from_distances(distances) if distances.any() else None
        )
    kept = problem.space.kept
    rows = repeats.rows_that_count(repeats.counted(kept.merged()))
    rows = rows[result.labels[rows] >= 0]
    sample = some_of(rows, evidence.ROWS)
    values, owners = coordinates(kept.data.values, kept.metric_setting, rows, sample)
    if not np.ptp(values, axis=0).any():
        return evidence.Test(sample, None)
    scales = Scales(values, owners)
    is_gower = isinstance(kept.metric_setting, Gower)
    return evidence.Test.of(sample, values, owners, scales.even() if is_gower else scales.unchanged())


def coordinates(data: Any, metric: MetricSetting, all_rows: Rows, sample: Rows) -> tuple[Points, Rows]:
    """A ``sample`` of the rows as complete rows of numbers, and their columns' owners as in `Preparation`."""
    rows = data[sample]
    if is_sparse(data):  # The axes are those of all rows: on a sample alone they would fit its chance.
        rows = projection.of(data[all_rows], by_direction=metric == "cosine").transform(rows)
    elif isinstance(metric, Gower):
        step = completion.of(data, sample, [int(column) for column in metric.categories])
        return step.transform(rows), step.owners
    elif metric == "haversine":
        rows = _around_their_centre(rows)
    return rows, np.full(rows.shape[1], -1)


def _around_their_centre(places: Points) -> Points:
    """``places`` with their longitudes cut on the far side of the Earth, and not at the date line."""
    centre = haversine.places(haversine.unit_vectors(places).sum(axis=0, keepdims=True))[0]
    return np.column_stack([places[:, 0], (places[:, 1] - centre[1].round() + 180) % 360])
