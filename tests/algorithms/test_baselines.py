import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage

import naive
import permclust as pc

X, TRUTH = naive.blobs([20, 15, 25])
METHODS = ["single", "complete", "average", "centroid", "ward"]


@pytest.mark.parametrize("algorithm", [pc.KMeans(), pc.KMeans("random"), *map(pc.Linkage, METHODS)])
def test_a_sweep_finds_k(algorithm):
    result = pc.solve(pc.Problem(X), algorithm, seed=0)
    assert result.labels.tolist() == TRUTH.tolist() and result.permutation is None
    assert (result.score, result.evaluations) == (pytest.approx(naive.score(X, TRUTH), abs=1e-6), 9)


@pytest.mark.parametrize("method", ["single", "complete", "average", "ward"])
def test_a_linkage_cuts_as_scipy_does(method):
    labels = pc.solve(pc.Problem(X, 7), pc.Linkage(method)).labels
    assert labels.tolist() == naive.numbered(fcluster(linkage(X, method), 7, "maxclust"))


def test_a_linkage_reaches_k_on_tied_heights():
    assert pc.solve(pc.Problem(np.arange(12), 4), pc.Linkage("single")).n_clusters == 4


def test_kmeans_reports_its_fit():
    result = pc.solve(pc.Problem(X, 3), pc.KMeans(max_iterations=1), seed=0)
    assert result.details == {
        "iterations": 1,
        "sse": pytest.approx(((X - result.centroids[result.labels]) ** 2).sum()),
    }
