import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import naive
import permclust as pc
from permclust.operators import (
    inherit_clusters,
    refound_cluster,
    shift_border,
    split_or_dissolve,
)

X, TRUTH = naive.blobs([20] * 4)
PROBLEM = pc.Problem(X, decoder=pc.Separators())


def groups(permutation):
    labels = PROBLEM.decode(permutation)
    return {frozenset(np.flatnonzero(labels == c)) for c in set(labels)}


@given(
    naive.points(least=1),
    st.sampled_from([refound_cluster, split_or_dissolve, shift_border]),
    naive.seeds,
)
def test_a_mutation_returns_a_permutation(X, mutation, seed):
    problem, rng = pc.Problem(X, min_cluster_size=1), np.random.default_rng(seed)
    assert sorted(mutation(rng.permutation(problem.n_genes), problem, rng)) == list(range(problem.n_genes))


@pytest.mark.parametrize("seed", range(10))
def test_children_inherit_whole_clusters(seed):
    a, b = PROBLEM.encode(TRUTH), PROBLEM.encode(np.arange(80) // 16)
    first, second = inherit_clusters(a, b, PROBLEM, np.random.default_rng(seed))
    for child, parent in (first, a), (second, b):
        assert any(cluster <= other for cluster in groups(parent) for other in groups(child))
    assert all(
        groups(child) == groups(a) for child in inherit_clusters(a, a, PROBLEM, np.random.default_rng(seed))
    )


def test_splitting_and_dissolving_change_k():
    parent, rng = PROBLEM.encode(TRUTH), np.random.default_rng(0)
    assert {3, 5} <= {len(groups(split_or_dissolve(parent, PROBLEM, rng))) for _ in range(30)} <= {3, 4, 5}
