"""The metric "auto": which columns count, the answers that are chosen, and the evidence for each."""

from dataclasses import replace

import numpy as np

from permclust.automatic import evidence, relevance, repeats
from permclust.automatic.agreement import DIFFERENT, agreement
from permclust.automatic.choice import MOST_ALTERNATIVES, Choice, straight_lines
from permclust.automatic.posing import Clustering, Request, search
from permclust.automatic.preparation import Preparation
from permclust.automatic.sample import Sample
from permclust.automatic.scaling import Scales
from permclust.problem import Problem
from permclust.reduction.points import Points
from permclust.reduction.sampling import some_of

_FEWEST_TO_LEARN = 30
_COMPARED = 100_000  # Rows, which give the adjusted Rand index to two places.


def in_chosen_geometries(preparation: Preparation, stated: Problem, request: Request) -> list[Clustering]:
    """The best clustering of the ``stated`` problem and its alternatives; none if its rows are all equal."""
    kept = request.without(stated.space.kept, preparation.is_empty)
    sample = Sample(stated, kept)
    rows = stated.X[sample.rows]
    if not np.ptp(rows, axis=0).any():
        return []
    each_is_a_cluster = repeats.are_few(sample.counted) and len(sample.counted) < sample.allowed.stop
    keeps_all = each_is_a_cluster or preparation.is_projected  # Components are unrelated by design.
    unrelated = sample.rows[:0] if keeps_all else relevance.unrelated(rows, preparation.owners)
    if len(unrelated) and len(np.unique(np.delete(rows, unrelated, axis=1), axis=0)) < sample.allowed.start:
        unrelated = unrelated[:0]  # Without them, too few rows would differ.
    preparation.disregard(unrelated)
    if request.without(kept, preparation.is_empty) is not kept:
        return in_chosen_geometries(preparation, stated, request)

    scales = Scales(rows, preparation.owners, unrelated)
    choice = Choice(stated, kept, sample, request)
    found = []
    if len(rows) >= _FEWEST_TO_LEARN and sample.wanted and not each_is_a_cluster:
        found = choice.clusterings(scales)
    if all(_has_failed(one, request) for one in found):
        # With k free and no model to follow, a search has the most room to meet the rules.
        found.append(search(stated, kept, straight_lines(scales.usual()), request))
    best = next((one for one in found if not _has_failed(one, request)), found[0])
    found = [best, *(one for one in found if one is not best and one.result.feasible)]

    test = evidence.Test.of_prepared(stated.X, sample, preparation.owners, scales.usual())
    found = [replace(one, evidence=test.verdict(one.result, choice.crispness_of(one))) for one in found]
    if found[0].evidence == "none" and found[0].result.stop_reason != "interrupted":
        # A column that was left out may be all that there is.
        place = int(test.columns_agree)
        found[place:place] = choice.by_levels(preparation, unrelated, briefly=test.columns_agree)
    return _distinct(found, kept)[: 1 + MOST_ALTERNATIVES]


def _has_failed(clustering: Clustering, request: Request) -> bool:
    """Whether the default search ended on nothing feasible. A named search's answer stands as it is."""
    result = clustering.result
    return request.algorithm is None and not result.feasible and result.stop_reason != "interrupted"


def _distinct(found: list[Clustering], kept: Points) -> list[Clustering]:
    """Without any alternative that its search took close to an earlier one."""
    rows = some_of(repeats.rows_that_count(kept), _COMPARED)
    labels = [clustering.result.labels[rows] for clustering in found]
    return [
        one
        for place, one in enumerate(found)
        if all(agreement(labels[place], earlier) < DIFFERENT for earlier in labels[:place])
    ]
