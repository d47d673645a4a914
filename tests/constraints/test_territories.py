"""Loads, capacities and centres."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

import permclust as pc
from permclust.objectives import BUILT_IN

RNG = np.random.default_rng(0)
X, LOADS = RNG.uniform(0, 50, (60, 2)), RNG.integers(1, 20, 60).astype(float)
QUARTER = LOADS.sum() / 4
NEARLY_EQUAL = {"loads": LOADS, "min_load": 0.95 * QUARTER, "max_load": 1.05 * QUARTER}
BRIEF = pc.Stop(evaluations=300)


def check(result, loads, min_load=0.0, max_load=np.inf, centres=(), must_link=(), cannot_link=(), **sizes):
    labels, totals = result.labels, np.bincount(result.labels, loads)
    assert result.loads == pytest.approx(totals)
    assert (totals >= np.multiply(min_load, 1 - 1e-9)).all() and (
        totals <= np.multiply(max_load, 1 + 1e-9)
    ).all()
    assert labels[list(centres)].tolist() == list(range(len(centres)))
    assert all(labels[a] == labels[b] for a, b in must_link) and all(
        labels[a] != labels[b] for a, b in cannot_link
    )
    assert sizes.get("min_cluster_size", 1) <= result.sizes.min()
    assert result.sizes.max() <= sizes.get("max_cluster_size", len(labels))


@pytest.mark.parametrize("centres", [[], [7, 3]])
@pytest.mark.parametrize("objective", sorted(set(BUILT_IN) - {"pair_sum"}))
def test_every_objective(objective, centres):
    problem = pc.Problem(X, 4, objective=objective, centres=centres, **NEARLY_EQUAL)
    result = pc.solve(problem, stop=BRIEF, seed=0)
    assert result.feasible and result.value == pytest.approx(problem.value(result.labels))
    assert problem.decode(result.permutation).tolist() == result.labels.tolist()
    check(result, centres=centres, **NEARLY_EQUAL)


@pytest.mark.parametrize("decoder", [None, pc.LongEdges(), pc.Split()])
@pytest.mark.parametrize("search", [pc.TabuSearch(), pc.ParticleSwarm(), pc.GeneticAlgorithm.paper()])
def test_every_search_and_decoder_with_pairs(search, decoder):
    rules = NEARLY_EQUAL | {
        "centres": [7, 3],
        "must_link": [(0, 1), (3, 9)],
        "cannot_link": [(7, 8), (20, 21)],
    }
    result = pc.solve(pc.Problem(X, 4, objective="medoids", decoder=decoder, **rules), search, BRIEF, seed=0)
    assert result.feasible and result.medoids[:2].tolist() == [7, 3]
    check(result, **rules)


@settings(max_examples=60)
@given(
    st.data(), st.sampled_from(["medoids", "sum_of_squares", "silhouette", "diversity"]), st.integers(0, 999)
)
def test_a_result_that_is_marked_feasible_meets_every_rule(data, objective, seed):
    rng = np.random.default_rng(seed)
    n, k = int(rng.integers(6, 40)), int(rng.integers(2, 5))
    loads, rows = rng.integers(0, 9, n) / 10, st.integers(0, n - 1)
    mean, pairs = loads.sum() / k, st.lists(st.tuples(rows, rows), max_size=3)
    optional = {
        "min_load": st.floats(0.5, 1).map(mean.__mul__),
        "max_load": st.floats(1, 1.5).map(mean.__mul__),
        "centres": st.lists(rows, max_size=k, unique=True),
        "must_link": pairs,
        "cannot_link": pairs,
        "min_cluster_size": st.integers(1, n // k),
        "max_cluster_size": st.integers(-(-n // k), n),
    }
    rules = data.draw(st.fixed_dictionaries({}, optional=optional))
    weights = data.draw(st.sampled_from([None, rng.integers(1, 4, n), np.arange(n) % 7]))
    try:
        problem = pc.Problem(
            rng.integers(8, size=(n, 2)), k, objective=objective, loads=loads, sample_weight=weights, **rules
        )
    except ValueError:
        assume(False)
    result = pc.solve(problem, stop=pc.Stop(evaluations=60), seed=0)
    assert result.feasible == problem.is_feasible(result.labels)
    if result.feasible:
        check(result, loads, **rules)


@pytest.mark.parametrize("centres", [[], [4], [4, 1, 6]])
@pytest.mark.parametrize("objective", ["medoids", "sum_of_squares"])
def test_the_optimum_of_a_tiny_problem(objective, centres):
    points, loads, weights = X[:8], LOADS[:8], np.arange(1, 9)
    distances, most = cdist(points, points), 1.15 * loads.sum() / 3

    def cost(rows):
        fixed = np.intersect1d(rows, centres)
        if objective == "medoids":
            return (distances[np.ix_(fixed if len(fixed) else rows, rows)] @ weights[rows]).min()
        centre = points[fixed[0]] if len(fixed) else np.average(points[rows], axis=0, weights=weights[rows])
        return weights[rows] @ np.square(points[rows] - centre).sum(axis=1)

    partitions = (np.array((0, *labels)) for labels in product(range(3), repeat=7))
    best = min(
        sum(cost(np.flatnonzero(labels == cluster)) for cluster in range(3))
        for labels in partitions
        if np.bincount(labels, loads).max() <= most and len(set(labels[centres])) == len(centres)
    )
    rules = {"loads": loads, "max_load": most, "centres": centres}
    result = pc.solve(pc.Problem(points, 3, objective=objective, sample_weight=weights, **rules), seed=0)
    assert result.value == pytest.approx(best)


def test_each_depot_has_its_own_limits_and_may_have_no_weight():
    rules = {"loads": LOADS, "centres": [9, 0, 5], "min_load": [50, 0, 300], "max_load": [60, 100, 600]}
    weights = np.where(np.arange(60) < 10, 0, LOADS)
    result = pc.solve(pc.Problem(X, objective="medoids", sample_weight=weights, **rules), seed=0)
    assert result.feasible and result.medoids.tolist() == [9, 0, 5]
    assert result.value == pytest.approx(
        weights @ np.linalg.norm(X - X[result.medoids[result.labels]], axis=1)
    )
    check(result, **rules)


def test_a_sample_is_searched_and_the_loads_hold_for_every_row():
    places, loads = RNG.uniform(0, 50, (3000, 2)), RNG.lognormal(0, 1.2, 3000)
    rules = {
        "loads": loads,
        "min_load": 0.198 * loads.sum(),
        "max_load": 0.202 * loads.sum(),
        "centres": [2999],
    }
    problem = pc.Problem(places, 5, "haversine", objective="medoids", memory_limit=4 * 400**2, **rules)
    result = pc.solve(problem, stop=BRIEF, seed=0)
    assert problem.sampled and result.feasible and result.medoids[0] == 2999
    check(result, **rules)


def test_k_follows_from_the_capacity_and_no_row_is_set_aside():
    result = pc.solve(
        pc.Problem(np.vstack([X[1:], [9e3, 9e3]]), loads=LOADS, max_load=50), stop=BRIEF, seed=0
    )
    assert result.feasible and not len(result.outliers) and result.loads.max() <= 50


def test_a_second_kind_of_load_is_a_constraint():
    visits = RNG.integers(1, 5, 60)
    second = pc.Capacity(visits, most=1.05 * visits.sum() / 4)
    result = pc.solve(pc.Problem(X, 4, objective="medoids", constraints=[second], **NEARLY_EQUAL), seed=0)
    assert result.feasible and np.bincount(result.labels, visits).max() <= second.most
    check(result, **NEARLY_EQUAL)


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        (
            {"loads": [5, 5, 5, 5], "max_load": 9},
            "add up to 20, but n_clusters=2 times max_load=9 is only 18",
        ),
        ({"loads": [5, 5, 5, 5], "min_load": 11}, "add up to 20, but k=2 times min_load=11 is 22"),
        ({"loads": [1, 1, 9, 1], "max_load": 8}, "row 2 has a load of 9, which is more than max_load=8"),
        ({"loads": [1, 5, 5, 1], "max_load": 8, "must_link": [(1, 2)]}, "rows 1, 2, which have a load of 10"),
        ({"centres": [0, 3], "must_link": [(0, 1), (1, 3)]}, "rows 0 and 3 are centres, but must_link joins"),
        ({"loads": [1, -1, 1, 1]}, "loads is negative at row 1: -1"),
        ({"loads": [1, 1, np.nan, 1]}, "loads has a missing value or NaN at row 2"),
        ({"centres": [0, 1, 2]}, "3 centres, but n_clusters=2"),
        ({"centres": [1, 1]}, "names row 1 twice"),
        ({"max_load": 3}, "max_load needs loads"),
        ({"loads": [1, 1, 1, 1], "max_load": [3, 3]}, "a list only with n_clusters centres"),
        ({"loads": [1, 1, 1, 1], "min_load": 3, "max_load": 2}, "min_load=3 is more than max_load=2"),
    ],
)
def test_impossible_rules_are_explained(rules, message):
    with pytest.raises(ValueError, match=message):
        pc.Problem(X[:4], 2, objective="medoids", **rules)


def test_a_run_that_finds_nothing_feasible_says_so():
    result = pc.solve(pc.Problem(X[:3], 2, objective="medoids", loads=[4, 4, 4], max_load=6), seed=0)
    assert not result.feasible and "breaks: max_load" in result.notes[0]


@pytest.mark.parametrize("by_name", [True, False])
def test_the_estimator_balances_a_column_of_a_frame(by_name, tmp_path):
    frame = pd.DataFrame({"lon": X[:, 0], "area": RNG.random(60), "lat": X[:, 1], "people": LOADS + 0.123})
    model = pc.PermutationClustering(4, loads="people" if by_name else frame["people"]).fit(frame)
    result = model.result_
    assert (result.metric, result.objective, result.columns) == ("haversine", "medoids", ("lat", "lon"))
    assert result.loads == pytest.approx(frame["people"].sum() / 4, rel=0.05)
    model.save(tmp_path / "model")
    assert pc.PermutationClustering.load(tmp_path / "model").loads is None
    result.save(tmp_path / "result")
    assert pc.Result.load(tmp_path / "result").loads.tolist() == result.loads.tolist()


def test_the_estimator_keeps_loads_in_a_geometry_of_its_choice():
    result = pc.PermutationClustering(4, objective="silhouette", centres=[7], **NEARLY_EQUAL).fit(X).result_
    assert result.feasible
    check(result, centres=[7], **NEARLY_EQUAL)
