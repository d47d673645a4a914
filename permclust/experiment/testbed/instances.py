"""The instances of the testbed.

Each has many clusters that touch or overlap, so a tour goes wrong in many places at once.
"""

from collections.abc import Iterable
from typing import Literal, NamedTuple

import numpy as np

from permclust._support.arrays import Floats
from permclust.datasets import blobs
from permclust.decoders import Decoder, Split
from permclust.problem import Problem


class _Instance(NamedTuple):
    """``spread`` is that of `blobs`; with None the points are uniform in the unit cube."""

    objective: Literal["sum_of_squares", "silhouette"]
    n: int
    n_clusters: int
    n_features: int
    spread: float | None
    seed: int
    best_known: float

    def points(self) -> Floats:
        if self.spread is None:
            return np.random.default_rng(self.seed).random((self.n, self.n_features))
        return blobs(self.n, self.n_clusters, self.n_features, self.spread, self.seed).X


# `python -m benchmarks.best_known` searches for the best known values again. None is proved optimal.
_INSTANCES = {
    "squares-uniform": _Instance("sum_of_squares", 400, 32, 2, None, 1, 1.59876977),
    "squares-touching": _Instance("sum_of_squares", 400, 40, 2, 2.0, 2, 2850.52909),
    "squares-overlapping": _Instance("sum_of_squares", 500, 32, 2, 2.5, 3, 5200.02033),
    "squares-3d": _Instance("sum_of_squares", 400, 32, 3, 2.5, 4, 6428.40519),
    "squares-5d": _Instance("sum_of_squares", 400, 24, 5, 3.0, 5, 16873.8093),
    "silhouette-uniform": _Instance("silhouette", 300, 24, 2, None, 6, 0.410151863),
    "silhouette-touching": _Instance("silhouette", 400, 32, 2, 2.0, 7, 0.583492995),
    "silhouette-overlapping": _Instance("silhouette", 400, 24, 2, 2.5, 8, 0.533791295),
    "silhouette-3d": _Instance("silhouette", 300, 24, 3, 2.5, 9, 0.520113017),
    "silhouette-5d": _Instance("silhouette", 300, 24, 5, 3.0, 10, 0.39672942),
}

#: The best known value of each instance, for the ``best_known`` of an `Experiment`.
BEST_KNOWN = {name: instance.best_known for name, instance in _INSTANCES.items()}

_SPLIT = Split()


def problems(names: Iterable[str] | None = None, decoder: Decoder | None = _SPLIT) -> dict[str, Problem]:
    """The testbed's problems by name, for an `Experiment`. They have k given, and no limit on sizes.

    Parameters
    ----------
    names
        Some of the keys of `BEST_KNOWN`; by default all.
    decoder
        As for `Problem`. The best known values hold for any.
    """
    chosen = [names] if isinstance(names, str) else list(_INSTANCES if names is None else names)
    posed = {}
    for name in chosen:
        if name not in _INSTANCES:
            raise ValueError(f"the testbed has no instance {name!r}; it has {', '.join(_INSTANCES)}")
        instance = _INSTANCES[name]
        posed[name] = Problem(
            instance.points(),
            instance.n_clusters,
            min_cluster_size=1,
            decoder=decoder,
            objective=instance.objective,
        )
    return posed
