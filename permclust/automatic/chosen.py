"""From candidates to clusterings: the best, its alternatives, and the evidence for each."""

from dataclasses import replace

import numpy as np

from permclust import progress
from permclust.algorithms.kmeans import KMeans
from permclust.automatic import choice, evidence, repeats, scaling
from permclust.automatic.candidates import SAMPLE, Candidate, Survey
from permclust.automatic.posing import Clustering, Request, islanders_of, search
from permclust.automatic.preparation import Preparation
from permclust.automatic.searches import SAMPLE_PER_CLUSTER, Searches, range_of_k
from permclust.metrics import ALONG_THE_DATA
from permclust.metrics.base import Rows
from permclust.metrics.landmarks import FEW_DIMENSIONS
from permclust.metrics.neighbours import Scan
from permclust.problem import Problem
from permclust.reduction.points import Points
from permclust.reduction.sampling import SHOWN, some_of

_FEWEST_TO_LEARN = 30
_MOST_ALTERNATIVES = 3
_DIFFERENT = 0.8  # Partitions with a lower adjusted Rand index are plainly different.
_COMPARED = 100_000  # Rows, which give that index to two places.


def in_chosen_geometries(preparation: Preparation, problem: Problem, request: Request) -> list[Clustering]:
    """The best clustering of the stated ``problem`` and its alternatives; none if its rows are all equal."""
    kept, values = request.without(problem.space.kept, preparation.is_empty), problem.X
    counted = repeats.counted(kept.merged())
    fewest, most = range_of_k(problem, kept.n_rows)
    size = max(SAMPLE, SAMPLE_PER_CLUSTER * fewest)
    # The evidence counts a row once, whatever its weight.
    for_evidence = sample = _with_islands(some_of(repeats.rows_that_count(counted), size), problem, counted)
    if problem.sample_weight is not None:
        sample = _with_islands(repeats.sample_by_weight(counted, size), problem, counted)
    if not np.ptp(values[sample], axis=0).any():
        return []
    survey = Survey(values[sample], scaling.choose(values[sample], preparation.owners))
    preparation.disregard(survey.scaling.unrelated)
    if request.without(kept, preparation.is_empty) is not kept:
        return in_chosen_geometries(preparation, problem, request)
    searches = Searches(problem, kept, sample, request)
    candidates = []
    each_is_a_cluster = repeats.are_few(counted) and len(counted) <= most
    if len(sample) >= max(_FEWEST_TO_LEARN, 2 * fewest) and not each_is_a_cluster:
        with progress.bar("Choosing a geometry"):
            candidates = survey.candidates(fewest, min(most, len(sample) // 2))
        # k-means reads coordinates, so it cannot follow the shape metric.
        if survey.points.shape[1] <= FEW_DIMENSIONS and not isinstance(request.algorithm, KMeans):
            candidates.append(searches.shape_candidate(survey))
    candidates = [one for one in candidates if one.n_clusters > 1 and searches.suits_rules(one)]
    if fewest < most:
        candidates = _keeping_islands_apart(candidates, problem, sample) or candidates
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
    if for_evidence is not sample:
        survey = Survey(values[for_evidence], survey.scaling)
    return [_with_evidence(one, survey, for_evidence, gaps) for one in _still_distinct(found, kept)]


def _with_islands(sample: Rows, problem: Problem, counted: Points) -> Rows:
    """With enough rows of each small isolated group for it to be seen."""
    points = counted.owners[islanders_of(problem)]
    points = points[(points >= 0) & ~np.isin(counted.rows[points], sample)]
    points = np.unique(points)
    return np.append(sample, np.repeat(counted.rows[points], counted.weights.counts[points].clip(max=SHOWN)))


def _keeping_islands_apart(candidates: list[Candidate], problem: Problem, sample: Rows) -> list[Candidate]:
    """Those in which no island shares a cluster with other rows. A vote by agreement would hardly notice."""
    space = problem.space
    if not space.groups.islands:
        return candidates
    nearest_point = Scan(space.kept.metric, space.sample.points).nearest(space.kept.owners[sample])
    for island in space.groups.islands:
        inside = np.isin(nearest_point, island)
        candidates = [one for one in candidates if not np.isin(one.labels[~inside], one.labels[inside]).any()]
    return candidates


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


def _still_distinct(found: list[Clustering], kept: Points) -> list[Clustering]:
    """Without any alternative that its search took close to an earlier one."""
    rows = some_of(repeats.rows_that_count(kept), _COMPARED)
    labels = [clustering.result.labels[rows] for clustering in found]
    return [one for place, one in enumerate(found) if _differs(labels[place], labels[:place])]


def _differs(labels: Rows, others: list[Rows]) -> bool:
    return all(choice.agreement(labels, other) < _DIFFERENT for other in others)


def _with_evidence(clustering: Clustering, survey: Survey, sample: Rows, gaps: float) -> Clustering:
    result = clustering.result
    labels = result.labels[sample]
    points, curved = survey.unrounded[labels >= 0], result.metric in ALONG_THE_DATA
    verdict = evidence.verdict(max(gaps, evidence.significance(points, labels[labels >= 0], curved)))
    return replace(clustering, evidence=verdict)
