import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import permclust as pc

X = [[0, 0], [0, 2], [2, 1], [10, 0], [10, 2], [12, 1], [900, 900]]


def test_a_result_describes_its_clusters():
    result = pickle.loads(pickle.dumps(pc.solve(pc.Problem(X), seed=0)))
    assert [members.tolist() for members in result.members] == [[0, 1, 2], [3, 4, 5]]
    assert result.centroids == pytest.approx(np.array([[2 / 3, 1], [32 / 3, 1]]))
    assert str(result).splitlines()[:4] == [
        "clusters  2",
        f"score     {result.score:.4f} (good), silhouette in the euclidean metric",
        "sizes     3, 3",
        "outliers  1, rows 6",
    ]


def test_new_points_go_to_the_nearest_centroid():
    result = pc.solve(pc.Problem(X), seed=0)
    assert result.classify([9, 9]) == 1
    assert result.classify([[1, 5], [6, 0]]).tolist() == [0, 1]
    with pytest.raises(ValueError, match="3 columns, and need 2"):
        result.classify([1, 2, 3])


def test_centroids_do_not_classify_for_curved_clusters():
    with pytest.raises(ValueError, match="PermutationClustering.predict"):
        pc.solve(pc.Problem(X, metric="minimax"), seed=0).classify([9, 9])


@pytest.mark.parametrize("change", [{"metric": "shape"}, {"metric": "graph"}, {"evidence": "none"}])
def test_no_praise_in_a_learned_metric_or_without_evidence(change):
    result = replace(pc.solve(pc.Problem(X), seed=0), **change)
    assert result.band is None
    assert "good" not in str(result)


def test_the_summary_shows_the_value_and_a_broken_constraint():
    result = pc.solve(pc.Problem(X[:6], 2, objective="sum_of_squares"), seed=0)
    assert "value     9.3333, sum_of_squares" in str(result)
    assert "feasible" not in str(result)
    assert "feasible  no" in str(replace(result, feasible=False))


def test_a_result_saves_and_loads_whole(tmp_path):
    result = pc.solve(pc.Problem(X, 2, objective="sum_of_squares"), seed=0)
    result.save(tmp_path / "result.json")
    loaded = pc.Result.load(tmp_path / "result.json")
    assert (str(loaded), loaded.history, loaded.details) == (str(result), result.history, result.details)
    assert loaded.permutation.tolist() == result.permutation.tolist()


def test_classify_matches_columns_by_name():
    frame = pd.DataFrame(X[:6], columns=["a", "b"])
    result = pc.solve(pc.Problem(frame), seed=0)
    assert result.classify(frame[["b", "a"]]).tolist() == result.labels.tolist()
    assert result.classify(frame.iloc[4][["b", "a"]]) == result.labels[4]
    with pytest.raises(ValueError, match="no column named 'b'"):
        result.classify(frame.rename(columns={"b": "c"}))


def test_classify_crosses_the_date_line():
    places = [[0, 179], [1, 179.5], [-1, 179], [0, -100], [1, -101], [-1, -100]]
    result = pc.solve(pc.Problem(places, 2, metric="haversine"), seed=0)
    assert result.classify([0, -179]) == result.labels[0]
