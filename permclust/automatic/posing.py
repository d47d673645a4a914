"""Poses the user's problem in a geometry, and gives the result back in terms of the user's rows."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permclust import solver
from permclust.algorithms.kmeans import KMeans
from permclust.algorithms.linkage import Linkage
from permclust.algorithms.protocol import Algorithm
from permclust.automatic.geometry import Geometry
from permclust.metrics.euclidean import Points
from permclust.problem import Problem
from permclust.result import Interrupted, Result
from permclust.stop import Stop
from permclust_operators.protocols import Labels


@dataclass(frozen=True)
class Request:
    """What the user asked for: the ``settings`` of `Problem`, and the other arguments of `solve`."""

    settings: dict[str, Any]
    algorithm: Algorithm | None = None
    stop: Stop | None = None
    seed: int | None = None
    progress: bool = False

    def but(self, **settings: Any) -> "Request":
        """The same request, with some ``settings`` changed."""
        return replace(self, settings=self.settings | settings)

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


def search(rows: Points, kept: NDArray[np.bool_], geometry: Geometry, request: Request) -> Clustering:
    """Cluster the ``kept`` rows in ``geometry``. The others are outliers."""
    points = geometry.transform(rows[kept])
    start = None
    settings: dict[str, Any] = request.settings | {"metric": geometry.metric}
    if geometry.model is not None:
        if not isinstance(request.algorithm, KMeans | Linkage):  # These make their own starts.
            start = geometry.likeliest(points)
        # Between tight groups of memberships, a point on a border would pass for an outlier.
        settings["min_cluster_size"] = settings.get("min_cluster_size") or 1
    problem = Problem(points, **settings)
    result = request.solve(problem, start)
    labels = np.full(len(rows), -1)
    labels[kept] = result.labels
    centroids = np.array([rows[labels == cluster].mean(axis=0) for cluster in range(result.n_clusters)])
    result = replace(result, labels=labels, centroids=centroids, metric=geometry.name, geometry=str(geometry))
    return Clustering(result, geometry)
