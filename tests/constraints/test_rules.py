"""Sizes, pairs and a user's own rules, as `Problem` and `solve` take them."""

import pickle
from itertools import combinations

import numpy as np
import pytest
from sklearn.datasets import load_iris

import naive
import permclust as pc

IRIS = load_iris().data
BLOBS, TRUTH = naive.blobs([20, 20, 20], spacing=10)
WITH_OUTLIER = np.vstack([BLOBS[:-1], [[900.0, 900.0]]])


def chain(rows):
    return list(zip(rows, rows[1:], strict=False))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"must_link": [(0, 60)]}, "must_link names row 60, but the rows run from 0 to 59"),
        ({"cannot_link": [(-1, 2)]}, "cannot_link names row -1"),
        ({"must_link": (0, 1)}, "a list of pairs"),
        ({"must_link": [(0, 1), (2,)]}, "two rows in every pair"),
        ({"must_link": [(0, 1.5)]}, "a list of pairs"),
        ({"cannot_link": [("a", "b")]}, "a list of pairs"),
        ({"max_cluster_size": 0}, "max_cluster_size must be a whole number"),
        ({"cannot_link": [(4, 4)]}, "row 4 from itself"),
        ({"must_link": [(0, 9), (5, 9), (9, 7)], "cannot_link": [(0, 5)]}, "rows 0 and 5.* by rows 0, 9, 5$"),
        ({"n_clusters": 3, "max_cluster_size": 19}, "n_clusters=3 times max_cluster_size=19 .* 60 rows"),
        ({"max_clusters": 2, "max_cluster_size": 20}, "max_clusters=2 times max_cluster_size=20"),
        (
            {"min_cluster_size": 9, "max_cluster_size": 8},
            "min_cluster_size=9 is more than max_cluster_size=8",
        ),
        ({"min_cluster_size": 25, "max_cluster_size": 28}, "at least 3 clusters .* only 2"),
        ({"must_link": chain([3, 4, 5]), "max_cluster_size": 2}, "joins 3 rows.*=2: rows 3, 4, 5"),
        ({"n_clusters": 3, "must_link": chain(range(59))}, "n_clusters=3.* fewer groups: 2"),
        (
            {"n_clusters": 3, "min_cluster_size": 15, "must_link": chain(range(40))},
            "only 2 of min_cluster_size",
        ),
        (
            {"n_clusters": 3, "cannot_link": list(combinations([1, 5, 7, 9], 2))},
            "4 clusters.* 1, 5, 7, 9 may",
        ),
    ],
)
def test_contradictions_are_refused_by_name(settings, message):
    with pytest.raises(ValueError, match=message):
        pc.Problem(BLOBS, **settings)


def test_fixing_k_later_is_checked_too():
    with pytest.raises(ValueError, match="n_clusters=2 times max_cluster_size=20"):
        pc.Problem(BLOBS, max_cluster_size=20).with_clusters(2)


@pytest.mark.parametrize(
    "pairs", [[(0, 30)], {(0, 30)}, np.array([[0.0, 30.0]]), zip([0], [30], strict=True)]
)
def test_pairs_come_in_any_usual_form(pairs):
    problem = pickle.loads(pickle.dumps(pc.Problem(BLOBS, must_link=pairs, cannot_link=[])))
    assert problem.settings["must_link"] == ((0, 30),)
    assert [rule.name for rule in problem.broken_by(TRUTH)] == ["must_link"]


@pytest.mark.parametrize("sizes", [{"max_cluster_size": 50}, {"min_cluster_size": 50}])
@pytest.mark.parametrize("seed", range(3))
def test_iris_in_equal_thirds_has_its_proved_optimum(sizes, seed):
    result = pc.solve(pc.Problem(IRIS, 3, objective="sum_of_squares", **sizes), seed=seed)
    assert result.sizes.tolist() == [50, 50, 50]
    assert result.value == pytest.approx(81.2778, abs=5e-5)


def test_local_search_passes_points_round_three_full_clusters():
    X = np.array([[0.0, 0.0]] * 6 + [[1.0, 0.0]] * 6 + [[0.5, 0.9]] * 6)
    start = np.roll(np.repeat([0, 1, 2], 6), 1)
    problem = pc.Problem(X, 3, objective="sum_of_squares", min_cluster_size=6)

    class Climb:
        def run(self, evaluator, rng):
            evaluator.improve(problem.encode(start))

    assert pc.solve(problem, Climb(), seed=0).value == pytest.approx(0, abs=1e-12)


def test_a_run_that_finds_nothing_feasible_says_so():
    odd_cycle = chain([0, 1, 2, 3, 4, 0])
    result = pc.solve(pc.Problem(BLOBS, 2, cannot_link=odd_cycle), seed=0)
    assert not result.feasible
    assert "Nothing feasible was found. This answer breaks: cannot_link." in result.notes
    assert sum(result.labels[i] == result.labels[j] for i, j in odd_cycle) == 1


def test_rules_that_the_best_partition_keeps_change_nothing():
    problem = pc.Problem(BLOBS, max_cluster_size=45, must_link=[(0, 1)], cannot_link=[(0, 59)])
    assert pc.solve(problem, seed=0).labels.tolist() == TRUTH.tolist()


@pytest.mark.parametrize(
    ("settings", "outliers"),
    [
        ({"must_link": [(0, 1)], "max_cluster_size": 30}, [59]),
        ({"cannot_link": [(0, 59)]}, []),
        ({"n_clusters": 3, "max_cluster_size": 20}, []),
        ({"n_clusters": 3, "min_cluster_size": 20}, []),
        ({"constraints": [lambda labels, problem: bool(labels[59] == labels[0])]}, []),
    ],
)
def test_an_outlier_stays_if_a_rule_needs_it(settings, outliers):
    assert pc.Problem(WITH_OUTLIER, **settings).outliers.tolist() == outliers


def test_pairs_name_rows_even_after_an_outlier():
    problem = pc.Problem(WITH_OUTLIER[::-1], must_link=[(1, 59)])
    labels = pc.solve(problem, seed=0).labels
    assert labels[0] == -1 and labels[1] == labels[59]


@pytest.mark.parametrize(
    ("X", "settings", "k"),
    [
        (BLOBS, {"max_cluster_size": 1}, 60),
        (BLOBS, {"max_cluster_size": 3, "max_clusters": 20}, 20),
        (BLOBS, {"cannot_link": list(combinations(range(0, 60, 4), 2))}, 15),
        (BLOBS, {"n_clusters": 3, "must_link": chain(range(58))}, 3),
        (BLOBS, {"must_link": chain(range(60))}, 1),
        (np.zeros((12, 2)), {"max_cluster_size": 4}, 3),
        (np.zeros((12, 2)), {"n_clusters": 2, "cannot_link": [(0, 1)]}, 2),
    ],
)
def test_the_default_floor_and_cap_give_way(X, settings, k):
    problem = pc.Problem(X, **settings)
    assert problem.min_clusters == k
    assert pc.solve(problem, seed=0).feasible


def test_a_hard_colouring_is_found():
    rng = np.random.default_rng(0)
    hidden, pairs = rng.integers(3, size=150), rng.integers(150, size=(500, 2))
    apart = pairs[hidden[pairs[:, 0]] != hidden[pairs[:, 1]]]
    assert pc.solve(pc.Problem(IRIS, 3, objective="sum_of_squares", cannot_link=apart), seed=0).feasible


class EqualSizes(pc.Constraint):
    def violation(self, partition):
        return np.abs(partition.sizes - partition.sizes.mean()).sum()


def test_a_users_rule_that_allows_no_single_move_is_searched_by_exchanges():
    result = pc.solve(pc.Problem(IRIS, 3, objective="sum_of_squares", constraints=[EqualSizes()]), seed=0)
    assert result.feasible and result.value == pytest.approx(81.2778, abs=5e-5)


def test_a_users_rule_is_never_shown_a_sample():
    with pytest.raises(MemoryError, match="a constraint of your own needs every distance"):
        pc.Problem(IRIS, constraints=[EqualSizes()], memory_limit=4 * 100**2)


def test_a_problem_without_rules_has_no_assignment():
    assert pc.Problem(BLOBS).feasible_set.assignment is None
    assert pc.Problem(BLOBS, min_cluster_size=2).feasible_set.assignment is None


def test_equal_sizes_where_every_row_is_in_a_pair():
    X, truth = naive.blobs([30] * 6, spacing=3)
    pairs = np.random.default_rng(0).integers(180, size=(900, 2))
    same = truth[pairs[:, 0]] == truth[pairs[:, 1]]
    problem = pc.Problem(
        X, 6, objective="sum_of_squares", max_cluster_size=30, must_link=pairs[same], cannot_link=pairs[~same]
    )
    result = pc.solve(problem, seed=0)
    assert result.feasible and result.value <= problem.value(truth) * (1 + 1e-9)
