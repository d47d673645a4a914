import pickle
from dataclasses import replace

import numpy as np
import pytest

import permclust as pc
from permclust.result import Improvement


@pytest.fixture
def results(scored):
    values = {"cost": {"a": [2.02e8, [1.9e8], None]}, "silhouette": {"a": [0.4, 0.5 + 1e-16, 0.55]}}
    return scored(values, minimised=["cost"], best_known={"cost": 2e8, "silhouette": 0.5})


def test_the_gap_is_positive_for_a_worse_value_in_either_direction(results):
    np.testing.assert_allclose(results.table["gap"], [1, -5, np.nan, 20, 0, -10])


def test_feasible_selects_rows_even_beside_a_failure(results):
    table = results.table
    assert table[table["feasible"]]["value"].tolist() == pytest.approx([2.02e8, 0.4, 0.5, 0.55])
    assert table["score"][0] == -2.02e8


def test_the_summary_is_of_values(results):
    row = results.summary().iloc[0]
    counts = row[["objective", "better", "runs", "failed", "infeasible"]].tolist()
    assert counts == ["sum_of_squares", "lower", 2, 1, 1]
    assert row[["mean", "min", "max", "gap"]].tolist() == pytest.approx([1.96e8, 1.9e8, 2.02e8, -2])


@pytest.mark.parametrize("feasible", [True, False])
def test_a_trace_is_as_feasible_as_its_run(scored, feasible):
    results = scored({"p": {"a": [0.5]}})
    history = tuple(Improvement(1 + at, score, 2, 0.0) for at, score in enumerate([0.1, 0.3, 0.5]))
    result = replace(results.result("p", "a"), history=history, feasible=feasible)
    traces = pc.Results(results.plan, {results.plan.tasks()[0].key: result}).traces
    assert traces["feasible"].tolist() == [feasible] * 4


def test_pickled_results_make_their_tables_again(results):
    whole = results.table
    results.table = whole.drop(columns="value")
    assert pickle.loads(pickle.dumps(results)).table.equals(whole)
