import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage

import permclust as pc
from permclust.clusters import spanning_tree as module


@pytest.mark.parametrize("width", [1, 2, 9])
def test_the_edges_are_single_linkages_merges(width, monkeypatch):
    monkeypatch.setattr(module, "_WORK_PER_CALL", 100_000)
    points = np.random.default_rng(width).normal(size=(1300, width))
    order, parents, lengths = module.spanning_tree(points)
    np.testing.assert_allclose(np.sort(lengths[1:]), linkage(points, "single")[:, 2])
    np.testing.assert_allclose(np.linalg.norm(points[order] - points[parents], axis=1), lengths)
    assert sorted(order) == list(range(1300))
    assert (np.argsort(order)[parents[1:]] < np.arange(1, 1300)).all()


def test_a_matrix_gives_the_same_tree_as_its_points():
    points = np.random.default_rng(0).normal(size=(700, 3))
    order, lengths = module.prim_order(pc.Problem(points, min_cluster_size=1).distances)
    from_points = module.spanning_tree(points)
    assert (order == from_points.order).all()
    np.testing.assert_allclose(lengths, from_points.lengths, rtol=1e-6)
