"""Picks the decoder for a problem that names none."""

from typing import Any

import numpy as np

from permclust.decoders.long_edges import LongEdges
from permclust.decoders.protocol import Decoder
from permclust.decoders.separators import Separators
from permclust.metrics import ALONG_THE_DATA


def default_decoder(problem: Any) -> Decoder:
    """`LongEdges` where the steps inside a cluster can be shorter than those between clusters.

    In many dimensions even a nearest neighbour is far, and distances along the data are full of ties. Long
    edges then cannot mark every good partition, so `Separators` does. It also serves where small
    isolated groups must stay apart, since `LongEdges` lets the score alone choose k.
    """
    if problem.metric_name in ALONG_THE_DATA or problem.islands:
        return Separators()
    if problem.n_points < 25 or (problem.points is not None and problem.points.shape[1] <= 3):
        return LongEdges()
    path = problem.space.path
    steps = problem.distances[path[:-1], path[1:]]
    loneliest = np.minimum(steps[:-1], steps[1:]).max()
    return LongEdges() if loneliest < np.median(problem.space.totals) / problem.n_points / 2 else Separators()
