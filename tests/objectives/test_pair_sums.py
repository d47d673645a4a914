import tracemalloc
from itertools import combinations, product

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist, squareform

import permclust as pc
from permclust.objectives import Effort


def signed(n, seed=0, share=1.0):
    rng = np.random.default_rng(seed)
    return squareform(rng.normal(size=n * (n - 1) // 2) * (rng.random(n * (n - 1) // 2) < share))


def naive(W, labels):
    return sum(W[i, j] for i, j in combinations(range(len(labels)), 2) if labels[i] == labels[j])


def partitions_of(n):
    found = [[0]]
    for _ in range(n - 1):
        found = [[*labels, label] for labels in found for label in range(max(labels) + 2)]
    return found


def affinity(W, k=None, **settings):
    return pc.Problem(W, k, "affinity", objective="pair_sum", **settings)


RULES = [
    {},
    {"k": 3},
    {"max_clusters": 2},
    {"k": 2, "max_cluster_size": 4},
    {"min_cluster_size": 2},
    {"must_link": [(0, 1), (1, 5)], "cannot_link": [(2, 3), (0, 6)]},
    {"k": 2, "max_cluster_size": 4, "must_link": [(0, 1), (2, 3)], "cannot_link": [(4, 5)]},
    {"constraints": [lambda labels, problem: bool(labels[0] != labels[1] == labels[2])]},
]


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize(("seed", "rules"), list(product(range(2), RULES)))
def test_the_optimum_of_seven_points_is_found(form, seed, rules):
    W = signed(7, seed, share=0.8)
    problem = affinity(form(W + np.eye(7)), **rules)
    result = pc.solve(problem, seed=0)
    best = max(naive(W, labels) for labels in partitions_of(7) if problem.is_feasible(labels))
    assert result.feasible
    assert result.value == pytest.approx(naive(W, result.labels)) == pytest.approx(best)
    np.testing.assert_array_equal(problem.decode(result.permutation), result.labels)


@pytest.mark.parametrize(("sign", "k"), [(1, 1), (-1, 9)])
def test_k_runs_from_one_to_n(sign, k):
    assert pc.solve(affinity(sign * np.ones((9, 9))), seed=0).n_clusters == k


@pytest.mark.parametrize("scale", [1e-60, 1, 1e60])
@pytest.mark.parametrize("rules", [{}, {"k": 5, "max_cluster_size": 9}])
@pytest.mark.parametrize("tenure", [None, 5])
def test_the_table_follows_the_moves_and_swaps(scale, rules, tenure):
    W = signed(40) * scale
    climber, rng = affinity(W, **rules).scorer().climber(), np.random.default_rng(0)
    first = climber.start(np.arange(40) % 5)
    while not (sweep := climber.sweep(Effort(10**9, 2, True, False, tenure), rng)).complete:
        pass
    state = climber._state
    used = state.slots[: state.k[0]]
    np.testing.assert_allclose(
        state.table[used], (state.labels == used[:, None]) @ W / abs(W).max(), atol=1e-5
    )
    np.testing.assert_allclose(state.inside, state.table[state.labels, np.arange(40)], atol=1e-9)
    assert first < sweep.score == pytest.approx(naive(W, climber.labels), rel=1e-12, abs=0)
    assert state.scores[1] * abs(W).max() == pytest.approx(sweep.score - first, rel=1e-5, abs=0)


@pytest.mark.parametrize("metric", ["euclidean", "cityblock"])
def test_diversity_makes_equal_clusters_that_are_alike(metric):
    X = np.repeat(np.random.default_rng(0).normal(size=(10, 2)), 4, axis=0)
    result = pc.solve(pc.Problem(X, 4, metric, objective="diversity"), seed=0)
    assert result.value == pytest.approx(naive(squareform(pdist(X, metric)), result.labels))
    assert (np.sort(result.labels.reshape(10, 4)) == np.arange(4)).all()
    assert sorted(pc.solve(pc.Problem(X[1:], 4, objective="diversity"), seed=0).sizes) == [9, 10, 10, 10]
    assert set(pc.solve(pc.Problem(X, 4, objective="diversity").with_clusters(8), seed=0).sizes) == {5}


@pytest.mark.parametrize(
    "search",
    [
        pc.TabuSearch(),
        pc.ParticleSwarm(),
        pc.GeneticAlgorithm.paper(),
        pc.GeneticAlgorithm.pure(),
        pc.RandomSearch(),
    ],
)
def test_every_search_serves_them(search):
    W = signed(24)
    for problem in (
        affinity(sparse.csr_array(W)),
        pc.Problem(abs(W), 3, "precomputed", objective="diversity"),
    ):
        result = pc.solve(problem, search, pc.Stop(evaluations=300), seed=0)
        assert result.feasible
        assert result.value == pytest.approx(problem.value(result.labels))


def test_they_run_in_an_experiment(tmp_path):
    problems = {"dense": affinity(signed(12)), "sparse": affinity(sparse.csr_array(signed(12)))}
    results = pc.Experiment(problems, {"GA": pc.GeneticAlgorithm()}, repeats=1).run(tmp_path)
    assert results.table["value"].tolist() == pytest.approx([pc.solve(problems["dense"], seed=0).value] * 2)


def test_a_whole_weight_is_so_many_copies():
    W, weights, labels = signed(6), np.array([1, 2, 1, 3, 1, 2]), np.array([0, 0, 1, 1, 0, 1])
    rows = np.repeat(np.arange(6), weights)
    for form in (np.array, sparse.csr_array):
        problem = affinity(form(W), sample_weight=weights)
        assert problem.value(labels) == pytest.approx(naive(W[np.ix_(rows, rows)], labels[rows]))
        assert pc.solve(problem, seed=0).value == pytest.approx(max(map(problem.value, partitions_of(6))))


def test_a_sparse_matrix_needs_no_square_of_memory():
    n, pair = 6000, np.array([[0.0, 1], [1, 0]])
    W = sparse.kron(sparse.eye_array(n // 2), pair) - sparse.eye_array(n, k=2) - sparse.eye_array(n, k=-2)
    pc.solve(affinity(W.tocsr()[:8, :8]), seed=0)  # Loads the kernels.
    tracemalloc.start()
    result = pc.solve(affinity(W), stop=pc.Stop(iterations=1), seed=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (result.value, peak < n * n) == (n / 2, True)


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize(
    ("W", "message"),
    [
        ([[0, 1, 2], [1, 0, 2]], "must be square"),
        ([[0, 1], [2, 0]], "not symmetric: row 0, column 1"),
        ([[0, np.nan], [np.nan, 0]], "finite.*row 0"),
    ],
)
def test_a_bad_matrix_is_refused(form, W, message):
    with pytest.raises(ValueError, match=message):
        affinity(form(W))


def test_what_cannot_serve_them_is_refused():
    with pytest.raises(ValueError, match="decoder LongEdges"):
        affinity(signed(5), decoder=pc.LongEdges())
    for settings in ({"metric": "affinity"}, {"objective": "pair_sum"}):
        with pytest.raises(ValueError, match="need each other"):
            pc.Problem(signed(5), **settings)


@pytest.mark.parametrize("rules", [{}, {"k": 6, "max_cluster_size": 10}])
def test_forbidding_moves_gains_over_forbidding_none(rules):
    problem, stop = affinity(signed(60), **rules), pc.Stop(evaluations=5000)
    searches = [pc.TabuSearch(tenure=tenure, starts=1, neighbours=1) for tenure in (None, 0)]
    tabu, plain = (
        sum(pc.solve(problem, search, stop, seed).value for seed in range(5)) for search in searches
    )
    assert tabu > plain


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_records_that_nothing_links_stay_apart(form):
    W = np.zeros((60, 60))
    W[:40, :40] = np.kron(np.eye(20), np.ones((2, 2)))
    assert pc.solve(affinity(form(W)), seed=0).sizes.tolist() == [2] * 20 + [1] * 20
