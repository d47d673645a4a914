import numpy as np
import pytest
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.spatial.distance import cdist
from sklearn.metrics import silhouette_samples

from permclust._support import partitions
from permclust.clusters.levels import best_silhouette
from permclust.metrics.crispness import crispness


@pytest.mark.parametrize("least_size", [2, 9, 60])
def test_best_cut_matches_scoring_every_cut(least_size):
    points = np.random.default_rng(0).normal(size=(50, 2))
    distances, tree = cdist(points, points), linkage(points, "ward")
    expected = max(
        np.mean(silhouette_samples(points, labels) * (np.bincount(labels)[labels] >= least_size))
        for labels in cut_tree(tree, range(2, 11)).T
    )
    merges = partitions.merges_of(tree)
    finest = partitions.merged(np.arange(50), merges[:40])[0]
    found = best_silhouette(distances.astype(np.float32), finest, merges[40:], least_size)
    assert found == pytest.approx(expected)


def test_the_finer_of_two_equally_plain_structures_wins():
    labels = np.arange(40) % 4
    fine, coarse = crispness([np.eye(4)[labels], np.eye(2)[labels // 2]], 10, 2)
    assert fine > coarse
