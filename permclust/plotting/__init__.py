"""Plots of one result, and of many runs.

Each draws on ``ax``, or on a new pyplot figure, and returns the axes.
"""

from permclust.plotting.path import edge_lengths
from permclust.plotting.ranks import critical_difference
from permclust.plotting.scatter import clusters
from permclust.plotting.scores import score_by_k, silhouettes
from permclust.plotting.traces import convergence, ecdf

__all__ = [
    "clusters",
    "convergence",
    "critical_difference",
    "ecdf",
    "edge_lengths",
    "score_by_k",
    "silhouettes",
]
