import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import scale

import naive
import permclust as pc
from permclust.constraints.safeguards.splits import halving_gain, principal_half


def drift(D, labels):
    """The greatest share by which a small cluster changes when each point goes to the nearest centre."""
    members = [np.flatnonzero(labels == c) for c in range(labels.max() + 1)]
    to_centres = np.array([D[rows].mean(axis=0) - D[np.ix_(rows, rows)].mean() / 2 for rows in members])
    nearest, largest = to_centres.argmin(axis=0), max(map(len, members))
    small = [c for c, rows in enumerate(members) if 2 * len(rows) < largest]
    return max((((labels == c) != (nearest == c)).sum() / len(members[c]) for c in small), default=0)


@given(st.integers(20, 60), st.integers(2, 4), naive.seeds)
def test_the_drift_rule_matches_its_naive_form(n, k, seed):
    rng = np.random.default_rng(seed)
    problem = pc.Problem(X := rng.normal(size=(n, 2)), k)
    labels = np.array(naive.numbered(cdist(X, X[:k]).argmin(axis=1)))
    assume(not len(problem.outliers) and np.bincount(labels).max() <= 0.85 * n)
    found = problem.constraints[1].violation(problem.scorer().partition(labels))
    assert found == pytest.approx(max(0, drift(cdist(X, X), labels) - 0.1))


def test_the_halving_gain_is_the_scatter_explained():
    X, truth = naive.blobs([30, 30])
    problem = pc.Problem(X)
    half = np.isin(np.arange(60), principal_half(problem.geometry, np.arange(60)))
    assert adjusted_rand_score(half, truth) == 1
    scatters = [cdist(part, part).sum() / (2 * len(part)) for part in (X, X[half], X[~half])]
    gain = halving_gain(problem.geometry, problem.space.totals)
    assert gain == pytest.approx(scatters[0] - scatters[1] - scatters[2], rel=1e-5)


@pytest.mark.parametrize("k", [None, 2])
@pytest.mark.parametrize("prepare", [np.asarray, scale])
def test_no_tail_is_split_off_the_breast_cancer_table(prepare, k):
    X, truth = load_breast_cancer(return_X_y=True)
    X = prepare(X)
    tail = pc.solve(pc.Problem(X, k, safeguards=False), seed=0)
    result = pc.solve(pc.Problem(X, k), seed=0)
    kmeans = KMeans(2, n_init=10, random_state=0).fit_predict(X)
    assert tail.sizes.max() > 0.94 * len(X) and result.feasible
    assert adjusted_rand_score(truth, result.labels) >= adjusted_rand_score(truth, kmeans) - 0.05


def test_rare_pixels_do_not_make_a_cluster_against_all_the_digits():
    X, truth = load_digits(return_X_y=True)
    assert adjusted_rand_score(truth, pc.solve(pc.Problem(scale(X)), seed=0).labels) > 0.53


def test_rows_beside_a_mass_of_zeros_are_clustered_apart_from_it():
    X = np.r_[np.zeros((800, 5)), np.random.default_rng(0).uniform(0, 100, (200, 5))]
    labels = pc.solve(pc.Problem(X), seed=0).labels
    assert (labels[:800] == 0).all() and (labels[800:] > 0).all()


@pytest.mark.parametrize("count", [50, 300])
def test_the_default_cap_does_not_hide_plain_clusters(count):
    truth = np.repeat(np.arange(count), 10)
    X = 30.0 * np.c_[truth // 18, truth % 18] + np.random.default_rng(0).normal(size=(len(truth), 2))
    assert pc.solve(pc.Problem(X), seed=0).labels.tolist() == truth.tolist()


@pytest.mark.parametrize(
    ("n", "settings"), [(3000, {"memory_limit": 4 * 400**2}), (2000, {"metric": "minimax"})]
)
def test_equal_rows_share_a_label(n, settings):
    X = np.random.default_rng(0).integers(1, 6, (n, 4))
    labels = pc.solve(pc.Problem(X, **settings), seed=0).labels
    assert len(np.unique(np.c_[X, labels], axis=0)) == len(np.unique(X, axis=0))


@given(naive.points(least=6), st.sampled_from([None, 2, 3]))
def test_the_default_floor_leaves_room_to_keep_copies_together(X, k):
    try:
        problem = pc.Problem(X.round(), k)
    except ValueError:
        assume(False)
    labels = pc.solve(problem, seed=0).labels
    assert len(np.unique(np.c_[X.round(), labels], axis=0)) == len(np.unique(X.round(), axis=0))


def test_a_perfect_score_at_the_cap_gets_no_advice_to_raise_it():
    result = pc.solve(pc.Problem(np.repeat(np.arange(10), 8)), seed=0)
    assert (result.n_clusters, result.score, result.notes) == (10, 1, ())


@pytest.mark.parametrize("seed", range(3))
def test_the_safeguards_do_not_hide_many_touching_clusters(seed):
    truth = np.repeat(np.arange(64), 30)
    X = 4.5 * np.c_[truth // 8, truth % 8] + np.random.default_rng(0).normal(size=(len(truth), 2))
    assert pc.solve(pc.Problem(X, max_clusters=200), seed=seed).n_clusters == 64
