"""The one entry to clustering for someone with data, which the estimator and the command share."""

import secrets
from dataclasses import dataclass, replace
from typing import Any

from permclust import progress
from permclust._support.points import Own
from permclust._support.sparse import is_sparse
from permclust.automatic.chosen import in_chosen_geometries
from permclust.automatic.geometry import Geometry
from permclust.automatic.named_metrics import evidence_for
from permclust.automatic.posing import Clustering, Request, search
from permclust.automatic.preparation import Table
from permclust.automatic.searches import sparing
from permclust.metrics import Gower, MetricSetting, name_of
from permclust.problem import Problem
from permclust.result import SILHOUETTES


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
    if request.settings.get("metric", "auto") == "auto" and is_sparse(X) and _needs_own_units(request):
        request = request.but(metric="euclidean")  # A projection would change the units.
    with progress.shown(request.progress):
        if request.settings.get("metric", "auto") != "auto":
            problem = Problem(X, **request.but(metric=_named_metric(request)).settings)
            result = request.solve(problem)
            return Answer(problem, Clustering(replace(result, evidence=evidence_for(problem, result))))
        table = Table(X, request.categories)
        problem, found = _automatic(table, request.but(metric="euclidean"))
    best, *alternatives = (_in_terms_of(table, clustering) for clustering in found)
    return Answer(problem, best, tuple(alternatives))


def _needs_own_units(request: Request) -> bool:
    """The value of an objective that is no silhouette, and a decoder's lengths, are in the data's units."""
    settings = request.settings
    return settings.get("objective", "silhouette") not in SILHOUETTES or settings.get("decoder") is not None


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
    is_free = not _needs_own_units(request)
    # The problem checks the settings, and finds the outliers.
    problem = Problem(Own(table.rows), **(sparing(request) if is_free else request).settings)
    # Pairs may have come from an iterator, which is now spent.
    request = request.but(**{name: problem.settings[name] for name in ("must_link", "cannot_link")})
    kept = ~table.is_empty | request.required(len(table.rows))
    if is_free and problem.max_clusters > 1:
        bulk = kept.copy()
        bulk[problem.outliers] = False
        if found := in_chosen_geometries(table, problem, bulk, request):
            return problem, found
    plain = Geometry("euclidean")
    result = request.solve(problem) if kept.all() else search(problem, kept, plain, request).result
    return problem, [Clustering(replace(result, evidence=evidence_for(problem, result)), plain)]
