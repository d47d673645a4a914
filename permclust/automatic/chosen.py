"""From candidates to clusterings: the best, its alternatives, and the evidence for each."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from permclust import progress
from permclust.algorithms.kmeans import KMeans
from permclust.automatic import choice, evidence, islands, scaling
from permclust.automatic.candidates import SAMPLE, Candidate, Survey
from permclust.automatic.posing import Clustering, Request, search
from permclust.automatic.preparation import Table
from permclust.automatic.searches import SAMPLE_PER_CLUSTER, Searches, range_of_k
from permclust.metrics import ALONG_THE_DATA
from permclust.metrics.base import Rows
from permclust.metrics.landmarks import FEW_DIMENSIONS
from permclust.problem import Problem

_FEWEST_TO_LEARN = 30
_MOST_ALTERNATIVES = 3
_DIFFERENT = 0.8  # Partitions with a lower adjusted Rand index are plainly different.
_COMPARED = 100_000  # Rows, which give that index to two places.


def in_chosen_geometries(
    table: Table, problem: Problem, kept: NDArray[np.bool_], request: Request
) -> list[Clustering]:
    """The best clustering of the ``kept`` rows and its alternatives; none if those rows are all equal."""
    fewest, most = range_of_k(request, int(kept.sum()))
    sample = islands.sample_with(problem, kept, max(SAMPLE, SAMPLE_PER_CLUSTER * fewest))
    rows = table.rows[sample]
    if not np.ptp(rows, axis=0).any():
        return []
    survey = Survey(rows, scaling.choose(rows, table.owners))
    table.disregard(survey.scaling.unrelated)
    is_blank = kept & table.is_empty & ~request.required(len(kept))
    if is_blank.any():
        return in_chosen_geometries(table, problem, kept & ~is_blank, request)
    searches = Searches(problem, kept, sample, request)
    candidates = []
    if len(sample) >= max(_FEWEST_TO_LEARN, 2 * fewest):
        with progress.bar("Choosing a geometry"):
            candidates = survey.candidates(fewest, min(most, len(sample) // 2))
        # k-means reads coordinates, so it cannot follow the shape metric.
        if survey.points.shape[1] <= FEW_DIMENSIONS and not isinstance(request.algorithm, KMeans):
            candidates.append(searches.shape_candidate(survey))
    candidates = [one for one in candidates if one.n_clusters > 1 and searches.suits_rules(one)]
    if fewest < most:
        candidates = islands.keeping_apart(candidates, problem, rows) or candidates
    found = []
    if candidates:
        winner, *others = _distinct(choice.ranked(survey, candidates))
        alternatives = [searches.briefly(other) for other in others]  # First, so that Ctrl-C loses nothing.
        found = [searches.fully(winner), *alternatives]
    if not found or all(_has_failed(one, request) for one in found):
        # With k free and no model to follow, a search has the most room to meet the rules.
        found.append(search(problem, kept, survey.straight(), request))
    best = next((one for one in found if not _has_failed(one, request)), found[0])
    found = [best, *(one for one in found if one is not best and one.result.feasible)]
    scores = [one.merit for one in candidates if one.family == "shape"]
    gaps = evidence.from_shape(max(scores, default=0.0), len(sample))
    return [_with_evidence(one, survey, sample, gaps) for one in _still_distinct(found)]


def _has_failed(clustering: Clustering, request: Request) -> bool:
    """Whether the default search ended on nothing feasible. A named search's answer stands as it is."""
    result = clustering.result
    return request.algorithm is None and not result.feasible and result.stop_reason != "interrupted"


def _distinct(ranked: list[Candidate]) -> list[Candidate]:
    """The first candidate, and the next few that differ plainly from all before them."""
    chosen: list[Candidate] = []
    for one in ranked:
        if len(chosen) <= _MOST_ALTERNATIVES and _differs(one.labels, [other.labels for other in chosen]):
            chosen.append(one)
    return chosen


def _still_distinct(found: list[Clustering]) -> list[Clustering]:
    """Without any alternative that its search took close to an earlier one."""
    labels = [
        clustering.result.labels[:: 1 + len(clustering.result.labels) // _COMPARED] for clustering in found
    ]
    return [one for place, one in enumerate(found) if _differs(labels[place], labels[:place])]


def _differs(labels: Rows, others: list[Rows]) -> bool:
    return all(choice.agreement(labels, other) < _DIFFERENT for other in others)


def _with_evidence(clustering: Clustering, survey: Survey, sample: Rows, gaps: float) -> Clustering:
    result = clustering.result
    labels = result.labels[sample]
    points, curved = survey.unrounded[labels >= 0], result.metric in ALONG_THE_DATA
    verdict = evidence.verdict(max(gaps, evidence.significance(points, labels[labels >= 0], curved)))
    return replace(clustering, result=replace(result, evidence=verdict))
