import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

import permclust as pc
from permclust.automatic import families
from permclust.automatic.centres import Tree
from permclust.automatic.communities import Graph
from permclust.automatic.mixtures import Fitter

BLOBS = pc.datasets.blobs(900, 3, spread=2.5)
POINTS = BLOBS.X - BLOBS.X.mean(axis=0)


@pytest.mark.parametrize("kind", ["tied", "full"])
def test_a_mixture_matches_scikit_learns(kind, monkeypatch):
    monkeypatch.setattr("permclust.automatic.mixtures._SETTLED", 1e-8)
    monkeypatch.setattr("permclust.automatic.mixtures._MOST_ROUNDS", 500)
    labels = Fitter(POINTS, 0 * POINTS).fit(BLOBS.labels, shared=kind == "tied")
    means = [POINTS[BLOBS.labels == cluster].mean(axis=0) for cluster in range(3)]
    peer = GaussianMixture(3, covariance_type=kind, means_init=means, tol=1e-6, random_state=0).fit(POINTS)
    assert np.mean(labels == peer.predict(POINTS)) > 0.99


def test_the_bic_is_scikit_learns_for_clusters_that_are_apart():
    blobs = pc.datasets.blobs(300, 3)
    points = blobs.X - blobs.X.mean(axis=0)
    (recovered,), (bic,), (kurtosis,) = Fitter(points, 0 * points).judge(blobs.labels[None])
    peer = GaussianMixture(3, covariance_type="tied", random_state=0).fit(points)
    assert kurtosis == pytest.approx(1, abs=0.25)
    assert recovered == pytest.approx(1, abs=1e-3)
    assert bic - np.log(2 * np.pi) == pytest.approx(-peer.bic(points) / 600, abs=0.03)


def graph_of(points):
    return Graph(cdist(points, points).argsort(axis=1)[:, 1:16])


def test_no_single_move_raises_the_communities_modularity():
    graph = graph_of(POINTS[:80])
    links, labels = graph.links.toarray(), graph.communities(1.0, np.random.default_rng(0))
    excess = links - np.outer(links.sum(axis=0), links.sum(axis=0)) / links.sum()
    np.fill_diagonal(excess, 0)
    gains = excess @ np.eye(labels.max() + 1)[labels]
    assert gains.argmax(axis=1).tolist() == labels.tolist()


def test_fine_communities_merge_into_the_blobs():
    blobs = pc.datasets.blobs(300, 3)
    graph = graph_of(blobs.X)
    fine = graph.communities(2.0, np.random.default_rng(0))
    assert fine.max() > 5
    assert adjusted_rand_score(blobs.labels, graph.merged(fine, 3)) == 1


def test_the_sharpest_level_of_wards_tree():
    X = pc.datasets.blobs(340, 17).X
    assert Tree(X - X.mean(axis=0)).sharpest_level(2, 60) == 17


def test_a_family_of_ones_own_joins_the_consensus(monkeypatch):
    def by_sign(view, wanted):
        yield (view.points[:, 0] > 0).astype(int)

    monkeypatch.setattr(families, "FAMILIES", {"signs": by_sign})
    result = pc.PermutationClustering().fit(np.random.default_rng(0).normal(size=(100, 5))).result_
    assert (result.metric, result.n_clusters) == ("signs", 2)
