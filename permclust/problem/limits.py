"""The limits on k and on the least size, with the defaults filled in."""

from dataclasses import replace

import numpy as np

from permclust._support.arrays import Ints
from permclust.constraints.assignment import Assignment
from permclust.constraints.rules import Rules
from permclust.constraints.sizes import Limits
from permclust.problem.specification import Specification
from permclust.reduction.isolation import FEWEST_ROWS
from permclust.reduction.reduce import clusters_shown_by
from permclust.reduction.space import SearchSpace


def limits_for_rows(space: SearchSpace, asked: Specification, rules: Rules) -> Limits:
    """The limits as they apply to all the rows that are kept, for which ``rules`` are given."""
    kept = space.kept
    n = kept.n_rows if space.sampled or space.is_whole else int(space.weights.counts.sum())
    enough = rules.links.clusters_that_suffice(rules.ceiling) if rules.constraints else 0
    enough = max(enough, rules.fewest_clusters if rules.constraints else 0)
    most = min(n, asked.most or max(_default_cap(space, asked, n), 2 * enough))
    has_default_floor = asked.guards != "none" and not asked.min_cluster_size and not asked.constraints
    floor = _default_floor(n, most) if has_default_floor else 1
    distinct, fewest_copies = space.count_distinct(floor * most + 1)
    if floor > 1:
        floor = min(
            floor, _room_for_groups(space), _room_for_copies(space, asked, most, distinct, fewest_copies)
        )
    if not rules.constraints:
        return _checked(asked, space, most, distinct, floor)

    if rules.loads is not None:
        most = max(1, min(most, rules.loads.most_clusters))
    k = asked.n_clusters or min(most, max(enough, asked.fewest))
    if floor > 1 and (
        rules.are_territories or not Assignment(rules.links, floor, rules.ceiling).finds_room(k)
    ):
        floor = 1
    if enough > 1:  # The rules may part equal rows.
        distinct = max(distinct, min(k, space.n_points))
    limits = _checked(asked, space, most, distinct, floor)
    most = min(limits.most, int(np.minimum(rules.links.weights, limits.floor).sum()) // limits.floor)
    return Limits(min(most, max(limits.fewest, rules.fewest_clusters)), most, limits.floor)


def limits_for_points(limits: Limits, space: SearchSpace) -> Limits:
    """The limits scaled down to the points in the search, of which any even share must fill a cluster."""
    counts = space.weights.counts
    floor = min(limits.floor, int(counts.min()) * max(1, space.n_points // limits.fewest))
    if space.is_whole:
        return replace(limits, floor=floor)
    share = limits.floor * space.n_points // len(space.kept)
    floor = min(floor, max(share, FEWEST_ROWS))
    return Limits(limits.fewest, min(limits.most, int(counts.sum()) // floor), floor)


def dominant_points(space: SearchSpace) -> Ints:
    """The copies of a point that has most of the mass, if there is one."""
    original = space.groups.original
    masses = np.bincount(original, space.weights.frequencies)
    return np.flatnonzero((original == masses.argmax()) & (2 * masses.max() > masses.sum()))


def _default_cap(space: SearchSpace, asked: Specification, n_rows: int) -> int:
    looks_for_groups = asked.guards != "none" and asked.min_cluster_size != 1
    plain_groups = space.groups.count if looks_for_groups else 0
    n = len(space.kept.merged()) if asked.ties_are_rounding else n_rows
    return asked.default_cap(n, plain_groups, clusters_shown_by(space.n_points))


def _default_floor(n: int, most: int) -> int:
    """The fewest rows of a cluster, or fewer where that would be a tenth of all, or half the mean size."""
    return min(n, max(2, min(FEWEST_ROWS, n // 10, n // (2 * most))))


def _room_for_groups(space: SearchSpace) -> int:
    """The floor under which a few heavy rows that are isolated, or that dominate, can be a cluster."""
    if space.kept.row_weights.given is None:
        return FEWEST_ROWS
    groups = [*space.groups.isolated, dominant_points(space)]
    return int(
        min((space.weights.counts[group].sum() for group in groups if len(group)), default=FEWEST_ROWS)
    )


def _room_for_copies(
    space: SearchSpace, asked: Specification, most: int, distinct: int, fewest_copies: int
) -> int:
    """The floor under which no equal rows need be parted, given how many points are ``distinct``."""
    if distinct == space.weights.counts.sum():
        return FEWEST_ROWS
    if_each_stands_alone = fewest_copies
    if_shared_out_evenly = distinct // most
    if_in_pairs = min(2, distinct // asked.fewest)
    return max(if_each_stands_alone, if_shared_out_evenly, if_in_pairs)


def _checked(
    asked: Specification, space: SearchSpace, most: int, distinct: int, default_floor: int
) -> Limits:
    """The limits for points of which ``distinct`` differ. Refuses those that cannot be met."""
    n, set_aside = space.kept.n_rows, len(space.kept.set_aside)
    floor = int(asked.min_cluster_size or default_floor)
    name = "n_clusters" if asked.n_clusters else "min_clusters"
    needed = int(asked.n_clusters or asked.min_clusters or 1)

    hint = f" once {set_aside} far-off points are set aside" if set_aside else ""
    if set_aside or (not asked.min_cluster_size and floor > 1 and needed <= distinct):
        hint += "; min_cluster_size=1 keeps every point, and lets it stand alone"
    if needed > n:
        raise ValueError(f"{name}={needed} is more than the {n} points{hint}")
    if needed > distinct:
        words = {1: "is only one distinct point", 2: "are only two distinct points"}
        count = words.get(distinct, f"are only {distinct} distinct points")
        with_say = "" if space.sampled or space.is_whole else " whose sample_weight is not 0"
        raise ValueError(f"{name}={needed}, but there {count}{with_say}{hint}")
    if asked.min_cluster_size and not (asked.n_clusters or asked.min_clusters) and floor > 1:
        needed = min(2, most)
    if needed * floor > n:
        raise ValueError(f"{name}={needed} times min_cluster_size={floor} is more than {n} points{hint}")

    most = int(min(most, distinct, n // floor))
    may_be_one = asked.min_clusters == 1 and asked.guards == "none"
    return Limits(int(asked.n_clusters or min(most, needed if may_be_one else max(2, needed))), most, floor)
