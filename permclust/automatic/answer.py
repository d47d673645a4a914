"""The one entry to clustering for someone with data, which the estimator and the command share."""

import math
import secrets
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permclust import progress
from permclust.algorithms.kmeans import KMeans
from permclust.automatic import choice, components, evidence, scaling
from permclust.automatic.candidates import Candidate, Survey
from permclust.automatic.geometry import Geometry
from permclust.automatic.posing import Clustering, Request, search
from permclust.metrics import ALONG_THE_DATA
from permclust.metrics.base import Rows
from permclust.metrics.euclidean import Points
from permclust.metrics.landmarks import FEW_DIMENSIONS
from permclust.problem import Problem
from permclust.result import SILHOUETTES, Result
from permclust.stop import Stop

_SAMPLE = 2000  # Rows on which the choice is made and the evidence weighed. Both cost its square.
_MATRIX_SAMPLE = 800  # The same for a precomputed matrix, which costs its cube.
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
        The problem as it was stated, which holds the checked data. It is Euclidean for "auto".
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
    settings = request.settings
    with progress.shown(request.progress):
        if settings.get("metric", "auto") != "auto":
            return _as_stated(Problem(X, **settings), request)
        request = request.but(metric="euclidean")
        # Another objective's value, and a decoder's lengths, are meant in the data's own units.
        if settings.get("objective", "silhouette") not in SILHOUETTES or settings.get("decoder") is not None:
            return _as_stated(Problem(X, **request.settings), request)
        problem = Problem(X, **_sparing(request).settings)  # It checks the settings, and finds the outliers.
        if problem.max_clusters == 1:
            return _as_stated(problem, request)
        return _automatic(problem, request)


def _as_stated(problem: Problem, request: Request) -> Answer:
    result = request.solve(problem)
    return Answer(problem, Clustering(replace(result, evidence=_evidence_in_metric(problem, result))))


def _evidence_in_metric(problem: Problem, result: Result) -> evidence.Evidence:
    curved = result.metric in ALONG_THE_DATA
    if result.metric != "precomputed":  # Coordinates made from a metric would bend one cloud into valleys.
        sample = _sample(np.flatnonzero(result.labels >= 0), _SAMPLE)
        rows, labels = problem.X[sample], result.labels[sample]
        if not np.ptp(rows, axis=0).any():
            return "none"
        points = Survey(rows, scaling.unchanged(rows)).unrounded
    else:
        genes = _sample(np.arange(problem.n_points), _MATRIX_SAMPLE)
        distances, labels = problem.distances[np.ix_(genes, genes)], result.labels[problem.rows[genes]]
        if not distances.any():
            return "none"
        points = components.from_distances(distances)
    gaps = 0.0
    if result.metric == "shape" and result.objective in SILHOUETTES:
        gaps = evidence.from_shape(result.score, len(labels))
    return evidence.verdict(max(gaps, evidence.significance(points, labels, curved)))


def _automatic(problem: Problem, request: Request) -> Answer:
    rows, kept = problem.X, np.ones(len(problem.X), dtype=bool)
    kept[problem.outliers] = False
    fewest, most = _range_of_k(request, int(kept.sum()))
    sample = _sample(np.flatnonzero(kept), max(_SAMPLE, _SAMPLE_PER_CLUSTER * fewest))
    if not np.ptp(rows[sample], axis=0).any():
        return _as_stated(problem, request)
    survey = Survey(rows[sample], scaling.choose(rows[sample]))
    searches = _Searches(rows, kept, sample, request)
    candidates = []
    if len(sample) >= max(_FEWEST_TO_LEARN, 2 * fewest):
        with progress.bar("Choosing a geometry"):
            candidates = survey.candidates(fewest, min(most, len(sample) // 2))
        # k-means reads coordinates, so it cannot follow the shape metric.
        if survey.points.shape[1] <= FEW_DIMENSIONS and not isinstance(request.algorithm, KMeans):
            candidates.append(searches.shape_candidate(survey))
    candidates = [one for one in candidates if one.n_clusters > 1 and searches.suits_sizes(one)]
    if candidates:
        winner, *others = _distinct(choice.ranked(survey, candidates))
        alternatives = [searches.briefly(other) for other in others]  # First, so that Ctrl-C loses nothing.
        best = searches.fully(winner)
    else:
        alternatives, best = [], search(rows, kept, survey.straight(), request)
    scores = [one.merit for one in candidates if one.family == "shape"]
    gaps = evidence.from_shape(max(scores, default=0.0), len(sample))
    found = [_with_evidence(one, survey, sample, gaps) for one in _still_distinct([best, *alternatives])]
    return Answer(problem, found[0], tuple(found[1:]))


class _Searches:
    """Runs the permutation search for the candidates of one ``sample`` of the ``kept`` rows."""

    def __init__(self, rows: Points, kept: NDArray[np.bool_], sample: Rows, request: Request) -> None:
        self._rows, self._kept, self._sample, self._request = rows, kept, sample, request
        self._by_default = replace(request, algorithm=None, stop=None)
        self._shape: Clustering | None = None

    def shape_candidate(self, survey: Survey) -> Candidate:
        """The clusters of all rows in the shape metric, since a sample would thin out their curves."""
        geometry = Geometry("shape", survey.scaling)
        self._shape = _whole(search(self._rows, self._kept, geometry, self._by_default))
        result = self._shape.result
        labels = np.unique(result.labels[self._sample].clip(0), return_inverse=True)[1]
        return survey.candidate("shape", labels, geometry, result.score)

    def suits_sizes(self, candidate: Candidate) -> bool:
        """Whether its clusters are at least half as large as the user asked, so that repair keeps them."""
        smallest = np.bincount(candidate.labels).min() * self._kept.sum() / len(self._sample)
        return bool(2 * smallest >= (self._request.settings.get("min_cluster_size") or 0))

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
            return search(self._rows, self._kept, candidate.geometry, request)
        request = request.but(n_clusters=k, min_clusters=None, max_clusters=None)
        return search(self._rows, self._kept, candidate.geometry, request)


def _whole(clustering: Clustering) -> Clustering:
    """Pass Ctrl-C on from a search that is not the last, whose best so far is no answer."""
    if clustering.result.stop_reason == "interrupted":
        raise KeyboardInterrupt
    return clustering


def _range_of_k(request: Request, n: int) -> tuple[int, int]:
    settings = request.settings
    fewest = settings.get("n_clusters") or settings.get("min_clusters") or 2
    most = settings.get("n_clusters") or settings.get("max_clusters") or n
    return max(2, fewest), min(most, n // (settings.get("min_cluster_size") or 1))


def _sparing(request: Request) -> Request:
    """The request with a small matrix, unless that could not hold its clusters."""
    fewest = request.settings.get("n_clusters") or request.settings.get("min_clusters") or 2
    enough = max(_SMALL_MATRIX, 4 * (4 * _SAMPLE_PER_CLUSTER * fewest) ** 2)
    return request.but(memory_limit=min(enough, request.settings.get("memory_limit", enough)))


def _sample(rows: Rows, size: int) -> Rows:
    return np.sort(np.random.default_rng(0).permutation(rows)[:size])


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
