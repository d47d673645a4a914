import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import naive
import permclust as pc


def problem_for(X, k, floor, **settings):
    assume((k or 2) * floor <= len(X) and (k or 2) <= len(np.unique(X, axis=0)))
    assume(not len(pc.Problem(X, 1, min_cluster_size=floor).outliers))
    return pc.Problem(X, k, min_cluster_size=floor, **settings)


ks, floors = st.sampled_from([None, 2, 3, 5]), st.integers(1, 4)


@given(naive.points(), ks, floors, naive.seeds)
def test_long_edges_follows_its_rule(X, k, floor, seed):
    problem = problem_for(X, k, floor, decoder=pc.LongEdges())
    path, limits = np.random.default_rng(seed).permutation(len(X)), problem.limits
    cuts = naive.long_edge_cuts(problem.distances, path, limits.fewest, limits.most, floor)
    options = [
        naive.labels_from_cuts(path, cuts[:count]) for count in range(limits.fewest - 1, len(cuts) + 1)
    ]
    labels = problem.decode(path)
    assert labels.tolist() in [option.tolist() for option in options]
    assert problem.evaluate(path) == pytest.approx(
        max(naive.score(X, option) for option in options), abs=1e-6
    )


@given(naive.points(), floors, st.sampled_from([0.1, 0.7, 2.1]), naive.seeds)
def test_threshold_follows_its_rule(X, floor, z, seed):
    problem = problem_for(X, None, floor, decoder=pc.Threshold(z))
    path = np.random.default_rng(seed).permutation(len(X))
    edges = problem.distances[path[:-1], path[1:]].astype(float)
    cuts = naive.long_edge_cuts(
        problem.distances, path, 1, problem.max_clusters, floor, edges.mean() + z * edges.std()
    )
    assert problem.decode(path).tolist() == naive.labels_from_cuts(path, cuts).tolist()


def test_threshold_refuses_k():
    with pytest.raises(ValueError, match="n_clusters"):
        pc.Problem(np.arange(9), 2, decoder=pc.Threshold())


@given(naive.points(), ks, floors, naive.seeds)
def test_separators_keep_the_limits_and_encode_every_partition(X, k, floor, seed):
    problem = problem_for(X, k, floor, decoder=pc.Separators())
    labels = problem.decode(np.random.default_rng(seed).permutation(problem.n_genes))
    assert problem.limits.allow(np.bincount(labels))
    assert (problem.decode(problem.encode(labels)) == labels).all()


def test_separators_cut_where_they_stand_and_complete_a_bare_path():
    problem = pc.Problem([0, 1, 2, 10, 11], 2, min_cluster_size=1, decoder=pc.Separators())
    assert problem.decode([0, 4, 5, 1, 2, 3]).tolist() == [0, 1, 1, 1, 0]
    assert problem.decode([0, 1, 2, 3, 4]).tolist() == [0, 0, 0, 1, 1]


@pytest.mark.parametrize("k", [2, 3, 8, 30])
def test_long_edges_encodes_clusters_that_touch(k):
    X = np.random.default_rng(k).random((600, 2))
    labels = pc.solve(pc.Problem(X, k), pc.KMeans(restarts=1), seed=0).labels
    problem = pc.Problem(X, k, decoder=pc.LongEdges())
    assert (problem.decode(problem.encode(labels)) == labels).all()


@given(naive.points(), ks, floors, naive.seeds)
def test_any_labels_are_encoded_within_the_limits(X, k, floor, seed):
    problem, rng = problem_for(X, k, floor), np.random.default_rng(seed)
    labels = problem.decode(problem.encode(rng.integers(0, rng.integers(1, len(X)), len(X))))
    assert problem.limits.allow(np.bincount(labels))


def test_the_default_does_not_hold_back_many_dimensions():
    X, truth = naive.blobs([60] * 4, spacing=100, columns=100)
    X[truth == 3] = 2000 + 30 * X[truth == 3]  # Its inner edges are longer than the gaps between the others.
    assert pc.solve(pc.Problem(X, 4), seed=0).labels.tolist() == truth.tolist()
    assert pc.Problem(X[:, :2], 4).decoder == pc.LongEdges()


class Halves:
    def decode(self, permutation, problem):
        return 7 * (permutation.argsort() >= len(permutation) // 2)


def test_a_decoder_needs_only_decode():
    X, truth = naive.blobs([20, 20])
    problem = pc.Problem(X, 2, decoder=Halves())
    result = pc.solve(problem, seed=0)
    assert result.labels.tolist() == truth.tolist() == problem.decode(result.permutation).tolist()


def test_a_subclass_of_a_built_in_decoder_is_obeyed():
    class Mine(Halves, pc.LongEdges):
        pass

    assert pc.Problem([0, 1, 2, 30], 2, min_cluster_size=1, decoder=Mine()).decode([0, 1, 2, 3]).tolist() == [
        0,
        0,
        1,
        1,
    ]


def test_a_decoder_that_breaks_the_limits_is_named():
    with pytest.raises(ValueError, match="Halves made 2 clusters"):
        pc.solve(pc.Problem(np.arange(30), 3, decoder=Halves()))


def test_the_default_copes_with_a_sparse_cluster_beside_dense_ones():
    X, truth = naive.blobs([60] * 4, spacing=100)
    X[truth == 3] = 1e6 + 3000 * (X[truth == 3] - [300, 0])
    assert pc.solve(pc.Problem(X, 4), seed=0).labels.tolist() == truth.tolist()
