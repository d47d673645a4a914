"""Turns data and settings into a search space."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from permclust import metrics
from permclust._support.arrays import Ints, sample_of
from permclust.constraints.rules import Rules
from permclust.objectives import Objective
from permclust.problem import sampling
from permclust.problem.requested import HANDFUL, RequestedLimits
from permclust.problem.rows import KeptRows, RowMap
from permclust.problem.space import CoordinateSpace, SearchSpace
from permclust.problem.survey import Survey

_WORTH_SAMPLING = 0.5  # A larger share of the points would save little.


def check_needs(objective: Objective, metric_name: str, requested: RequestedLimits) -> None:
    """Refuse settings that lack what the objective needs."""
    if objective.needs_k and requested.n_clusters is None:
        raise ValueError(f"the objective {objective.name} cannot choose k itself: give n_clusters")
    if (objective.needs_coordinates or not objective.needs_matrix) and metric_name not in metrics.EUCLIDEAN:
        raise ValueError(
            f"the objective {objective.name} needs coordinates and Euclidean distance, "
            f"not the metric {metric_name!r}"
        )


def search_space(
    data: NDArray[Any],
    metric: metrics.MetricSetting,
    objective: Objective,
    requested: RequestedLimits,
    rules: Rules,
    has_own_constraints: bool,
    memory_limit: int,
) -> SearchSpace:
    """Set outliers aside, and take a sample if the rest are too many, as far as the user's rules allow."""
    every_row = np.arange(data.shape[0])
    if not objective.needs_matrix:
        return CoordinateSpace(RowMap(KeptRows(data, metric, every_row), every_row))
    sets_aside = objective.guards != "none" and requested.min_cluster_size != 1 and not has_own_constraints
    # What is far off or isolated is judged by straight lines, which some metrics stretch or shrink.
    straight = "euclidean" if sets_aside and metric in metrics.ALONG_THE_DATA else metric
    space = Survey(KeptRows(data, straight, every_row), requested, rules, memory_limit, sets_aside).space()
    if straight != metric:
        kept = KeptRows(data, metric, space.row_map.kept.rows)
        space = SearchSpace(RowMap(kept, space.row_map.sample), space.groups)

    if space.row_map.sampled and (has_own_constraints or not objective.scores_any_rows):
        needed = 4 * len(space.row_map.kept.rows) ** 2
        subject = "a constraint of your own" if has_own_constraints else f"the objective {objective.name}"
        raise MemoryError(f"{subject} needs every distance: set memory_limit={needed:_}")
    is_whole_matrix = metric == "precomputed" and space.n_points == data.shape[0]
    if is_whole_matrix and not objective.needs_exact_distances:  # Let go of the caller's matrix.
        space.row_map.kept = KeptRows(space.distances, metric, every_row)
    return space


def smaller_space(space: SearchSpace, most_clusters: int, named: Ints) -> SearchSpace | None:
    """A sample of a space that holds every kept row, if one that shows its clusters is much smaller."""
    size = max(space.first_sample, sampling.POINTS_PER_CLUSTER * most_clusters)
    if size + len(named) >= _WORTH_SAMPLING * space.n_points:
        return None
    groups = space.known_groups
    sample = np.union1d(sample_of(np.arange(space.n_points), size), named)
    if groups:
        far_copies = groups.isolated_copies(space.distances, most=2 * HANDFUL * space.n_points // size)
        sample = np.unique(np.concatenate([sample, groups.some_islanders(), far_copies]))
    return type(space)(RowMap(space.row_map.kept, sample), groups and groups.among(sample))
