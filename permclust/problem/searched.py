"""From what was asked to the points that are searched."""

from dataclasses import replace
from functools import partial

import numpy as np

from permclust._support.arrays import Ints
from permclust._support.sparse import is_sparse
from permclust.constraints.rules import Rules
from permclust.metrics import EUCLIDEAN
from permclust.problem.contradictions import first_contradiction
from permclust.problem.specification import Specification, equal_sizes
from permclust.reduction import sampling
from permclust.reduction.points import Points
from permclust.reduction.reduce import Needs, reduce
from permclust.reduction.space import AffinitySpace, CoordinateSpace, SearchSpace


def search_space(points: Points, asked: Specification, required: Ints) -> SearchSpace:
    """Set outliers aside, and take a sample with the ``required`` points if the rest are too many."""
    if asked.constraints and points.weights.n_with_say < len(points):
        raise ValueError("a constraint of your own sees every row, so no sample_weight can be 0")
    if points.data.metric == "affinity":
        if points.weights.n_with_say < len(points):
            raise ValueError(
                "with an affinity matrix, no sample_weight can be 0: leave that row and column out"
            )
        return AffinitySpace(points, sampling.even(points.weights, len(points)))
    is_euclidean = points.metric_setting in EUCLIDEAN and not is_sparse(points.data.values)
    if not asked.objective.needs_matrix and (is_euclidean or asked.objective.needs_coordinates):
        return CoordinateSpace(points, sampling.even(points.weights, len(points)))
    rules = asked.rules.among(points.rows)
    fewest = max(asked.fewest, rules.fewest_clusters)
    # Between tight groups of memberships, a point on a border would pass for an outlier.
    is_bounded = points.embedding is not None and points.embedding.is_bounded
    needs = Needs(
        memory_limit=asked.memory_limit,
        fewest=fewest,
        most=asked.most and max(fewest, min(asked.most, len(points))),
        by_weight=not asked.counts_rows,
        pairs=np.concatenate([rules.must_link, rules.cannot_link]),
        required=np.append(required, rules.centres),
        min_cluster_size=asked.min_cluster_size,
        dispensable=partial(_dispensable, points, asked, rules)
        if asked.sets_aside and not is_bounded
        else None,
    )
    space = reduce(points, needs)
    if space.sampled and (plug_in := asked.needs_every_row):
        raise MemoryError(f"{plug_in} needs every distance: set memory_limit={4 * len(space.kept) ** 2:_}")

    is_whole_matrix = points.data.metric == "precomputed" and space.is_whole and space.kept.are_the_rows
    if is_whole_matrix and not asked.objective.needs_exact_distances:  # Let go of the caller's matrix.
        space.kept = replace(space.kept, data=replace(points.data, values=space.distances))
    return space


def _dispensable(points: Points, asked: Specification, rules: Rules, outliers: Ints) -> Ints:
    """Those of the ``outliers`` that no rule needs: none that is in a pair, and none if sizes need them."""
    if not asked.counts_rows and not asked.min_cluster_size:
        return outliers
    outliers = np.setdiff1d(outliers, rules.named)
    rest = rules.among(np.delete(np.arange(len(points)), outliers))
    sizes_are_equal = (
        asked.n_clusters is not None and rules.max_size == equal_sizes(rules.n, asked.n_clusters)[1]
    )
    lacks_rows = asked.fewest * (asked.min_cluster_size or 1) > rest.n
    return outliers[:0] if sizes_are_equal or lacks_rows or first_contradiction(rest, asked) else outliers
