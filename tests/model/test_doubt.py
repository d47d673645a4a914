import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from sklearn.metrics import confusion_matrix, f1_score, roc_auc_score

import permclust as pc

RNG = np.random.default_rng(0)
GROUPS = np.arange(1200) % 3
OVERLAPPING = RNG.normal(size=(1200, 2)) + np.array([[0, 0], [4, 0], [2, 3.5]])[GROUPS]
BLOBS = pc.datasets.blobs(600, 3, seed=1).X
STREWN = RNG.uniform(BLOBS.min(axis=0) - 5, BLOBS.max(axis=0) + 5, (160, 2))


@pytest.mark.parametrize("metric", ["auto", "euclidean", "cityblock", "gower", "shape", "precomputed"])
def test_confidence_ranks_the_wrong_labels_and_is_about_their_chance(metric):
    X = cdist(OVERLAPPING, OVERLAPPING) if metric == "precomputed" else OVERLAPPING
    model = pc.PermutationClustering(3, metric=metric).fit(X)
    _, names = linear_sum_assignment(-confusion_matrix(model.labels_, GROUPS))
    is_right = names[model.labels_] == GROUPS
    assert roc_auc_score(is_right, model.confidence_) > 0.88
    assert model.confidence_.mean() == pytest.approx(is_right.mean(), abs=0.05)
    assert model.confidence(X[:50]) == pytest.approx(model.confidence_[:50], abs=1e-5)


@pytest.mark.parametrize("metric", ["auto", "euclidean", "shape", "gower"])
def test_a_far_row_has_no_confidence(metric):
    model = pc.PermutationClustering(metric=metric).fit(BLOBS)
    near, far = model.confidence([model.cluster_centers_[0] if metric != "gower" else BLOBS[0], [-999, -999]])
    assert near > 0.99 and far < 0.01


@pytest.mark.parametrize("metric", ["auto", "euclidean"])
def test_real_clusters_are_more_stable_than_pieces_of_a_cloud(metric):
    real, pieces = (
        pc.PermutationClustering(3, metric=metric).fit(X) for X in (BLOBS, RNG.normal(size=(600, 6)))
    )
    assert real.stability_.min() > 0.95 and pieces.stability_.max() < 0.8


@pytest.mark.parametrize("metric", ["auto", "euclidean"])
def test_noise_is_found_among_fitted_and_new_rows(metric):
    model = pc.PermutationClustering(metric=metric, noise=True).fit(np.vstack([BLOBS, STREWN[:80]]))
    assert model.n_clusters_ == 3 and f1_score(np.arange(680) >= 600, model.labels_ < 0) > 0.8
    assert np.mean(model.predict(STREWN[80:]) < 0) > 0.7 and np.mean(model.predict(BLOBS + 0.1) < 0) < 0.02
    assert not model.confidence_[model.labels_ < 0].any()


def test_clean_data_has_no_noise_but_a_far_row_is():
    model = pc.PermutationClustering(noise=True).fit(BLOBS)
    assert np.mean(model.labels_ < 0) < 0.02 and model.predict([[999, 999]]).tolist() == [-1]


def test_noise_needs_coordinates():
    with pytest.raises(ValueError, match="to find noise"):
        pc.PermutationClustering(metric="precomputed", noise=True).fit(cdist(BLOBS, BLOBS))
