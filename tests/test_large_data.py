"""Tens of thousands of rows, through each interface."""

import json
import pickle
import subprocess
import sys

import numpy as np
import pytest
from matplotlib.figure import Figure
from sklearn.metrics import adjusted_rand_score

import naive
import permclust as pc
from permclust import progress
from permclust.reduction.extension import Extension

SMALL = 4 * 1000**2


@pytest.fixture(scope="module")
def data():
    X, truth = naive.blobs([12_000, 11_000, 8000, 12], spacing=12, columns=4)
    X[truth == 3] += 4
    X[7, 1], truth[7] = 1e4, -1
    return X, truth


@pytest.fixture(scope="module")
def solved(data):
    problem = pc.Problem(data[0], memory_limit=SMALL)
    return problem, pc.solve(problem, seed=0)


def test_the_score_is_an_estimate_but_the_problems_own_stays_exact(data, solved):
    problem, result = solved
    exact = pc.silhouette_score(data[0], result.labels)
    assert adjusted_rand_score(data[1], result.labels) > 0.999
    assert result.sizes[-1] == 12 and result.outliers.tolist() == [7]
    assert 0 < result.score_error <= 0.002
    assert result.score == pytest.approx(exact, abs=4 * result.score_error)
    assert problem.score(result.labels) == pytest.approx(exact, abs=1e-9)
    assert (problem.decode(result.permutation) == result.labels).all()


def test_an_estimate_is_shown_and_stored_as_one(solved, tmp_path):
    problem, result = solved
    result.save(tmp_path / "result.json")
    assert pc.Result.load(tmp_path / "result.json").score_error == result.score_error
    assert "±" in repr(result) and "estimated silhouette" in str(result)
    assert "±" in pc.plotting.clusters(problem, result, ax=Figure().subplots()).get_title("left")
    assert "estimated" in pc.plotting.silhouettes(problem, result, ax=Figure().subplots()).get_title("left")
    results = pc.Experiment({"large": problem}, {"ga": pc.GeneticAlgorithm()}, repeats=1).run()
    assert 0 < results.summary()["score_error"].item() <= 0.002
    assert "estimates" in results.to_markdown()


def test_thirty_thousand_rows_are_scored_exactly(data):
    result = pc.solve(pc.Problem(data[0][-30_000:], memory_limit=SMALL), seed=0)
    assert result.score_error == 0 and "±" not in str(result)


def test_the_estimator_keeps_a_small_group_and_predicts_its_own_labels(data):
    X, truth = data[0].copy(), data[1]
    X[truth == 3] += 10  # Far off in every column, however they are scaled.
    model = pc.PermutationClustering().fit(X)
    assert adjusted_rand_score(truth, model.labels_) > 0.999
    assert model.result_.sizes[-1] == 12 and model.labels_[7] == -1
    assert all(0 < one.score_error <= 0.002 for one in (model.result_, *model.alternatives_))
    assert (model.predict(X + 1e-6) == model.labels_).all()


def test_a_learned_geometrys_estimate_is_of_all_its_rows():
    rng = np.random.default_rng(0)
    X = naive.blobs([16_000, 15_000], spacing=4, columns=4)[0] @ rng.normal(size=(4, 4))
    model = pc.PermutationClustering().fit(X)
    assert model.result_.metric in ("centres", "covariance", "graph")
    exact = pc.silhouette_score(model._model.geometry.transform(X), model.labels_)
    assert model.result_.score == pytest.approx(exact, abs=4 * model.result_.score_error)


def test_the_command_reports_the_error(data, tmp_path):
    np.savetxt(tmp_path / "large.csv", data[0], delimiter=",", fmt="%.4f")
    words = [sys.executable, "-m", "permclust", "cluster", tmp_path / "large.csv", "--metric", "euclidean"]
    assert "an estimate of the mean silhouette" in subprocess.check_output(words, text=True)
    assert 0 < json.loads(subprocess.check_output([*words, "--json"]))["score_error"] <= 0.002


def test_ctrl_c_returns_before_the_rows_are_labelled_and_loses_nothing(solved, monkeypatch):
    problem, result = solved
    calls, extend = [], Extension.labels

    def interrupted_once(*arguments):
        calls.append(arguments)
        if len(calls) == 1:
            raise KeyboardInterrupt
        return extend(*arguments)

    monkeypatch.setattr(Extension, "labels", interrupted_once)
    with pytest.raises(pc.Interrupted) as raised:
        pc.solve(problem, seed=0)
    assert len(calls) == 1
    assert (pickle.loads(pickle.dumps(raised.value)).result.labels == result.labels).all()


def test_a_terminal_shows_long_work_unasked(solved, monkeypatch, capsys):
    monkeypatch.setattr(progress, "_is_watched", lambda: True)
    monkeypatch.setattr(progress, "_LONG", 0.0)
    pc.solve(solved[0], seed=0, progress=False)
    assert capsys.readouterr().err == ""
    pc.solve(solved[0], seed=0)
    assert "Labelling every point" in capsys.readouterr().err


def test_a_default_run_below_the_limit_begins_on_a_sample_and_ends_on_all_points():
    X, truth = naive.blobs([2600, 2600, 8], spacing=8)
    X[truth == 2] += 40
    problem = pc.Problem(X)
    result, whole = pc.solve(problem, seed=0), pc.solve(problem, pc.GeneticAlgorithm(), seed=0)
    assert problem.on_a_sample().n_points < 2600 and not problem.sampled
    assert result.feasible and result.sizes[-1] == 8 and result.score_error == 0
    assert result.score == pytest.approx(problem.score(result.labels)) == pytest.approx(whole.score, abs=1e-4)
    assert (problem.decode(result.permutation) == result.labels).all()
    assert result.algorithm == whole.algorithm and result.operators.keys() == whole.operators.keys()


def test_beginning_on_a_sample_misses_no_rare_rows():
    X, _ = naive.blobs([3000, 3000])
    X[:6] = -999
    assert pc.solve(pc.Problem(X), seed=0).sizes[0] == 6
    X[1:6] = 0
    assert pc.solve(pc.Problem(X, min_cluster_size=1), seed=0).sizes.tolist() == [1, 5999]
    values = np.repeat([0.0, 1.0], 3000)
    for row in range(4):  # Not all of these can be in the sample.
        values[row] = 2 + row
    assert pc.solve(pc.Problem(values, 6, objective="medoids"), seed=0).value == 0


def test_12_000_pairs_on_60_000_rows_fit_in_the_default_memory():
    X, truth = naive.blobs([20_000] * 3, spacing=12, columns=4)
    pairs = np.random.default_rng(0).permutation(len(X))[:24_000].reshape(-1, 2)
    alike = truth[pairs[:, 0]] == truth[pairs[:, 1]]
    result = pc.solve(pc.Problem(X, must_link=pairs[alike], cannot_link=pairs[~alike]), seed=0)
    assert result.feasible
    np.testing.assert_array_equal(result.labels[pairs[:, 0]] == result.labels[pairs[:, 1]], alike)
