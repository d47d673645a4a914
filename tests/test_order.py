import csv
import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

import permclust as pc
from permclust.reduction import proximity, seriation
from permclust.tables import read_table, write_table
from permclust_operators.shortening import shortened

X = pc.datasets.blobs(300, n_clusters=4, spread=1.5).X


def length(points, order):
    return np.linalg.norm(np.diff(points[order], axis=0), axis=1).sum()


def assert_in_pieces(result):
    assert sorted(result.order) == list(range(len(result.labels)))
    along = result.labels[result.order]
    inside = len(along) - len(result.outliers)
    assert (along[inside:] == -1).all()
    assert np.count_nonzero(np.diff(along[:inside])) == result.n_clusters - 1


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.integers(3, 40), st.integers(1, 4), st.integers(0, 10**6))
def test_shortening_keeps_the_ends_and_the_pieces(n, k, seed):
    rng = np.random.default_rng(seed)
    points, labels = rng.integers(6, size=(n, 2)).astype(float), np.sort(rng.integers(k, size=n))
    distances = squareform(pdist(points)).astype(np.float32)
    path = shortened(np.arange(n), distances, proximity.neighbours(distances), labels)
    assert sorted(path) == list(range(n)) and (path[0], path[-1]) == (0, n - 1)
    assert np.count_nonzero(np.diff(labels[path])) == np.count_nonzero(np.diff(labels))
    assert length(points, path) <= length(points, np.arange(n)) + 1e-4


@pytest.mark.parametrize("algorithm", [None, pc.KMeans(), pc.Linkage("average")])
def test_any_method_has_an_order_with_outliers_last(algorithm):
    result = pc.solve(pc.Problem(np.vstack([[[1e4, 1e4]], X, X[:20]])), algorithm, seed=0)
    assert_in_pieces(result)
    assert result.order[-1] == 0


def test_it_is_shorter_than_the_optimal_leaf_order():
    leaves = hierarchy.leaves_list(hierarchy.linkage(X, "average", optimal_ordering=True))
    assert length(X, pc.solve(pc.Problem(X), seed=0).order) < 0.95 * length(X, leaves)


def test_points_on_a_line_are_sorted():
    line = np.random.default_rng(0).permutation(np.arange(90.0) ** 1.5)[:, None]
    steps = np.diff(line[pc.solve(pc.Problem(line, 3), seed=0).order, 0])
    assert (steps > 0).all() or (steps < 0).all()


@pytest.mark.parametrize("k", [2, 4, 100])
def test_narrow_windows_lose_little(monkeypatch, k):
    result = pc.solve(pc.Problem(X, k, objective="sum_of_squares"), seed=0)
    whole = length(X, result.order)
    monkeypatch.setattr(seriation, "_WIDEST", 32)
    assert_in_pieces(narrow := replace(result))
    assert length(X, narrow.order) < 1.3 * whole


@pytest.mark.parametrize(
    "problem",
    [
        pc.Problem(squareform(pdist(X)), metric="precomputed"),
        pc.Problem(5 - squareform(pdist(X[:60])), metric="affinity", objective="pair_sum"),
        pc.Problem(X, metric="shape"),
        pc.Problem(X, memory_limit=40_000),
        pc.Problem(X, sample_weight=np.arange(300) % 3),
        pc.Problem(np.ones((12, 2))),
    ],
)
def test_every_kind_of_problem_is_ordered_and_drawn(problem):
    assert_in_pieces(result := pc.solve(problem, seed=0))
    ax = pc.plotting.matrix(problem, result, ax=Figure().subplots())
    assert len(ax.patches) == result.n_clusters
    assert len(pc.plotting.matrix(problem, result, "table", Figure().subplots()).images) == 1


def test_the_estimators_result_has_one():
    assert_in_pieces(pc.PermutationClustering(random_state=0).fit(X).result_)


def test_a_stored_result_has_the_order_only_if_it_was_read(tmp_path):
    result = pc.solve(pc.Problem(X), seed=0)

    def copies():
        result.save(tmp_path / "r.json")
        return pc.Result.load(tmp_path / "r.json"), pickle.loads(pickle.dumps(result))

    assert X[7].tobytes() not in pickle.dumps(result)
    for copy in copies():
        with pytest.raises(ValueError, match="before saving"):
            _ = copy.order
    order = result.order
    assert all(np.array_equal(copy.order, order) for copy in copies())


@pytest.mark.parametrize(
    ("name", "read"), [("o.csv", pd.read_csv), ("o.xlsx", pd.read_excel), ("o.parquet", pd.read_parquet)]
)
def test_rows_are_written_in_an_order(tmp_path, name, read):
    with open(tmp_path / "in.csv", "w", newline="") as file:
        csv.writer(file).writerows([["note", "x"], ["a\nb", 1], ["c", 2], ["d", 4]])
    write_table(tmp_path / name, read_table(tmp_path / "in.csv"), [0, 1, 1], order=[2, 0, 1])
    assert read(tmp_path / name).to_numpy().tolist() == [["d", 4, 1], ["a\nb", 1, 0], ["c", 2, 1]]


def test_the_command_writes_its_rows_in_order(tmp_path):
    pd.DataFrame(X, columns=["a", "b"]).round(3).to_csv(tmp_path / "in.csv", index=False)
    words = [sys.executable, "-m", "permclust", "cluster", "in.csv", "--order", "--output", "out.csv"]
    subprocess.run(words, cwd=tmp_path, check=True, capture_output=True)
    written = pd.read_csv(tmp_path / "out.csv")
    assert sorted(written["a"]) == sorted(X[:, 0].round(3))
    assert np.count_nonzero(np.diff(written["cluster"])) == written["cluster"].nunique() - 1
    assert length(written[["a", "b"]].to_numpy(), np.arange(300)) < length(X, np.arange(300)) / 3
