"""Turns data and settings into a search space and its constraints."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from permclust import metrics
from permclust._support import memory
from permclust._support.arrays import Ints
from permclust.constraints.assignment import Assignment
from permclust.constraints.rules import Rules
from permclust.constraints.safeguards import Safeguards
from permclust.constraints.sizes import Limits
from permclust.objectives import Objective
from permclust.problem import proximity, sampling
from permclust.problem.contradictions import first_contradiction
from permclust.problem.outliers import find_outliers
from permclust.problem.requested import HANDFUL, RequestedLimits, default_floor
from permclust.problem.rows import KeptRows, RowMap
from permclust.problem.space import CoordinateSpace, SearchSpace

_COST_TABLES = 5  # The most arrays of k by n costs that a constrained climb holds at once.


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

    def space_of(rows: Ints, metric: metrics.MetricSetting) -> SearchSpace:
        kept = KeptRows(data, metric, rows)
        if not objective.needs_matrix:
            return CoordinateSpace(RowMap(kept, np.arange(len(rows))))
        fewest = requested.n_clusters or requested.min_clusters or 2
        fewest = max(fewest, rules.fewest_clusters)
        most = max(requested.most(len(rows)), fewest)
        sample = sampling.choose(kept.metric, memory_limit, most, fewest, np.searchsorted(rows, rules.named))
        return SearchSpace(RowMap(kept, sample))

    every_row = np.arange(data.shape[0])
    if objective.guards == "none" or requested.min_cluster_size == 1 or has_own_constraints:
        space = space_of(every_row, metric)
    else:
        # What is far off or isolated is judged by straight lines, which some metrics stretch or shrink.
        straight = "euclidean" if metric in metrics.ALONG_THE_DATA else metric
        space = space_of(every_row, straight)
        outliers = space.row_map.rows[find_outliers(space.distances, requested.min_cluster_size)]
        outliers = _dispensable(outliers, requested, rules)
        if len(outliers):
            del space  # Two matrices are never held at once.
            space = space_of(np.delete(every_row, outliers), straight)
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


def _dispensable(outliers: Ints, requested: RequestedLimits, rules: Rules) -> Ints:
    """Those of the ``outliers`` that no rule needs: none that is in a pair, and none if sizes need them."""
    if not len(outliers):
        return outliers
    outliers = np.setdiff1d(outliers, rules.named)
    rest = rules.among(np.delete(np.arange(rules.n), outliers), rules.max_size)
    fewest = requested.n_clusters or requested.min_clusters or 2
    are_equal = requested.n_clusters is not None and rules.max_size == -(-rules.n // fewest)
    lack_rows = fewest * (requested.min_cluster_size or 0) > rest.n or (rules.constraints and fewest > rest.n)
    if are_equal or lack_rows or first_contradiction(rest, requested):
        return outliers[:0]
    return outliers


def limits_for_rows(
    space: SearchSpace,
    objective: Objective,
    requested: RequestedLimits,
    rules: Rules,
    has_own_constraints: bool,
) -> Limits:
    """The limits as they apply to all the rows that are kept, for which ``rules`` are given."""
    n = len(space.row_map.kept.rows)
    guarded = objective.guards != "none"
    cap_is_default = not (requested.n_clusters or requested.max_clusters)
    looks_for_groups = guarded and cap_is_default and requested.min_cluster_size != 1
    most = requested.most(n, space.groups.count if looks_for_groups else 0)
    enough = rules.links.clusters_that_suffice(rules.ceiling) if rules.constraints else 0
    if cap_is_default:
        most = min(n, max(most, 2 * enough))
    has_default_floor = guarded and not requested.min_cluster_size and not has_own_constraints
    floor = default_floor(n, most) if has_default_floor else 1
    distinct, fewest_copies = proximity.count_distinct(space.geometry, space.n_points, floor * most + 1)
    if distinct < min(floor * most, space.n_points):  # No default may force equal points apart.
        fewest = requested.n_clusters or requested.min_clusters or 2
        floor = min(floor, max(fewest_copies, distinct // most, min(2, distinct // fewest)))
    if not rules.constraints:
        return requested.resolve(n, most, distinct, floor, len(space.row_map.outliers))

    k = requested.n_clusters or min(most, max(enough, requested.min_clusters or 2))
    if floor > 1 and not Assignment(rules.links, floor, rules.ceiling).finds_room(k):
        floor = 1
    if enough > 1:  # The rules may part equal rows.
        distinct = max(distinct, k)
    limits = requested.resolve(n, most, distinct, floor, len(space.row_map.outliers))
    most = min(limits.most, int(np.minimum(rules.links.weights, limits.floor).sum()) // limits.floor)
    return Limits(min(most, max(limits.fewest, rules.fewest_clusters)), most, limits.floor)


def limits_for_points(limits: Limits, row_map: RowMap) -> Limits:
    """The limits scaled down to a sample, if there is one."""
    if not row_map.sampled:
        return limits
    n_points = len(row_map.rows)
    floor = max(limits.floor * n_points // len(row_map.kept.rows), min(limits.floor, HANDFUL))
    return Limits(limits.fewest, min(limits.most, n_points // floor), floor)


def rules_for_points(rules: Rules, limits: Limits, row_map: RowMap) -> Rules:
    """The rules of the kept rows, scaled down to a sample if there is one."""
    if not row_map.sampled or rules.max_size is None:
        return rules.among(row_map.sample, rules.max_size)
    # The linked rows are all in the sample, so a cluster may hold more than its share of them.
    share = -(-rules.max_size * len(row_map.sample) // rules.n)
    return rules.among(row_map.sample, max(share, limits.floor, int(rules.links.weights.max())))


def check_room_for_costs(limits: Limits, n_points: int) -> None:
    """Refuse now if the costs by which points are assigned under rules would not fit in memory."""
    purpose = f"assigning {n_points:,} points to {limits.most:,} clusters under rules"
    memory.require(_COST_TABLES * 8 * limits.most * n_points, purpose, "fewer clusters need less")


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
