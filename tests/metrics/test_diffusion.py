import numpy as np
import pytest
from scipy import linalg
from scipy.sparse.csgraph import connected_components, laplacian

from permclust.clusters.spanning_tree import spanning_tree
from permclust.metrics.diffusion import slowest_modes
from permclust.metrics.graphs import graphs


@pytest.mark.parametrize("n", [90, 450])
def test_both_graphs_are_connected_and_their_embedding_is_the_heat_kernels(n):
    points = np.random.default_rng(0).random((n, 2)) + 100 * (np.arange(n) % 3)[:, None]
    straight, oriented = graphs(points, np.ones(n, dtype=np.int64), spanning_tree(points))
    for graph in (straight, oriented):
        assert (graph != graph.T).nnz == 0
        assert connected_components(graph)[0] == 1
        modes = slowest_modes(graph, 20)
        time = 10 / modes.rates[-1]
        heat = linalg.expm(-2 * time * laplacian(graph.toarray(), normed=True))
        places, norms = modes.embedding(time), np.sqrt(heat.diagonal())
        np.testing.assert_allclose(places @ places.T, heat / np.outer(norms, norms), atol=1e-2)
