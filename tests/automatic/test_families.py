import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.mixture import GaussianMixture

import permclust as pc
from permclust.automatic import choice, scaling
from permclust.automatic.candidates import Survey
from permclust.automatic.centres import Tree
from permclust.automatic.communities import Graph
from permclust.automatic.mixtures import Fitter

BLOBS = pc.datasets.blobs(900, 3, spread=2.5)
POINTS = BLOBS.X - BLOBS.X.mean(axis=0)


@pytest.mark.parametrize("kind", ["tied", "full"])
def test_a_mixture_matches_scikit_learns(kind, monkeypatch):
    monkeypatch.setattr("permclust.automatic.mixtures._SETTLED", 1e-8)
    monkeypatch.setattr("permclust.automatic.mixtures._MOST_ROUNDS", 500)
    fit = Fitter(POINTS, np.zeros((2, 2))).fit(BLOBS.labels, shared=kind == "tied")
    means = [POINTS[BLOBS.labels == cluster].mean(axis=0) for cluster in range(3)]
    peer = GaussianMixture(3, covariance_type=kind, means_init=means, tol=1e-6, random_state=0).fit(POINTS)
    assert fit.mixture.memberships(POINTS) == pytest.approx(peer.predict_proba(POINTS), abs=0.05)


def test_no_single_move_raises_the_communities_modularity():
    points = POINTS[:80]
    graph = Graph(cdist(points, points))
    links, labels = graph._links.toarray(), graph.communities(1.0)
    excess = links - np.outer(links.sum(axis=0), links.sum(axis=0)) / links.sum()
    np.fill_diagonal(excess, 0)
    gains = excess @ np.eye(labels.max() + 1)[labels]
    assert gains.argmax(axis=1).tolist() == labels.tolist()


def test_fine_communities_merge_into_the_blobs():
    blobs = pc.datasets.blobs(300, 3)
    graph = Graph(cdist(blobs.X, blobs.X))
    fine = graph.communities(2.0)
    assert fine.max() > 5
    assert adjusted_rand_score(blobs.labels, graph.merged(fine, 3)) == 1


def test_the_sharpest_level_of_wards_tree():
    X = pc.datasets.blobs(340, 17).X
    assert Tree(X - X.mean(axis=0)).sharpest_level(2, 60) == 17


def test_round_candidates_are_judged_by_their_silhouette():
    rows = BLOBS.X[:200]
    for candidate in Survey(rows, scaling.unchanged(rows)).candidates(2, 4):
        if candidate.family == "round":
            assert candidate.merit == pytest.approx(silhouette_score(rows, candidate.labels), abs=1e-5)


def test_agreement_is_the_adjusted_rand_index():
    first, second = np.random.default_rng(0).integers(-1, 4, (2, 200))
    second[:120] = first[:120]
    assert choice.agreement(first, second) == pytest.approx(adjusted_rand_score(first, second))
