"""Turns data and settings into a search space and its constraints."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from permclust import metrics
from permclust._support.arrays import Ints
from permclust.constraints.safeguards import Guarded, Safeguards
from permclust.constraints.sizes import Limits
from permclust.objectives import Objective
from permclust.problem import isolation, proximity, sampling
from permclust.problem.requested import HANDFUL, RequestedLimits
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
) -> tuple[SearchSpace, isolation.Isolation]:
    """Set outliers aside, and take a sample if the rest are too many. Also returns the isolated groups."""

    def space_of(rows: Ints, metric: metrics.MetricSetting) -> SearchSpace:
        kept = KeptRows(data, metric, rows)
        if not objective.needs_matrix:
            return CoordinateSpace(RowMap(kept, np.arange(len(rows))))
        fewest = requested.n_clusters or requested.min_clusters or 2
        sample = sampling.choose(kept.metric, memory_limit, requested.most(len(rows)), fewest)
        return SearchSpace(RowMap(kept, sample))

    every_row = np.arange(len(data))
    if objective.guards == "none" or requested.min_cluster_size == 1:
        space, found = space_of(every_row, metric), isolation.NOTHING
    else:
        # Whether a point is far off is judged by straight lines, which some metrics stretch or shrink.
        straight = "euclidean" if metric in metrics.ALONG_THE_DATA else metric
        space = space_of(every_row, straight)
        found = isolation.survey(space.distances, requested.min_cluster_size).in_rows(space.row_map.rows)
        if len(found.outliers) or straight != metric:
            del space  # Two matrices are never held at once.
            space = space_of(np.delete(every_row, found.outliers), metric)

    if space.row_map.sampled and not objective.scores_any_rows:
        needed = 4 * len(space.row_map.kept.rows) ** 2
        raise MemoryError(f"the objective {objective.name} needs every distance: set memory_limit={needed:_}")
    if metric == "precomputed" and space.n_points == len(data):  # Let go of the caller's matrix.
        space.row_map.kept = KeptRows(space.distances, metric, every_row)
    return space, found


def limits_for_rows(
    space: SearchSpace, found: isolation.Isolation, objective: Objective, requested: RequestedLimits
) -> Limits:
    """The limits as they apply to all the rows that are kept."""
    n = len(space.row_map.kept.rows)
    most = requested.most(n)
    distinct, fewest_copies = proximity.count_distinct(space.geometry, space.n_points, most + 1)
    smallest_group = found.smallest_group or n
    if distinct <= most < n:  # Each distinct point can be a cluster, so no default may part its copies.
        smallest_group = min(smallest_group, fewest_copies)
    floor = 1 if objective.guards == "none" else requested.default_floor(n, smallest_group)
    return requested.resolve(n, distinct, floor, len(space.row_map.outliers))


def limits_for_points(limits: Limits, row_map: RowMap) -> Limits:
    """The limits scaled down to a sample, if there is one."""
    if not row_map.sampled:
        return limits
    n_points = len(row_map.rows)
    floor = max(limits.floor * n_points // len(row_map.kept.rows), min(limits.floor, HANDFUL))
    return Limits(limits.fewest, min(limits.most, n_points // floor), floor)


def safeguards_for(row_map: RowMap, found: isolation.Isolation, limits: Limits) -> Safeguards:
    islands = [np.flatnonzero(np.isin(row_map.rows, rows)) for rows in found.islands]
    islands = [points for points in islands if len(points) >= limits.floor]
    if limits.fewest == limits.most or len(islands) + 2 > limits.most:
        islands = []
    members = np.concatenate([np.zeros(0, dtype=np.int64), *islands])
    return Safeguards(Guarded(members, np.cumsum([0, *map(len, islands)])))
