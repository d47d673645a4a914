"""From the views of a sample to candidates, their consensus, and a search that labels every row."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from permclust import progress, threads
from permclust._support.arrays import Floats, Ints
from permclust._support.partitions import numbered
from permclust.algorithms.kmeans import KMeans
from permclust.automatic.agreement import SAME, agreement, best_matches
from permclust.automatic.consensus import consensus
from permclust.automatic.ensemble import Ensemble
from permclust.automatic.families import Candidate, candidates_in
from permclust.automatic.geometry import Geometry
from permclust.automatic.learning import learned
from permclust.automatic.posing import Clustering, Request, search
from permclust.automatic.preparation import Preparation
from permclust.automatic.sample import Sample
from permclust.automatic.scaling import Scales, Scaling
from permclust.automatic.views import View, views_of
from permclust.clusters.lloyd import means_of
from permclust.metrics.landmarks import FEW_DIMENSIONS
from permclust.problem import Problem
from permclust.problem.contradictions import first_contradiction
from permclust.reduction.assigner import Assigner
from permclust.reduction.isolation import FEWEST_ROWS
from permclust.reduction.points import Points
from permclust.scores import silhouette_samples
from permclust.stop import Stop
from permclust_operators.protocols import Labels

MOST_ALTERNATIVES = 3
_GOOD = 0.5  # The silhouette from which straight lines show clusters well.
_DISSOLVED = 0.5  # Hennig's (2007) limit: a cluster with a lower stability is none.
_ENOUGH_FOR_CURVES = 5000  # Points. With twice as many, all are labelled only if this candidate wins.
_BRIEF = Stop(evaluations=5)  # An alternative starts from what was learned, and needs only a polish.


@dataclass(frozen=True, eq=False)
class _Answer:
    """The ``labels`` of the sample, the ``geometry`` that shows them, and each cluster's ``stability``."""

    labels: Labels
    geometry: Geometry
    stability: Floats | None = None
    #: For straight lines, the clusters' means in the geometry.
    means: Floats | None = None
    #: The same clusters in a learned geometry, should the search in this one stray from them.
    otherwise: Callable[[], Self] | None = None

    @classmethod
    def straight(
        cls, labels: Labels, rows: Floats, scaling: Scaling, stability: Floats | None = None
    ) -> Self:
        """For the sample's ``rows``, in straight lines."""
        geometry = straight_lines(scaling)
        return cls(labels, geometry, stability, means_of(geometry.transform(rows), labels))

    def guess(self, points: Floats) -> Labels:
        """The likeliest cluster of each of the ``points`` in the geometry, unless it is the shape metric."""
        if self.means is None:
            return self.geometry.memberships(points).argmax(axis=1)
        return Assigner.of_centroids(self.means, "euclidean")(points)


class Choice:
    """Decides the answers on a ``sample``, and takes each to all the ``kept`` points of the ``stated``
    problem.
    """

    def __init__(self, stated: Problem, kept: Points, sample: Sample, request: Request) -> None:
        self._stated, self._kept, self._sample, self._request = stated, kept, sample, request
        self._by_default = replace(request, algorithm=None, stop=None)
        self._shape: Clustering | None = None
        self._shape_is_whole = False
        self._rows = stated.X[sample.rows]

    def clusterings(self, scales: Scales) -> list[Clustering]:
        """The consensus by the user's search, and then the alternatives."""
        with progress.bar("Comparing many clusterings"):
            views, candidates = self.candidates(scales)
            if not candidates:
                return []
            with threads.one_blas_thread():
                ensemble = Ensemble(candidates, views)
                best = self._consensus(ensemble, views[0])
                partitions = [best, *ensemble.alternatives(best, MOST_ALTERNATIVES)]
                partitions = [self._sample.with_islands_apart(labels) for labels in partitions]
                first, *others = [self._answer(labels, ensemble, views) for labels in partitions]
        alternatives = [self._briefly(other) for other in others]  # First, so that Ctrl-C loses nothing.
        return [self._search(first, self._request), *alternatives]

    def candidates(self, scales: Scales) -> tuple[list[View], list[Candidate]]:
        """The views of the sample, and the candidates whose k the rules allow."""
        with threads.one_blas_thread():
            views = views_of(self._rows, scales)
            found = candidates_in(views, self._sample.wanted)
        # k-means reads coordinates, so it cannot follow the shape metric.
        if views[0].points.shape[1] <= FEW_DIMENSIONS and not isinstance(self._request.algorithm, KMeans):
            found.append(self._shape_candidate(views[0]))
        asked = self._request.asked
        rules = asked.rules.among(self._kept.rows)
        levels = {one.n_clusters for one in found} & set(self._sample.allowed)
        levels = {k for k in levels if not first_contradiction(rules, asked.with_clusters(k))}
        return views, [one for one in found if one.n_clusters in levels]

    def crispness_of(self, clustering: Clustering) -> float:
        """The silhouette in the shape metric, if these are the clusters that were found there; or else 0."""
        if self._shape is None:
            return 0.0
        first, second = (one.result.labels[self._sample.rows] for one in (clustering, self._shape))
        return self._shape.result.score if agreement(first, second) >= SAME else 0.0

    def by_levels(self, preparation: Preparation, unrelated: Ints, briefly: bool) -> list[Clustering]:
        """The groups of the first ``unrelated`` column whose values could be the clusters, if any."""
        rows, owners = self._rows, preparation.owners
        for column in unrelated[owners[unrelated] < 0].tolist():
            columns = np.append(column, np.flatnonzero(owners == column))
            _, levels, sizes = np.unique(rows[:, columns], axis=0, return_inverse=True, return_counts=True)
            if len(sizes) in self._sample.wanted and sizes.min() >= FEWEST_ROWS:
                scaling = Scales(rows, owners, np.delete(np.arange(rows.shape[1]), columns)).even()
                answer = _Answer.straight(levels, rows, scaling)
                found = self._briefly(answer) if briefly else self._search(answer, self._request)
                note = f"The clusters are just the values of column {preparation.label(column)}."
                return [replace(found, evidence="none", notes=(note,))] if found.result.feasible else []
        return []

    def _consensus(self, ensemble: Ensemble, view: View) -> Labels:
        """Points on a border agree little with either side, and may form a cluster that no candidate has."""
        asked = self._sample.specification()
        labels = consensus(ensemble, view, asked, self._request.seed)
        k = max(self._sample.wanted[0], int(np.count_nonzero(ensemble.stability(labels) >= _DISSOLVED)))
        fewer = replace(asked, max_clusters=k)
        if k > labels.max() or first_contradiction(asked.rules, fewer):
            return labels
        return consensus(ensemble, view, fewer, self._request.seed)

    def _shape_candidate(self, view: View) -> Candidate:
        """The clusters in the shape metric, of far more rows than the sample, whose curves are too thin."""
        kept, step = self._kept, len(self._kept) // _ENOUGH_FOR_CURVES
        self._shape_is_whole = step < 2 or self._request.asked.counts_rows
        if not self._shape_is_whole:
            is_spare = np.arange(len(kept)) % step > 0
            is_spare[kept.owners[self._sample.rows]] = False
            kept = kept.without(np.flatnonzero(is_spare))
        self._shape = _whole(search(self._stated, kept, Geometry("shape", view.scaling), self._by_default))
        result = self._shape.result
        labels = np.unique(result.labels[self._sample.rows].clip(0), return_inverse=True)[1]
        return Candidate(numbered(labels)[0], "shape", view, result.score)

    def _answer(self, labels: Labels, ensemble: Ensemble, views: list[View]) -> _Answer:
        """In the simplest geometry that shows ``labels``: straight lines, shape, or a learned one."""
        backers, stability, usual = ensemble.backers(labels), ensemble.stability(labels), views[0]
        silhouettes = silhouette_samples(usual.points, labels)
        if silhouettes.mean() >= _GOOD and np.mean(silhouettes > 0) >= (1 + SAME) / 2:
            straight = _Answer.straight(labels, self._rows, usual.scaling, stability)
            return replace(straight, otherwise=partial(_learned, labels, backers, stability))
        for one in backers:
            is_same = one.n_clusters == labels.max() + 1 and one.family == "shape"
            if is_same and agreement(labels, one.labels) >= SAME:
                return _Answer(labels, Geometry("shape", usual.scaling), stability)
        return _learned(labels, backers, stability)

    def _briefly(self, answer: _Answer) -> Clustering:
        is_shape = answer.geometry.name == "shape"
        return _whole(
            self._search(answer, self._by_default if is_shape else replace(self._by_default, stop=_BRIEF))
        )

    def _search(self, answer: _Answer, request: Request) -> Clustering:
        """The search of all rows, at the answer's level and in its geometry."""
        is_by_default = request.algorithm is None and request.stop is None
        if answer.geometry.name == "shape" and self._shape and self._shape_is_whole and is_by_default:
            found = self._shape
        else:
            at_its_level = replace(request, asked=request.asked.with_clusters(int(answer.labels.max()) + 1))
            guess = None if answer.geometry.name == "shape" else answer.guess
            try:
                found = search(self._stated, self._kept, answer.geometry, at_its_level, guess)
            except (
                ValueError
            ):  # The rules, or the rows that are equal in this geometry, allow only another k.
                found = search(self._stated, self._kept, answer.geometry, request, guess)
        is_complete = found.result.stop_reason != "interrupted"
        if (
            answer.otherwise
            and is_complete
            and agreement(found.result.labels[self._sample.rows], answer.labels) < SAME
        ):
            return self._search(answer.otherwise(), request)
        return replace(found, stability=self._carried_over(answer, found.result.labels))

    def _carried_over(self, answer: _Answer, labels: Labels) -> Floats | None:
        """For each final cluster: the stability of the sample's that is most like it, times that likeness."""
        if answer.stability is None:
            return None
        k, final = int(labels.max()) + 1, labels[self._sample.rows]
        final, first = final[final >= 0], answer.labels[final >= 0]
        shared = np.zeros((k, len(answer.stability)))
        np.add.at(shared, (final, first), 1)
        return answer.stability[shared.argmax(axis=1)] * best_matches(final, first, k)


def _learned(labels: Labels, backers: list[Candidate], stability: Floats) -> _Answer:
    """In one of the two views that back ``labels`` most, and named after the family that does."""
    view, model = learned(labels, list(dict.fromkeys(one.view for one in backers))[:2])
    name = next((one.family for one in backers if one.family != "shape"), "graph")
    spread = float(view.points[:, 0].std())
    return _Answer(
        labels, Geometry(name, view.scaling, view.components, model, spread, view=view.words), stability
    )


def straight_lines(scaling: Scaling) -> Geometry:
    """Straight lines between the scaled rows."""
    return Geometry("euclidean") if scaling.keeps_distances else Geometry("scaled", scaling)


def _whole(clustering: Clustering) -> Clustering:
    """Pass Ctrl-C on from a search that is not the last, whose best so far is no answer."""
    if clustering.result.stop_reason == "interrupted":
        raise KeyboardInterrupt
    return clustering
