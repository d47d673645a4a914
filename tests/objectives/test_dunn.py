from itertools import product

import numpy as np
import pytest
from hypothesis import given
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import cdist

import permclust as pc
from naive import points
from permclust._support.arrays import frozen
from permclust.objectives.dunn.hierarchy import Chain, Hierarchy


@given(points())
def test_the_hierarchy_is_single_linkage_with_the_greatest_distances(X):
    matrix = frozen(cdist(X, X).astype(np.float32))
    chain = Chain.of(matrix)
    assert chain.gaps[1:] == pytest.approx(linkage(X, "single")[::-1, 2], rel=1e-6)
    hierarchy = Hierarchy.of(matrix, chain, len(X) // 2)
    for level in range(1, hierarchy.depth + 1, 3):
        components = hierarchy.components(level)
        labels = hierarchy.labels(chain, components, np.arange(level + 1))
        assert matrix[labels[:, None] != labels].min() == chain.gaps[level]
        for (a, first), (b, second) in product(enumerate(components), repeat=2):
            assert hierarchy.farthest[first, second] == matrix[np.ix_(labels == a, labels == b)].max()


@pytest.mark.parametrize(("seed", "k", "floor"), [(0, 3, 1), (1, 3, 2), (2, 3, 3), (3, None, 2)])
def test_finds_the_optimum_of_nine_points(seed, k, floor):
    X = np.random.default_rng(seed).random((9, 3))
    matrix, optimum = cdist(X, X), 0.0
    for rest in product(range(3), repeat=8):
        labels = np.array([0, *rest])
        sizes = np.bincount(labels)
        if len(sizes) >= (k or 2) and sizes.min() >= floor:
            together = labels[:, None] == labels
            optimum = max(optimum, matrix[~together].min() / matrix[together].max())
    problem = pc.Problem(X, k, min_cluster_size=floor, max_clusters=3, objective="dunn")
    assert pc.solve(problem, seed=0).value == pytest.approx(optimum, rel=1e-12)
