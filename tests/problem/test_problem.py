import pickle
import random

import numpy as np
import pandas as pd
import pytest
from deap import algorithms
from scipy.spatial.distance import cdist

import naive
import permclust as pc

X, TRUTH = naive.blobs([20, 15, 25])


@pytest.mark.parametrize(
    ("data", "settings", "message"),
    [
        ([[0, 1], [2, np.nan]], {}, "NaN at row 1, column 1"),
        (pd.DataFrame({"a": [1, 2], "b": [np.inf, 0]}), {}, "infinity at row 0, column 'b'"),
        ([], {}, "no rows"),
        ([[0, 1], [2, 3], [4]], {}, "row 2 has 1 values"),
        ([[0, 1], [2, "x"]], {}, "'x' at row 1, column 1"),
        ([[0, 1], [None, 2]], {}, "missing value or NaN at row 1, column 0"),
        ([1j, 2], {}, "real numbers"),
        (np.zeros((2, 2, 2)), {}, "3-dimensional"),
        ([0, 1, 2], {"n_clusters": 4}, "n_clusters=4 is more than the 3 points"),
        (range(10), {"n_clusters": 3, "min_cluster_size": 4}, "min_cluster_size"),
        (range(10), {"min_cluster_size": 6}, "min_cluster_size"),
        ([3, 3, 3, 8, 8, 8], {"n_clusters": 3}, "only two distinct points"),
        (range(10), {"n_clusters": 2.5}, "n_clusters must be a whole number"),
        (range(10), {"n_clusters": 4, "max_clusters": 3}, "more than max_clusters=3"),
        (range(10), {"metric": "nonsense"}, "unknown metric"),
        (range(10), {"objective": "nonsense"}, "objective"),
        (range(10), {"decoder": pc.LongEdges}, "decoder must be an object"),
        ([[0, 0], [1, 2], [2, 1]], {"metric": "cosine"}, "row 0 is all zeros"),
        (range(10), {"metric": lambda u, v: u[0] + 2 * v[0]}, "not symmetric"),
    ],
)
def test_bad_input_is_named(data, settings, message):
    with pytest.raises((ValueError, TypeError), match=message):
        pc.Problem(data, **settings)


@pytest.mark.parametrize(
    "permutation", [[0, 1, 1, 3], [0, 1, 2], [0.0, 1.0, 2.0, 3.0], [0, 1, 2, 4], [-1, 0, 1, 2], None]
)
def test_a_bad_permutation_is_refused(permutation):
    with pytest.raises(ValueError, match="permutation"):
        pc.Problem([0, 1, 10, 11]).decode(permutation)


def test_every_form_of_array_gives_one_result():
    whole = np.round(10 * X)
    frozen = whole.copy()
    frozen.flags.writeable = False
    forms = [
        frozen,
        np.asfortranarray(whole),
        whole.repeat(2, axis=1)[:, ::2],
        whole.astype(np.int16),
        whole.tolist(),
    ]
    expected = pc.solve(pc.Problem(whole), seed=0)
    for form in [*forms, pd.DataFrame(whole), pd.DataFrame(whole).astype("Int64"), whole.astype(">f4")]:
        result = pc.solve(pc.Problem(form), seed=0)
        assert (result.labels.tolist(), result.history) == (expected.labels.tolist(), expected.history)


def test_duplicates():
    assert pc.solve(pc.Problem([3, 3, 3, 8, 8, 8], 2)).score == 1.0
    assert pc.solve(pc.Problem([0] * 300 + [2] * 300 + [3] * 6, 3)).sizes.tolist() == [300, 300, 6]
    result = pc.solve(pc.Problem([4] * 6))
    assert (result.labels.tolist(), result.score) == ([0] * 6, 0)
    assert "identical" in result.notes[0]


def test_a_problem_pickles_without_its_matrix():
    problem = pc.Problem(naive.blobs([300, 300])[0])
    score, stored = problem.evaluate(np.arange(600)), pickle.dumps(problem)
    assert len(stored) < problem.distances.nbytes / 10
    assert pickle.loads(stored).evaluate(np.arange(600)) == score


def test_the_matrix_and_the_data_cannot_be_changed():
    data = X.copy()
    problem = pc.Problem(data)
    data[:] = 0
    assert (problem.X == X).all()
    assert not (
        problem.distances.flags.writeable or problem.X.flags.writeable or problem.neighbours.flags.writeable
    )


def test_neighbours_are_the_nearest_other_points():
    assert (pc.Problem(X).neighbours == cdist(X, X).argsort(axis=1)[:, 1:11]).all()


def test_with_clusters_shares_the_matrix():
    free = pc.Problem(X)
    fixed = free.with_clusters(5)
    assert fixed.distances is free.distances
    assert (pc.solve(fixed, seed=0).n_clusters, pc.solve(free, seed=0).n_clusters) == (5, 3)


def test_a_range_of_k_is_honoured():
    assert 4 <= pc.solve(pc.Problem(X, min_clusters=4, max_clusters=6), seed=0).n_clusters <= 6


def test_a_result_says_when_it_sits_on_a_default_limit():
    many, _ = naive.blobs([4] * 14, spacing=100)  # Too small to be counted as plain groups.
    assert "max_clusters" in str(pc.solve(pc.Problem(many), seed=0))
    assert not pc.solve(pc.Problem(many, max_clusters=10), seed=0).notes


def test_deap_runs_on_the_toolbox():
    problem = pc.Problem(X, 3)
    toolbox = problem.toolbox(seed=0)
    population = toolbox.population(n=20)
    start = max(map(problem.evaluate, population))
    random.seed(0)
    final, _ = algorithms.eaMuPlusLambda(population, toolbox, 20, 40, 0.5, 0.4, 15, verbose=False)
    best = max(final, key=lambda individual: individual.fitness)
    assert best.fitness.values[0] == problem.evaluate(best) > start
