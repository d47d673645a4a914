"""Sparse neighbour graphs on which a random walk is slow to leave a cluster."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from permclust.clusters.spanning_tree import Tree
from permclust.metrics.base import Rows
from permclust.metrics.directions import ellipsoids, squared_lengths
from permclust.metrics.euclidean import Points
from permclust.metrics.landmarks import FEW_DIMENSIONS
from permclust.metrics.neighbours import Index

_CANDIDATES = 30  # The nearest points, from which each graph picks its neighbours.
NEIGHBOURS = 13
_SHARPNESS = 1.5
_ONE_SIDED = 0.05  # What is left of a link that only one of its ends chose.
_DENSITY_POWER = 2
_TREE_WEIGHT, _LEAST_TREE_WEIGHT = 0.1, 1e-8


def graphs(
    points: Points, counts: Points, tree: Tree, n_neighbours: int = NEIGHBOURS
) -> Iterator[sparse.csr_array]:
    """A graph of straight steps and, where directions can be seen, one that favours steps along curves.

    Both are symmetric and connected. ``points`` are distinct, and each stands for ``counts`` rows.
    """
    n, width = points.shape
    near = Index(points).neighbours(points, min(_CANDIDATES + 1, n))
    ends = np.column_stack([near, tree.parents[np.argsort(tree.order)]])
    steps = points[ends] - points[:, None]
    yield _graph(ends, np.einsum("ijk,ijk->ij", steps, steps), counts, n_neighbours)
    if 1 < width <= FEW_DIMENSIONS and n > _CANDIDATES:
        yield _graph(ends, squared_lengths(ellipsoids(points, near), ends, steps), counts, n_neighbours)


def _graph(ends: Rows, squares: Points, counts: Points, n_neighbours: int) -> sparse.csr_array:
    """Row i of ``ends`` holds i and its candidates, then its parent; ``squares`` are the squared lengths."""
    n = len(ends)
    starts = np.broadcast_to(np.arange(n)[:, None], ends.shape)
    closest = np.sort(squares[:, :-1])[:, 1 : 1 + min(n_neighbours, max(2, n // 5))]
    spacing, limit = np.sqrt(closest).mean(axis=1), closest[:, -1] * (1 + 1e-6)  # Ties are all taken.
    ratios = squares / (spacing[starts] * spacing[ends])
    # A link that both ends chose is listed twice, so each listing carries half.
    weights = np.exp(-_SHARPNESS * ratios) * np.where(squares <= limit[ends], 0.5, _ONE_SIDED)
    linked = squares <= limit[starts]
    # The tree's links fade slowly with length, so that they carry the walk over chance gaps in thin curves.
    weights[:, -1], linked[:, -1] = _TREE_WEIGHT / (1 + ratios[:, -1]) ** 2 + _LEAST_TREE_WEIGHT, True
    weights = np.where(starts == ends, 0.5 - 0.5 / counts[:, None], weights)  # Links among equal rows.
    # Heavy links in dense places draw the walk uphill, so that a dip in density holds it like a gap.
    mass = counts * (np.median(spacing) / spacing) ** _DENSITY_POWER
    i, j = starts[linked], ends[linked]
    one_way = sparse.csr_array((weights[linked] * mass[i] * mass[j], (i, j)), shape=(n, n))
    return one_way + one_way.T
