from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist

import permclust as pc
from permclust import plotting
from permclust.operators import greedy_edge

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
X = pc.datasets.blobs(60).X


def solved(X, **settings):
    problem = pc.Problem(X, **settings)
    return problem, pc.solve(problem, pc.Construction(greedy_edge), stop=pc.Stop(evaluations=1), seed=0)


def test_clusters_draws_the_points_the_path_and_the_cuts(ax):
    problem, result = solved(X, n_clusters=3)
    points, within, cuts = plotting.clusters(problem, result, ax).collections
    assert np.array_equal(points.get_offsets(), X)
    assert len(np.unique(np.column_stack([points.get_facecolors(), result.labels]), axis=0)) == 3
    assert (len(within.get_segments()), len(cuts.get_segments())) == (57, 2)


def test_edge_lengths_mark_the_cuts(ax):
    problem, result = solved(X, n_clusters=3)
    lengths = np.linalg.norm(np.diff(X[result.permutation], axis=0), axis=1)
    cuts = np.flatnonzero(np.diff(result.labels[result.permutation]))
    drawn = plotting.edge_lengths(problem, result, ax).lines[0].get_xydata()
    assert drawn == pytest.approx(np.column_stack([cuts, lengths[cuts] / lengths.mean()]), rel=1e-5)


def test_silhouettes_show_each_cluster_and_the_mean(ax):
    problem, result = solved(np.vstack([X, [1e6, 0]]), n_clusters=3)
    assert len(plotting.silhouettes(problem, result, ax).collections) == 3
    assert ax.lines[-1].get_xdata()[0] == pytest.approx(result.score)


def test_a_far_outlier_does_not_shrink_the_clusters(ax):
    plotting.clusters(*solved(np.vstack([X, [1e6, 0]])), ax)
    assert ax.get_legend().get_texts()[-1].get_text() == "outliers, off scale (1)"
    assert ax.dataLim.width < 2 * np.ptp(X)


@pytest.mark.parametrize(
    ("data", "metric"),
    [(1e9 + X @ np.linalg.qr(X[:5])[0].T, "euclidean"), (cdist(X, X), "precomputed")],
    ids=["five columns", "matrix"],
)
def test_projections_keep_the_distances_of_flat_data(ax, data, metric):
    plotting.clusters(*solved(data, metric=metric), ax)
    assert pdist(ax.collections[0].get_offsets()) == pytest.approx(pdist(X), abs=1e-5)


@pytest.mark.parametrize("plot", [plotting.clusters, plotting.edge_lengths, plotting.silhouettes])
@pytest.mark.parametrize(
    ("data", "settings"),
    [
        (X[:, 0], {}),
        (np.ones((6, 3)), {}),
        (np.zeros((6, 6)), {"metric": "precomputed"}),
        (np.eye(2, 4), {}),
        (X, {"n_clusters": 25}),
        (X, {"n_clusters": 3, "decoder": pc.Separators()}),
        (pc.datasets.blobs(3000).X, {"memory_limit": 10**6}),
    ],
    ids=["one column", "equal", "equal matrix", "two rows", "many clusters", "separators", "sampled"],
)
def test_awkward_problems_are_drawn(ax, plot, data, settings):
    assert plot(*solved(data, **settings), ax=ax).has_data()


def test_a_result_without_a_permutation_has_no_path(ax):
    problem, result = solved(X)
    result = replace(result, permutation=None, algorithm="KMeans", objective="$\\nonsense$")
    assert len(plotting.clusters(problem, result, ax).collections) == 1
    with pytest.raises(ValueError, match="KMeans returns no permutation"):
        plotting.edge_lengths(problem, result)


def test_the_title_has_the_value_and_its_direction(ax):
    problem, result = solved(X, n_clusters=3)
    result = replace(result, objective="sum_of_squares", score=-606592390.2, minimised=True, feasible=False)
    title = plotting.clusters(problem, result, ax).get_title("left")
    assert title == "3 clusters, sum_of_squares 606,592,390 (lower is better), infeasible"


def test_score_by_k_marks_the_lowest_feasible_cost(ax, monkeypatch):
    problem, result = solved(X)

    def solve(fixed, *_, **__):
        k = fixed.n_clusters
        return replace(result, score=-12e7 / k, minimised=True, feasible=k < 4)

    monkeypatch.setattr("permclust.plotting.scores.solve", solve)
    lines = plotting.score_by_k(problem, [2, 3, 4], ax=ax).lines
    curve, best, crossed = (line.get_xydata().tolist() for line in lines)
    assert (curve, best, crossed) == ([[2, 6e7], [3, 4e7], [4, 3e7]], [[3, 4e7]], [[4, 3e7]])


def test_refuses_the_result_of_another_problem():
    with pytest.raises(ValueError, match="60 rows"):
        plotting.clusters(pc.Problem(X[:30]), solved(X)[1])


@pytest.mark.parametrize(("settings", "highest"), [({"max_clusters": 5}, 5), ({"n_clusters": 3}, 6)])
def test_score_by_k_peaks_at_the_true_k(ax, settings, highest):
    plotting.score_by_k(pc.Problem(X, **settings), algorithm=pc.Linkage("ward"), ax=ax)
    curve, peak = ax.lines
    assert list(curve.get_xdata()) == list(range(2, highest + 1))
    assert list(peak.get_xdata()) == [3]


def test_score_by_k_stops_at_the_number_of_distinct_points(ax):
    plotting.score_by_k(pc.Problem(np.arange(30) % 3, n_clusters=2), algorithm=pc.Linkage("ward"), ax=ax)
    assert list(ax.lines[0].get_xdata()) == [2, 3]


def test_the_axes_name_the_columns_behind_them(ax):
    import pandas as pd

    frame = pd.DataFrame({"noise": X[::-1, 1] / 100, "$wide$": 10 * X[:, 0], "tall": X[:, 1]})
    plotting.clusters(*solved(frame), ax)
    assert ax.get_xlabel().endswith("\n+ $wide$") and ax.get_ylabel().endswith("\n+ tall")


@pytest.mark.parametrize("metric", ["gower", "cosine"])
def test_gaps_and_sparse_rows_are_drawn(ax, metric):
    from scipy.sparse import csr_array

    wide = np.hstack([X, X**2])
    wide[::7, 0] = np.nan if metric == "gower" else 0
    problem, result = solved(wide if metric == "gower" else csr_array(wide), metric=metric)
    plotting.clusters(problem, result, ax)
    assert np.isfinite(ax.collections[0].get_offsets()).sum() == 2 * result.sizes.sum()
