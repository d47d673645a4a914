"""The one entry to clustering for someone with data, which the estimator and the command share."""

import math
import secrets
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permclust import progress
from permclust.algorithms.kmeans import KMeans
from permclust.automatic import choice, evidence, scaling
from permclust.automatic.candidates import SAMPLE, Candidate, Survey, sample_of
from permclust.automatic.geometry import Geometry
from permclust.automatic.posing import Clustering, Request, search
from permclust.automatic.preparation import Table
from permclust.automatic.stated import evidence_for
from permclust.metrics import ALONG_THE_DATA, Gower, MetricSetting, name_of
from permclust.metrics.base import Rows
from permclust.metrics.landmarks import FEW_DIMENSIONS
from permclust.problem import Problem
from permclust.problem.contradictions import first_contradiction
from permclust.problem.requested import RequestedLimits
from permclust.result import SILHOUETTES, Result
from permclust.stop import Stop

_SAMPLE_PER_CLUSTER = 5
_FEWEST_TO_LEARN = 30
_SMALL_MATRIX = 4 * 2500**2  # Bytes. Where the geometry all but fixes the clusters, a sample will do.
_MOST_ALTERNATIVES = 3
_DIFFERENT = 0.8  # Partitions with a lower adjusted Rand index are plainly different.
_BRIEF = Stop(evaluations=5)  # An alternative starts from its candidate, and needs only a polish.


@dataclass(frozen=True)
class Answer:
    """The clusters, whether they are really separate, and other ways to divide the rows.

    Attributes
    ----------
    problem
        The problem as it was stated, which holds the checked data. For "auto" it is Euclidean, and
        holds the prepared rows: gaps are filled, indicators added, and a sparse matrix is projected.
    best
        Its result's ``stop_reason`` is "interrupted" if Ctrl-C ended the search.
    alternatives
        Up to three, the best first. Only "auto" has any.
    """

    problem: Problem
    best: Clustering
    alternatives: tuple[Clustering, ...] = ()


def find_clusters(X: Any, request: Request) -> Answer:
    """Cluster the rows of ``X``. The request's metric may be "auto". Each result has its ``evidence``."""
    if request.seed is None:  # One seed for every search, so that it replays the whole answer.
        request = replace(request, seed=secrets.randbits(48))
    with progress.shown(request.progress):
        if request.settings.get("metric", "auto") != "auto":
            problem = Problem(X, **request.but(metric=_named_metric(request)).settings)
            result = request.solve(problem)
            return Answer(problem, Clustering(replace(result, evidence=evidence_for(problem, result))))
        table = Table(X, request.categories)
        problem, found = _automatic(table, request.but(metric="euclidean"))
    best, *alternatives = (_in_terms_of(table, clustering) for clustering in found)
    return Answer(problem, best, tuple(alternatives))


def _named_metric(request: Request) -> MetricSetting:
    metric = request.settings["metric"]
    if not request.categories:
        return metric
    if name_of(metric) != "gower":
        raise ValueError(f'the metric {name_of(metric)!r} cannot use categories; use "auto" or "gower"')
    return Gower((*request.categories, *(metric.categories if isinstance(metric, Gower) else ())))


def _in_terms_of(table: Table, clustering: Clustering) -> Clustering:
    """From a clustering of the prepared rows to one of the user's own."""
    assert clustering.geometry is not None
    result, geometry = clustering.result, replace(clustering.geometry, preparation=table.preparation)
    if geometry.name == "euclidean" and not table.keeps_columns:
        geometry = replace(geometry, name="scaled")
    result = replace(
        result,
        metric=geometry.name,
        geometry=str(geometry),
        centroids=table.centroids(result.labels),
        notes=(*table.notes(result.labels), *result.notes),
    )
    return Clustering(result, geometry)


def _automatic(table: Table, request: Request) -> tuple[Problem, list[Clustering]]:
    """The stated problem, and clusterings of the prepared rows, the best first."""
    settings = request.settings
    # Another objective's value, and a decoder's lengths, are meant in the data's own units.
    is_free = settings.get("objective", "silhouette") in SILHOUETTES and settings.get("decoder") is None
    # The problem checks the settings, and finds the outliers.
    problem = Problem(table.rows, **(_sparing(request) if is_free else request).settings)
    # Pairs may have come from an iterator, which is now spent.
    request = request.but(**{name: problem.settings[name] for name in ("must_link", "cannot_link")})
    kept = ~table.is_empty | bool(settings.get("constraints"))  # A user's constraint sees every row.
    kept[request.rules(len(kept)).named] = True
    if is_free and problem.max_clusters > 1:
        bulk = kept.copy()
        bulk[problem.outliers] = False
        if found := _in_chosen_geometries(table, problem, bulk, request):
            return problem, found
    plain = Geometry("euclidean")
    result = request.solve(problem) if kept.all() else search(problem, kept, plain, request).result
    return problem, [Clustering(replace(result, evidence=evidence_for(problem, result)), plain)]


def _in_chosen_geometries(
    table: Table, problem: Problem, kept: NDArray[np.bool_], request: Request
) -> list[Clustering]:
    """The best clustering of the ``kept`` rows and its alternatives; none if those rows are all equal."""
    fewest, most = _range_of_k(request, int(kept.sum()))
    sample = sample_of(np.flatnonzero(kept), max(SAMPLE, _SAMPLE_PER_CLUSTER * fewest))
    rows = table.rows[sample]
    if not np.ptp(rows, axis=0).any():
        return []
    survey = Survey(rows, scaling.choose(rows, table.owners))
    searches = _Searches(problem, kept, sample, request)
    candidates = []
    if len(sample) >= max(_FEWEST_TO_LEARN, 2 * fewest):
        with progress.bar("Choosing a geometry"):
            candidates = survey.candidates(fewest, min(most, len(sample) // 2))
        # k-means reads coordinates, so it cannot follow the shape metric.
        if survey.points.shape[1] <= FEW_DIMENSIONS and not isinstance(request.algorithm, KMeans):
            candidates.append(searches.shape_candidate(survey))
    candidates = [one for one in candidates if one.n_clusters > 1 and searches.suits_rules(one)]
    found = []
    if candidates:
        winner, *others = _distinct(choice.ranked(survey, candidates))
        alternatives = [searches.briefly(other) for other in others]  # First, so that Ctrl-C loses nothing.
        found = [searches.fully(winner), *alternatives]
    if all(_has_failed(one.result, request) for one in found):
        # With k free and no model to follow, a search has the most room to meet the rules.
        found.append(search(problem, kept, survey.straight(), request))
    found = [one for one in found if not _has_failed(one.result, request)] or found[:1]
    scores = [one.merit for one in candidates if one.family == "shape"]
    gaps = evidence.from_shape(max(scores, default=0.0), len(sample))
    return [_with_evidence(one, survey, sample, gaps) for one in _still_distinct(found)]


def _has_failed(result: Result, request: Request) -> bool:
    """Whether a search ran to its end, and did not meet the rules that the user gave."""
    return request.has_rules and not result.feasible and result.stop_reason != "interrupted"


class _Searches:
    """Runs the permutation search for the candidates of one ``sample`` of the ``kept`` rows."""

    def __init__(self, stated: Problem, kept: NDArray[np.bool_], sample: Rows, request: Request) -> None:
        self._stated, self._kept, self._sample, self._request = stated, kept, sample, request
        self._by_default = replace(request, algorithm=None, stop=None)
        self._shape: Clustering | None = None
        rules = request.rules(len(kept))
        self._rules = rules.among(np.flatnonzero(kept), rules.max_size)

    def shape_candidate(self, survey: Survey) -> Candidate:
        """The clusters of all rows in the shape metric, since a sample would thin out their curves."""
        geometry = Geometry("shape", survey.scaling)
        self._shape = _whole(search(self._stated, self._kept, geometry, self._by_default))
        result = self._shape.result
        labels = np.unique(result.labels[self._sample].clip(0), return_inverse=True)[1]
        return survey.candidate("shape", labels, geometry, result.score)

    def suits_rules(self, candidate: Candidate) -> bool:
        """Whether the rules allow its k, and its clusters are large enough that repair keeps them."""
        floor = self._request.settings.get("min_cluster_size")
        if first_contradiction(self._rules, RequestedLimits(candidate.n_clusters, None, None, floor)):
            return False
        smallest = np.bincount(candidate.labels).min() * self._kept.sum() / len(self._sample)
        return bool(2 * smallest >= (floor or 0))

    def fully(self, candidate: Candidate) -> Clustering:
        """The user's search, at the candidate's level."""
        return self._search(candidate, self._request)

    def briefly(self, candidate: Candidate) -> Clustering:
        """A short run of the default search, at the candidate's level."""
        if candidate.family == "shape":
            return self._search(candidate, self._by_default)
        return _whole(self._search(candidate, replace(self._by_default, stop=_BRIEF)))

    def _search(self, candidate: Candidate, request: Request) -> Clustering:
        if candidate.family == "shape" and self._shape and request.algorithm is request.stop is None:
            return self._shape
        k, n = candidate.n_clusters, int(self._kept.sum())
        fewest, most = _range_of_k(request, n)
        if candidate.geometry.model is not None:
            request = _sparing(request)
        elif candidate.family != "shape" and len(self._sample) < n and fewest < most:
            # The sample may have missed some of very many small clusters.
            missed = math.floor(2 * k * math.exp(-len(self._sample) / k))
            request = request.but(min_clusters=k, max_clusters=min(most, k + missed))
            return search(self._stated, self._kept, candidate.geometry, request)
        request = request.but(n_clusters=k, min_clusters=None, max_clusters=None)
        return search(self._stated, self._kept, candidate.geometry, request)


def _whole(clustering: Clustering) -> Clustering:
    """Pass Ctrl-C on from a search that is not the last, whose best so far is no answer."""
    if clustering.result.stop_reason == "interrupted":
        raise KeyboardInterrupt
    return clustering


def _range_of_k(request: Request, n: int) -> tuple[int, int]:
    settings = request.settings
    fewest = settings.get("n_clusters") or settings.get("min_clusters") or 2
    most = settings.get("n_clusters") or settings.get("max_clusters") or n
    for_sizes = math.ceil(n / (settings.get("max_cluster_size") or n))
    return max(2, fewest, for_sizes), min(most, n // (settings.get("min_cluster_size") or 1))


def _sparing(request: Request) -> Request:
    """The request with a small matrix, unless that could not hold its clusters or serve its rules."""
    if request.has_rules:
        return request
    fewest = request.settings.get("n_clusters") or request.settings.get("min_clusters") or 2
    enough = max(_SMALL_MATRIX, 4 * (4 * _SAMPLE_PER_CLUSTER * fewest) ** 2)
    return request.but(memory_limit=min(enough, request.settings.get("memory_limit", enough)))


def _distinct(ranked: list[Candidate]) -> list[Candidate]:
    """The first candidate, and the next few that differ plainly from all before them."""
    chosen: list[Candidate] = []
    for one in ranked:
        if len(chosen) <= _MOST_ALTERNATIVES and _differs(one.labels, [other.labels for other in chosen]):
            chosen.append(one)
    return chosen


def _still_distinct(found: list[Clustering]) -> list[Clustering]:
    """Without any alternative that its search took close to an earlier one."""
    labels = [clustering.result.labels for clustering in found]
    return [one for place, one in enumerate(found) if _differs(labels[place], labels[:place])]


def _differs(labels: Rows, others: list[Rows]) -> bool:
    return all(choice.agreement(labels, other) < _DIFFERENT for other in others)


def _with_evidence(clustering: Clustering, survey: Survey, sample: Rows, gaps: float) -> Clustering:
    result = clustering.result
    labels = result.labels[sample]
    points, curved = survey.unrounded[labels >= 0], result.metric in ALONG_THE_DATA
    verdict = evidence.verdict(max(gaps, evidence.significance(points, labels[labels >= 0], curved)))
    return replace(clustering, result=replace(result, evidence=verdict))
