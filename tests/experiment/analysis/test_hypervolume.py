import numpy as np
import pytest

import permclust as pc
from permclust.experiment.analysis.hypervolume import hypervolumes


def test_fronts_share_one_box_whatever_their_units():
    fronts = [np.array([[0, -1], [-1, 0.0]]), np.array([[-0.5, -0.5]]), np.array([[-1, -1.0]])]
    expected = np.array([0.21, 0.36, 0.01]) / 1.21
    assert hypervolumes(fronts) == pytest.approx(expected)
    assert hypervolumes([front * [1e9, 1e-3] + 7 for front in fronts]) == pytest.approx(expected)


def test_rounding_error_sets_no_scale_and_an_infinite_score_counts_for_nothing():
    fronts = [np.array([[0.3, 1]]), np.array([[0.1 + 0.2, 1]]), np.array([[-np.inf, 1]])]
    assert hypervolumes(fronts) == pytest.approx([1, 1, 0])


def test_fronts_are_compared_by_hypervolume_unless_told_otherwise(tmp_path):
    X = pc.datasets.blobs(40, 3, spread=3).X
    problems = {"both": pc.Problem(X, objective=["sum_of_squares", "connectivity"])}
    methods = {"a": pc.NSGA2(), "b": pc.NSGA2()}
    results = pc.Experiment(problems, methods, 4, pc.Stop(60), 0).run(tmp_path)
    volumes = results.table["hypervolume"]
    assert volumes.between(0, 1, inclusive="right").all()
    assert pc.load_results(tmp_path).table["hypervolume"].equals(volumes)
    assert results.compare().equals(results.compare("hypervolume"))
    assert results.ranks().ranks.equals(results.ranks("hypervolume").ranks)
    assert "hypervolume (higher is better)" in results.to_markdown()
    assert "tests of the hypervolume" in str(results)
    assert "hypervolume" not in results.to_markdown(value="value")
    results.report(tmp_path / "report.html")
