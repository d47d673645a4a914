"""Poses the user's problem in a geometry, and gives the result back in terms of the user's rows."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permclust import solver
from permclust._support.points import Own
from permclust.algorithms.kmeans import KMeans
from permclust.algorithms.linkage import Linkage
from permclust.algorithms.protocol import Algorithm
from permclust.automatic import many_rows
from permclust.automatic.geometry import Geometry
from permclust.constraints.pairs import checked_pairs
from permclust.constraints.protocol import Constraint, Partition, as_constraints
from permclust.constraints.rules import Rules
from permclust.metrics.base import Rows
from permclust.metrics.euclidean import Points
from permclust.objectives import Silhouette
from permclust.objectives.protocol import MOST_SCORED_EXACTLY
from permclust.problem import Problem
from permclust.result import Interrupted, Result
from permclust.stop import Stop
from permclust_operators.protocols import Labels


@dataclass(frozen=True)
class Request:
    """What the user asked for: the ``settings`` of `Problem`, and the other arguments of `solve`.

    ``categories`` are the positions of the columns that hold unordered codes from 0, or NaN.
    """

    settings: dict[str, Any]
    algorithm: Algorithm | None = None
    stop: Stop | None = None
    seed: int | None = None
    progress: bool | None = None
    categories: tuple[int, ...] = ()

    def but(self, **settings: Any) -> "Request":
        """The same request, with some ``settings`` changed."""
        return replace(self, settings=self.settings | settings)

    @property
    def has_rules(self) -> bool:
        """Whether a largest size, pairs or constraints of the user's own are given."""
        given = (self.settings.get(name) for name in ("max_cluster_size", "must_link", "cannot_link"))
        return bool(self.settings.get("constraints")) or any(rule is not None for rule in given)

    def rules(self, n_rows: int) -> Rules:
        """The largest size and the pairs."""
        must_link = checked_pairs("must_link", self.settings.get("must_link"), n_rows)
        cannot_link = checked_pairs("cannot_link", self.settings.get("cannot_link"), n_rows)
        return Rules(n_rows, self.settings.get("max_cluster_size"), must_link, cannot_link)

    def required(self, n_rows: int) -> NDArray[np.bool_]:
        """Marks the rows that must get a cluster: those in a pair, or all if there is a user's constraint."""
        required = np.full(n_rows, bool(self.settings.get("constraints")))
        required[self.rules(n_rows).named] = True
        return required

    def solve(self, problem: Problem, start: Labels | None = None) -> Result:
        """The result of the search, or its best so far if Ctrl-C ends it."""
        try:
            return solver.solve(
                problem, self.algorithm, self.stop, self.seed, progress=self.progress, start_labels=start
            )
        except Interrupted as interrupt:
            return interrupt.result


@dataclass(frozen=True)
class Clustering:
    """A result, and the geometry that "auto" found it in; None where the metric was named."""

    result: Result
    geometry: Geometry | None = None


class _AsStated(Constraint):
    """A user's constraint, which sees the ``stated`` problem and its columns in whatever geometry."""

    def __init__(self, constraint: Constraint, stated: Problem) -> None:
        self._constraint, self._scorer = constraint, stated.scorer()
        self.needs_every_partition = constraint.needs_every_partition

    @property
    def name(self) -> str:
        return self._constraint.name

    def violation(self, partition: Partition) -> float:
        return self._constraint.violation(self._scorer.partition(partition.labels))

    def repair(self, partition: Partition) -> Labels:
        return self._constraint.repair(self._scorer.partition(partition.labels))


def search(stated: Problem, kept: NDArray[np.bool_], geometry: Geometry, request: Request) -> Clustering:
    """Cluster the ``kept`` rows of the ``stated`` problem in ``geometry``. The others get -1."""
    rows = stated.row_map.kept.rows if _are_its_own(stated, kept) else np.flatnonzero(kept)
    is_plain = not (request.has_rules or request.settings.get("min_cluster_size"))
    if geometry.model is not None and is_plain and len(rows) > MOST_SCORED_EXACTLY:
        found = _search_rows(stated, stated.rows[kept[stated.rows]], geometry, request)
        assert isinstance(stated.objective, Silhouette)  # No other is given a learned geometry.
        coordinates = partial(_coordinates, stated, rows, geometry)
        result = many_rows.for_all_rows(found, stated.objective, coordinates, len(rows))
    else:
        result = _search_rows(stated, rows, geometry, request)
    if len(rows) == len(kept):
        return Clustering(result, geometry)
    labels = np.full(len(kept), -1)
    labels[rows] = result.labels
    details = dict(result.details)
    if "medoids" in details:
        details["medoids"] = rows[details["medoids"]]
    return Clustering(replace(result, labels=labels, details=details), geometry)


def _coordinates(stated: Problem, rows: Rows, geometry: Geometry, some: Rows) -> Points:
    return geometry.transform(stated.X.take(rows[some], axis=0))


def _are_its_own(stated: Problem, kept: NDArray[np.bool_]) -> bool:
    """Whether ``kept`` marks all rows but the outliers, whose list can then be shared."""
    return kept.sum() == len(stated.row_map.kept.rows) and not kept[stated.outliers].any()


def _search_rows(stated: Problem, rows: Rows, geometry: Geometry, request: Request) -> Result:
    data = stated.row_map.kept.data
    points = geometry.transform(data if len(rows) == len(data) else data[rows])
    rules = request.rules(stated.n_rows)
    settings = request.settings | rules.among(rows, rules.max_size).as_settings()
    settings["metric"] = geometry.metric
    own_constraints = as_constraints(stated.settings["constraints"])
    settings["constraints"] = [_AsStated(constraint, stated) for constraint in own_constraints]
    start = None
    if geometry.model is not None:
        if not isinstance(request.algorithm, KMeans | Linkage):  # These make their own starts.
            start = geometry.likeliest(points)
        # Between tight groups of memberships, a point on a border would pass for an outlier.
        settings["min_cluster_size"] = settings.get("min_cluster_size") or 1
    return request.solve(Problem(Own(points), **settings), start)
