"""Picks the decoder for a problem that names none."""

from typing import Any

import numpy as np

from permclust.decoders.long_edges import LongEdges
from permclust.decoders.protocol import Decoder
from permclust.decoders.separators import Separators
from permclust.metrics import ALONG_THE_DATA


def default_decoder(problem: Any) -> Decoder:
    """`LongEdges` where the steps inside a cluster can be shorter than those between clusters.

    In many dimensions even a nearest neighbour is far; a sparse cluster's steps may exceed the gaps between
    dense ones; and distances along the data are full of ties. Long edges then cannot mark every good
    partition, so `Separators` does. It also keeps isolated groups apart, which `LongEdges` may not.
    """
    if problem.metric_name in ALONG_THE_DATA or problem.islands:
        return Separators()
    n, distances = problem.n_points, problem.distances
    if n < 25:
        return LongEdges()
    path = problem.space.path
    steps = distances[path[:-1], path[1:]]
    loneliness = np.minimum(steps[:-1], steps[1:])
    some = np.sort(distances[:: 1 + n // 32, :: 1 + n // 31], axis=None)
    near = some[len(some) // 4]  # A quarter of all pairs are closer than this.
    if problem.metric_name != "precomputed" and problem.X.shape[1] <= 3:
        return LongEdges() if np.count_nonzero(loneliness > 2 * near) < 5 else Separators()
    return LongEdges() if loneliness.max() < near else Separators()
