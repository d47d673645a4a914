"""Runs the permutation search at the level, and in the geometry, of a candidate."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from permclust.automatic.candidates import Candidate, Survey
from permclust.automatic.geometry import Geometry
from permclust.automatic.posing import Clustering, Request, search
from permclust.metrics.base import Rows
from permclust.problem import Problem
from permclust.problem.contradictions import first_contradiction
from permclust.problem.requested import RequestedLimits
from permclust.stop import Stop

SAMPLE_PER_CLUSTER = 5
_SMALL_MATRIX = 4 * 2500**2  # Bytes. Where the geometry all but fixes the clusters, a sample will do.
_BRIEF = Stop(evaluations=5)  # An alternative starts from its candidate, and needs only a polish.


class Searches:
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
        fewest, most = range_of_k(request, n)
        if candidate.geometry.model is not None:
            request = sparing(request)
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


def range_of_k(request: Request, n: int) -> tuple[int, int]:
    settings = request.settings
    fewest = settings.get("n_clusters") or settings.get("min_clusters") or 2
    most = settings.get("n_clusters") or settings.get("max_clusters") or n
    for_sizes = math.ceil(n / (settings.get("max_cluster_size") or n))
    return max(2, fewest, for_sizes), min(most, n // (settings.get("min_cluster_size") or 1))


def sparing(request: Request) -> Request:
    """The request with a small matrix, unless that could not hold its clusters or serve its rules."""
    if request.has_rules:
        return request
    fewest = request.settings.get("n_clusters") or request.settings.get("min_clusters") or 2
    enough = max(_SMALL_MATRIX, 4 * (4 * SAMPLE_PER_CLUSTER * fewest) ** 2)
    return request.but(memory_limit=min(enough, request.settings.get("memory_limit", enough)))
