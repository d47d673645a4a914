"""The instances of the testbed, each generated from a seed."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

import numpy as np

from permclust._support.arrays import Floats
from permclust.datasets import blobs
from permclust.decoders import Decoder, LongEdges, Split, Threshold
from permclust.problem import Problem

_GREATEST_AFFINITY = 100  # Either way, as in the random instances of clique partitioning.
_GREATEST_LOAD = 20


class _Points(NamedTuple):
    """Points to divide into k clusters.

    ``spread`` is that of `blobs`; with None the points are uniform in the unit cube. With a ``fill``, each
    has a whole load, and the loads take that share of the clusters' capacity.
    """

    objective: Literal["sum_of_squares", "silhouette", "medoids", "diversity"]
    n: int
    n_clusters: int
    n_features: int
    spread: float | None
    seed: int
    best_known: float
    fill: float | None = None

    def pose(self, decoder: Decoder | None) -> Problem:
        X, k = self._points(), self.n_clusters
        if self.objective == "diversity":
            return Problem(X, k, decoder=_for_pair_sums(decoder), objective=self.objective)
        loads = max_load = None
        if self.fill is not None:
            loads = np.random.default_rng([self.seed, 1]).integers(1, _GREATEST_LOAD + 1, self.n)
            max_load = np.ceil(loads.sum() / (k * self.fill))
        return Problem(
            X,
            k,
            min_cluster_size=1,
            decoder=decoder,
            objective=self.objective,
            loads=loads,
            max_load=max_load,
        )

    def _points(self) -> Floats:
        if self.spread is None:
            return np.random.default_rng(self.seed).random((self.n, self.n_features))
        return blobs(self.n, self.n_clusters, self.n_features, self.spread, self.seed).X


class _Affinities(NamedTuple):
    """A pair sum with k free. A share ``density`` of the pairs have a whole affinity of either sign."""

    n: int
    density: float
    seed: int
    best_known: float

    def pose(self, decoder: Decoder | None) -> Problem:
        rng, shape = np.random.default_rng(self.seed), (self.n, self.n)
        affinities = rng.integers(-_GREATEST_AFFINITY, _GREATEST_AFFINITY + 1, shape)
        upper = np.triu(affinities * (rng.random(shape) < self.density), 1)
        return Problem(
            upper + upper.T, metric="affinity", decoder=_for_pair_sums(decoder), objective="pair_sum"
        )


# `python -m benchmarks.best_known` searches for the best known values again. None is proved optimal.
# These have many clusters that touch or overlap, so a tour goes wrong in many places at once.
_FOR_OPERATORS = {
    "squares-uniform": _Points("sum_of_squares", 400, 32, 2, None, 1, 1.59876977),
    "squares-touching": _Points("sum_of_squares", 400, 40, 2, 2.0, 2, 2850.52909),
    "squares-overlapping": _Points("sum_of_squares", 500, 32, 2, 2.5, 3, 5200.02033),
    "squares-3d": _Points("sum_of_squares", 400, 32, 3, 2.5, 4, 6428.40519),
    "squares-5d": _Points("sum_of_squares", 400, 24, 5, 3.0, 5, 16873.8093),
    "silhouette-uniform": _Points("silhouette", 300, 24, 2, None, 6, 0.410151863),
    "silhouette-touching": _Points("silhouette", 400, 32, 2, 2.0, 7, 0.583492995),
    "silhouette-overlapping": _Points("silhouette", 400, 24, 2, 2.5, 8, 0.533791295),
    "silhouette-3d": _Points("silhouette", 300, 24, 3, 2.5, 9, 0.520113017),
    "silhouette-5d": _Points("silhouette", 300, 24, 5, 3.0, 10, 0.39672942),
}
# The tuned searches mostly end in the same optimum on those above. These have too many local optima for that.
_FOR_SEARCHES: dict[str, _Points | _Affinities] = {
    "pairs-dense": _Affinities(300, 1.0, 11, 147396.0),
    "pairs-large": _Affinities(500, 1.0, 23, 311601.0),
    "pairs-half": _Affinities(400, 0.5, 25, 156205.0),
    "pairs-sparse": _Affinities(400, 0.1, 12, 70082.0),
    "pairs-very-sparse": _Affinities(500, 0.02, 24, 41448.0),
    "diversity-2d": _Points("diversity", 240, 24, 2, None, 13, 607.649347),
    "diversity-5d": _Points("diversity", 360, 24, 5, None, 26, 2334.28613),
    "diversity-10d": _Points("diversity", 240, 12, 10, None, 14, 2984.96515),
    "diversity-blobs": _Points("diversity", 300, 15, 3, 2.5, 15, 59417.8978),
    "capacitated-medoids": _Points("medoids", 200, 30, 2, None, 16, 11.4573166, fill=0.95),
    "capacitated-squares": _Points("sum_of_squares", 600, 80, 2, None, 17, 1.01759734, fill=0.97),
    "capacitated-tight": _Points("sum_of_squares", 200, 25, 2, None, 18, 1.17980707, fill=0.98),
    "large-k-squares": _Points("sum_of_squares", 1000, 150, 2, None, 19, 0.657668835),
    "large-k-5d": _Points("sum_of_squares", 800, 100, 5, None, 20, 36.8315164),
    "large-k-silhouette": _Points("silhouette", 300, 60, 2, None, 22, 0.428979719),
}
_INSTANCES = _FOR_OPERATORS | _FOR_SEARCHES

#: The best known value of each instance, for the ``best_known`` of an `Experiment`.
BEST_KNOWN = {name: instance.best_known for name, instance in _INSTANCES.items()}
#: The names of the ten instances that `compare_operator` uses.
FOR_OPERATORS = tuple(_FOR_OPERATORS)

_SPLIT = Split()


def problems(names: Iterable[str] | None = None, decoder: Decoder | None = _SPLIT) -> dict[str, Problem]:
    """The testbed's problems by name, for an `Experiment`.

    Parameters
    ----------
    names
        Some of the keys of `BEST_KNOWN`; by default all.
    decoder
        As for `Problem`. The best known values hold for any. In place of one that cuts out compact clusters,
        the pair sums have `Separators`.
    """
    chosen = [names] if isinstance(names, str) else list(_INSTANCES if names is None else names)
    for name in chosen:
        if name not in _INSTANCES:
            raise ValueError(f"the testbed has no instance {name!r}; it has {', '.join(_INSTANCES)}")
    return {name: _INSTANCES[name].pose(decoder) for name in chosen}


def _for_pair_sums(decoder: Decoder | None) -> Decoder | None:
    return None if isinstance(decoder, LongEdges | Threshold | Split) else decoder
