import numpy as np
import pytest
from sklearn.datasets import load_iris

import permclust as pc

IRIS = load_iris().data
#: Two far-off rows and an empty one come first, so that dropping them renumbers all the others.
UNTIDY = np.vstack([[900, 3, 4, 1], [5, -900, 4, 1], np.full(4, np.nan), IRIS])


def results(X, **settings):
    model = pc.PermutationClustering(**settings).fit(X)
    return [model.result_, *model.alternatives_]


def test_pairs_and_a_largest_size_bind_every_answer():
    for result in results(UNTIDY, must_link=[(3, 152), (1, 60)], cannot_link=[(4, 5)], max_cluster_size=70):
        labels = result.labels
        assert result.feasible
        assert result.outliers.tolist() == [0, 2]
        assert labels[3] == labels[152]
        assert labels[1] == labels[60]
        assert labels[4] != labels[5]
        assert result.sizes.max() <= 70


def test_pairs_that_need_more_clusters_than_the_data_shows():
    ring = [(row, (row + 1) % 5) for row in range(5)]  # Two clusters cannot part an odd ring.
    X = np.random.default_rng(0).normal(20 * (np.arange(80)[:, None] % 2), size=(80, 4))
    for result in results(X, cannot_link=iter(ring)):
        assert result.feasible
        assert all(result.labels[a] != result.labels[b] for a, b in ring)
    assert [result.feasible for result in results(X, cannot_link=ring, n_clusters=2)] == [False]


def test_a_named_search_that_cannot_keep_the_rules_says_so():
    best = results(IRIS, cannot_link=[(0, 1)], algorithm=pc.KMeans())[0]
    assert best.algorithm.startswith("KMeans")
    assert best.feasible == (best.labels[0] != best.labels[1])


def test_medoids_are_rows_of_the_data():
    (result,) = results(UNTIDY[2:], objective="medoids", n_clusters=3)
    expected = pc.solve(pc.Problem(IRIS, 3, objective="medoids"), seed=0).details["medoids"]
    assert list(result.details["medoids"]) == [row + 1 for row in expected]


def test_a_constraint_sees_the_users_columns_and_rows():
    class Load(pc.Constraint):
        def violation(self, partition):
            assert np.array_equal(partition.problem.X, IRIS)
            return max(0.0, np.bincount(partition.labels, IRIS[:, 0]).max() - 450)

    for result in results(IRIS, constraints=[Load()]):
        assert result.feasible
        assert np.bincount(result.labels, IRIS[:, 0]).max() <= 450


@pytest.mark.parametrize("seed", range(6))
def test_equal_rows_share_a_label_in_a_tiny_table(seed):
    rng = np.random.default_rng(seed)
    distinct = rng.normal(size=(4 + seed % 3, 2)) * [1, 10 ** (seed % 2)]
    originals = np.concatenate([np.arange(len(distinct)), rng.integers(2, size=12 - len(distinct))])
    model = pc.PermutationClustering(min_clusters=4).fit(X := distinct[originals])
    assert model.n_clusters_ >= 4
    assert model.labels_.tolist() == model.labels_[originals].tolist()
    assert model.predict(X).tolist() == model.labels_.tolist()
