"""Plots of one result, and of many runs.

Each draws on ``ax``, or on a new pyplot figure, and returns the axes.
"""

from permclust.plotting.course import credit, diversity
from permclust.plotting.fronts import front
from permclust.plotting.ordered import matrix
from permclust.plotting.path import edge_lengths
from permclust.plotting.ranks import critical_difference
from permclust.plotting.scatter import clusters
from permclust.plotting.scores import score_by_k, silhouettes
from permclust.plotting.traces import convergence, ecdf

__all__ = [
    "clusters",
    "convergence",
    "credit",
    "critical_difference",
    "diversity",
    "ecdf",
    "edge_lengths",
    "front",
    "matrix",
    "score_by_k",
    "silhouettes",
]
