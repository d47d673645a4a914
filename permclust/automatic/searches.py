"""Runs the permutation search at the level, and in the geometry, of a candidate."""

import math
from dataclasses import replace

import numpy as np

from permclust.automatic.candidates import Candidate, Survey
from permclust.automatic.geometry import Geometry
from permclust.automatic.posing import Clustering, Request, search
from permclust.metrics.base import Rows
from permclust.problem import Problem
from permclust.problem.contradictions import first_contradiction
from permclust.problem.specification import Specification
from permclust.reduction.points import Points
from permclust.reduction.reduce import POINTS_PER_CLUSTER
from permclust.stop import Stop

SAMPLE_PER_CLUSTER = 5
_SMALL_MATRIX = 4 * 2500**2  # Bytes. Where the geometry all but fixes the clusters, a sample will do.
_BRIEF = Stop(evaluations=5)  # An alternative starts from its candidate, and needs only a polish.


class Searches:
    """Runs the permutation search for the candidates of one ``sample`` of the rows of ``kept``."""

    def __init__(self, stated: Problem, kept: Points, sample: Rows, request: Request) -> None:
        self._stated, self._kept, self._sample, self._request = stated, kept, sample, request
        self._by_default = replace(request, algorithm=None, stop=None)
        self._shape: Clustering | None = None
        self._rules = request.asked.rules.among(kept.rows, request.asked.rules.max_size)

    def shape_candidate(self, survey: Survey) -> Candidate:
        """The clusters of all rows in the shape metric, since a sample would thin out their curves."""
        geometry = Geometry("shape", survey.scaling)
        self._shape = _whole(search(self._stated, self._kept, geometry, self._by_default))
        result = self._shape.result
        labels = np.unique(result.labels[self._sample].clip(0), return_inverse=True)[1]
        return survey.candidate("shape", labels, geometry, result.score)

    def suits_rules(self, candidate: Candidate) -> bool:
        """Whether the rules allow its k, and its clusters are large enough that repair keeps them."""
        asked = self._request.asked
        if first_contradiction(self._rules, asked.with_clusters(candidate.n_clusters)):
            return False
        smallest = np.bincount(candidate.labels).min() * self._kept.n_rows / len(self._sample)
        return bool(2 * smallest >= (asked.min_cluster_size or 0))

    def fully(self, candidate: Candidate) -> Clustering:
        """The user's search, at the candidate's level."""
        return self._search(candidate, self._request)

    def briefly(self, candidate: Candidate) -> Clustering:
        """A short run of the default search, at the candidate's level."""
        if candidate.family == "shape":
            return self._search(candidate, self._by_default)
        return _whole(self._search(candidate, replace(self._by_default, stop=_BRIEF)))

    def _search(self, candidate: Candidate, request: Request) -> Clustering:
        is_by_default = request.algorithm is None and request.stop is None
        if candidate.family == "shape" and self._shape and is_by_default:
            return self._shape
        k, asked = candidate.n_clusters, request.asked
        fewest, most = range_of_k(self._stated, self._kept.n_rows)
        is_straight = candidate.geometry.model is None and candidate.family != "shape"
        if is_straight and len(self._sample) < self._kept.n_rows and fewest < most:
            # Twice the expected number: m rows miss each of k equal clusters with probability exp(-m / k).
            missed = math.floor(2 * k * math.exp(-len(self._sample) / k))
            asked = replace(asked, min_clusters=k, max_clusters=min(most, k + missed))
        else:
            asked = (asked if candidate.geometry.model is None else sparing(asked)).with_clusters(k)
        return search(self._stated, self._kept, candidate.geometry, replace(request, asked=asked))


def _whole(clustering: Clustering) -> Clustering:
    """Pass Ctrl-C on from a search that is not the last, whose best so far is no answer."""
    if clustering.result.stop_reason == "interrupted":
        raise KeyboardInterrupt
    return clustering


def range_of_k(stated: Problem, n: int) -> tuple[int, int]:
    """The fewest and the most clusters that a candidate for ``n`` rows may have."""
    asked = stated.specification
    most = stated.max_clusters if asked.ties_are_rounding else asked.most or n
    for_sizes = math.ceil(n / (asked.rules.max_size or n))
    return max(2, asked.fewest, for_sizes), min(most, n // (asked.min_cluster_size or 1))


def sparing(asked: Specification) -> Specification:
    """The same with a small matrix, unless that could not hold its clusters or serve its rules."""
    if asked.has_rules:
        return asked
    enough = max(_SMALL_MATRIX, 4 * (POINTS_PER_CLUSTER * asked.fewest) ** 2)
    return replace(asked, memory_limit=min(enough, asked.memory_limit))
