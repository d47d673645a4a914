"""Turns data and settings into a search space and its constraints."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from permclust import metrics
from permclust._support.arrays import Ints
from permclust.constraints.safeguards import Safeguards
from permclust.constraints.sizes import Limits
from permclust.objectives import Objective
from permclust.problem import proximity, sampling
from permclust.problem.outliers import find_outliers
from permclust.problem.requested import HANDFUL, RequestedLimits, default_floor
from permclust.problem.rows import KeptRows, RowMap
from permclust.problem.space import CoordinateSpace, SearchSpace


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
    memory_limit: int,
) -> SearchSpace:
    """Set outliers aside, and take a sample if the rest are too many."""

    def space_of(rows: Ints, metric: metrics.MetricSetting) -> SearchSpace:
        kept = KeptRows(data, metric, rows)
        if not objective.needs_matrix:
            return CoordinateSpace(RowMap(kept, np.arange(len(rows))))
        fewest = requested.n_clusters or requested.min_clusters or 2
        sample = sampling.choose(kept.metric, memory_limit, requested.most(len(rows)), fewest)
        return SearchSpace(RowMap(kept, sample))

    every_row = np.arange(data.shape[0])
    if objective.guards == "none" or requested.min_cluster_size == 1:
        space = space_of(every_row, metric)
    else:
        # What is far off or isolated is judged by straight lines, which some metrics stretch or shrink.
        straight = "euclidean" if metric in metrics.ALONG_THE_DATA else metric
        space = space_of(every_row, straight)
        outliers = space.row_map.rows[find_outliers(space.distances, requested.min_cluster_size)]
        if len(outliers):
            del space  # Two matrices are never held at once.
            space = space_of(np.delete(every_row, outliers), straight)
        if straight != metric:
            kept = KeptRows(data, metric, space.row_map.kept.rows)
            space = SearchSpace(RowMap(kept, space.row_map.sample), space.groups)

    if space.row_map.sampled and not objective.scores_any_rows:
        needed = 4 * len(space.row_map.kept.rows) ** 2
        raise MemoryError(f"the objective {objective.name} needs every distance: set memory_limit={needed:_}")
    if metric == "precomputed" and space.n_points == data.shape[0]:  # Let go of the caller's matrix.
        space.row_map.kept = KeptRows(space.distances, metric, every_row)
    return space


def limits_for_rows(space: SearchSpace, objective: Objective, requested: RequestedLimits) -> Limits:
    """The limits as they apply to all the rows that are kept."""
    n = len(space.row_map.kept.rows)
    guarded = objective.guards != "none"
    cap_is_default = not (requested.n_clusters or requested.max_clusters)
    looks_for_groups = guarded and cap_is_default and requested.min_cluster_size != 1
    most = requested.most(n, space.groups.count if looks_for_groups else 0)
    floor = default_floor(n, most) if guarded and not requested.min_cluster_size else 1
    distinct, fewest_copies = proximity.count_distinct(space.geometry, space.n_points, floor * most + 1)
    if distinct < min(floor * most, space.n_points):  # No default may force equal points apart.
        fewest = requested.n_clusters or requested.min_clusters or 2
        floor = min(floor, max(fewest_copies, distinct // most, min(2, distinct // fewest)))
    return requested.resolve(n, most, distinct, floor, len(space.row_map.outliers))


def limits_for_points(limits: Limits, row_map: RowMap) -> Limits:
    """The limits scaled down to a sample, if there is one."""
    if not row_map.sampled:
        return limits
    n_points = len(row_map.rows)
    floor = max(limits.floor * n_points // len(row_map.kept.rows), min(limits.floor, HANDFUL))
    return Limits(limits.fewest, min(limits.most, n_points // floor), floor)


def safeguards_for(space: SearchSpace, limits: Limits) -> Safeguards:
    """The islands are a point that makes up most of the data and, with k free, the small isolated groups."""
    original = space.groups.original
    commonest = np.flatnonzero(original == np.bincount(original).argmax())
    others = space.n_points - len(commonest)
    islands = []
    if limits.most > 1 and len(commonest) > others >= (limits.fewest - 1) * limits.floor:
        islands.append(commonest)
    small = space.groups.islands
    if limits.fewest < limits.most and len(small) + 2 <= limits.most:
        islands += small
    return Safeguards.of(space.distances, space.totals, original, islands)
