"""Decides which points are in the search: all but the outliers, or a sample of those."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from permclust._support import memory
from permclust._support.arrays import NO_ROWS, Ints, Matrix
from permclust.metrics import ALONG_THE_DATA
from permclust.reduction import sampling
from permclust.reduction.isolation import FAR, FEWEST_ROWS, find_outliers
from permclust.reduction.points import Points
from permclust.reduction.sampling import Sample, Screen
from permclust.reduction.space import SearchSpace

USUAL_SIZE = 5000
POINTS_PER_CLUSTER = 20  # Enough to show where a cluster lies, and how wide it is.
_FEWEST_CLUSTERS = 10  # A sample must have room for at least this many of the smallest clusters.
_CROWDED = 2 / 3  # With less of the usual points for each group that it shows, a sample has missed others.
_WORTH_SAMPLING = 0.5  # A larger share of the points would save little.


@dataclass(frozen=True, eq=False)
class Needs:
    """What a problem needs of the points in its search.

    Attributes
    ----------
    memory_limit
        Bytes for their matrix.
    fewest, most
        A sample must have room for the fewest clusters, and suits the most if memory allows. With None for
        those, it grows while the data has more plain groups than it can show.
    by_weight
        Whether heavy points may be likelier to be drawn. Rules on sizes need a fair share of the rows.
    pairs, required
        Points that a sample should hold: as many whole pairs as there is room for, and all of the others.
    min_cluster_size, dispensable
        A group of this size is no outlier; and of the outliers, ``dispensable`` gives those to set aside.
        With None, none is looked for.
    """

    memory_limit: int
    fewest: int
    most: int | None
    by_weight: bool
    pairs: Ints
    required: Ints
    min_cluster_size: int | None
    dispensable: Callable[[Ints], Ints] | None


def reduce(points: Points, needs: Needs) -> SearchSpace:
    """Set outliers aside, and take a sample if the rest are too many."""
    if needs.dispensable and points.metric_setting in ALONG_THE_DATA:
        # What is far off or isolated is judged by straight lines, which these metrics stretch or shrink.
        straight = reduce(replace(points, metric_setting="euclidean"), needs)
        kept = replace(straight.kept, metric_setting=points.metric_setting)
        return SearchSpace(kept, straight.sample, straight.groups)

    usual = needs.most or 2 * needs.fewest
    may_grow = needs.most is None and needs.dispensable is not None
    sample, has_grown = _sample(points, needs, usual, may_grow)
    space = _without_outliers(points, sample, needs)
    if not (may_grow and space.sampled):
        return space
    n_groups = space.groups.count
    if space.n_points < _CROWDED * POINTS_PER_CLUSTER * n_groups or (has_grown and not n_groups):
        del space  # Two matrices are never held at once.
        sample, _ = _sample(points, needs, max(usual, n_groups), may_grow=False)
        return _without_outliers(points, sample, needs)
    return space


def smaller_space(space: SearchSpace, most: int, by_weight: bool, named: Ints) -> SearchSpace | None:
    """A sample of a space, with its ``named`` points, if one that shows ``most`` clusters is much smaller."""
    size = max(space.first_sample, POINTS_PER_CLUSTER * most)
    if size + len(named) >= _WORTH_SAMPLING * space.n_points:
        return None
    groups = space.known_groups
    needed = np.append(named, groups.some_islanders() if groups else NO_ROWS)
    sample = sampling.even(space.kept.weights, size, by_weight).including(space.sample.points[needed])
    places = space.sample.points.searchsorted(sample.points)
    return type(space)(space.kept, sample, groups and groups.among(places))


def clusters_shown_by(n_points: int) -> int:
    """The most clusters that a search of so many points looks for by default. It binds only a sample."""
    return max(USUAL_SIZE, n_points) // POINTS_PER_CLUSTER


def _sample(points: Points, needs: Needs, n_clusters: int, may_grow: bool) -> tuple[Sample, bool]:
    """Every point if their matrix fits, and otherwise a sample; and whether that has grown."""
    weights, room = points.weights, math.isqrt(needs.memory_limit // 4)
    if weights.n_with_say <= room:
        return sampling.even(weights, room), False
    least = min(weights.n_with_say, FEWEST_ROWS * max(_FEWEST_CLUSTERS, needs.fewest))
    if room < least:
        raise MemoryError(
            f"the smallest useful sample, of {least:,} points, needs {memory.text(4 * least**2)} "
            f"for its distances, but memory_limit is {memory.text(needs.memory_limit)}"
        )

    n_pairs = min(USUAL_SIZE, room // 2, room - least) // 2
    named = np.unique(needs.pairs[sampling.some_of(np.arange(len(needs.pairs)), n_pairs)])
    room -= len(named)
    largest = room - int(sampling.FAR_SHARE * room)
    size = usual = min(largest, max(USUAL_SIZE, POINTS_PER_CLUSTER * n_clusters))
    sample = sampling.even(weights, size, needs.by_weight)
    if points.embedding is None or not points.embedding.is_bounded:
        screen = Screen(points.metric, sample)
        while may_grow and size < largest and screen.is_too_thin:
            size = min(2 * size, largest)
            screen = Screen(points.metric, sampling.even(weights, size, needs.by_weight))
        sample = screen.with_far_points()
    sample = sample.including(np.append(named, needs.required))
    return replace(sample, far=np.setdiff1d(sample.far, named)), size > usual


def _without_outliers(points: Points, sample: Sample, needs: Needs) -> SearchSpace:
    space = SearchSpace(points, sample)
    if needs.dispensable is None:
        return space
    outliers = sample.points[find_outliers(space.distances, space.worth, needs.min_cluster_size)]
    outliers = needs.dispensable(outliers) if len(outliers) else outliers
    if not len(outliers) and not len(sample.far):
        return space
    remaining = np.setdiff1d(sample.points, np.append(outliers, _tail(space)))
    if len(remaining) == space.n_points:
        return space
    kept = points.without(outliers)
    if 4 * kept.weights.n_with_say**2 <= needs.memory_limit:
        return SearchSpace(kept, sampling.even(kept.weights, len(kept)))
    return SearchSpace(kept, Sample(kept.owners[points.rows[remaining]], kept.weights, sample.threshold))


def _tail(space: SearchSpace) -> Ints:
    """The far points of a sample that are no group of their own, but the end of a long tail.

    They would pass for a cluster, since the sample has too few of the points that lead up to them.
    """
    sample = space.sample
    if not len(sample.far):
        return NO_ROWS
    is_far, groups = np.isin(sample.points, sample.far), space.groups
    with_far_points = [group for group in groups.plain if is_far[group].mean() > 1 / 2]
    apart = [*groups.isolated, *(group for group in with_far_points if _is_tight(group, space.distances))]
    is_far[np.concatenate([NO_ROWS, *apart])] = False
    return sample.points[is_far]


def _is_tight(group: Ints, distances: Matrix) -> bool:
    """Whether the gap is wide beside the group's own width. Next to another island, only that shows."""
    from_group = distances[group]
    return bool(np.delete(from_group, group, axis=1).min() > FAR * from_group[:, group].max())
