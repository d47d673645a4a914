import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist, pdist
from sklearn.metrics import silhouette_samples
from sklearn.metrics.pairwise import cosine_similarity, haversine_distances

import permclust as pc
from permclust import metrics


def distances(X, metric):
    """The matrix, once it is known to agree with a block of shuffled rows and columns."""
    data = metrics.checked(X, metric)
    rows = np.arange(data.values.shape[0])
    built = pickle.loads(pickle.dumps(metrics.build(data.values, data.metric, rows, np.ones(len(rows)))))
    matrix = built.matrix(rows)
    columns = np.random.default_rng(0).permutation(rows)[1:]
    block = np.empty((len(rows), len(columns)), dtype=np.float32)
    built.against(columns)(rows, block)
    np.testing.assert_allclose(block, matrix[:, columns], rtol=2e-5)
    assert not matrix.diagonal().any()
    return matrix


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "correlation", "cityblock"])
@pytest.mark.parametrize("width", [2, 3, 9, 40])
def test_fast_paths_agree_with_scipy(metric, width):
    X = np.random.default_rng(width).normal(1, 1, (300, width))
    np.testing.assert_allclose(distances(X, metric), cdist(X, X, metric), rtol=1e-6, atol=2e-15)


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_cosine_ignores_length_however_extreme(form):
    found = distances(form([[1e300, 3e300], [1e-300, 3e-300], [0.1, 0.3], [3, -1]]), "cosine")
    assert not found[:3, :3].any()
    np.testing.assert_allclose(found[3, :3], 1, rtol=1e-6)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_sparse_rows_agree_with_scipy(metric):
    X = sparse.random_array((60, 200), density=0.1, rng=0).toarray()
    X[1] = X[0]
    X[2] = X[0] + 1e-4 * X[3]
    np.testing.assert_allclose(
        distances(sparse.coo_matrix(X), metric), cdist(X, X, metric), rtol=1e-6, atol=2e-15
    )


def test_what_cannot_take_a_sparse_matrix_says_so():
    X = sparse.eye_array(30)
    with pytest.raises(TypeError, match='only the metrics "cosine" and "euclidean"'):
        pc.Problem(X, metric="cityblock")
    with pytest.raises(ValueError, match="toarray"):
        pc.Problem(X, 2, objective="sum_of_squares")


@pytest.mark.parametrize("memory_limit", [2**30, 4 * 80**2])
def test_a_sparse_matrix_is_clustered(memory_limit):
    X = sparse.block_diag([sparse.random_array((40, 100), density=0.5, rng=seed) for seed in range(3)])
    result = pc.solve(pc.Problem(X, 3, "cosine", memory_limit=memory_limit), seed=0)
    assert result.labels.tolist() == np.repeat([0, 1, 2], 40).tolist()
    np.testing.assert_allclose(result.centroids, X.toarray().reshape(3, 40, -1).mean(axis=1))


def test_very_wide_sparse_rows_cost_only_their_entries():
    X = sparse.csr_array((np.ones(4), [0, 0, 2**40, 2**40], np.arange(5)), shape=(4, 2**41))
    result = pc.solve(pc.Problem(X, 2, "cosine"), seed=0)
    assert result.labels.tolist() == [0, 0, 1, 1]
    assert result.centroids is None


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_a_row_with_no_direction_is_named(form):
    X = form([[1, 2], [2, 4], [0, 0], [2, -1], [4, -2]])
    with pytest.raises(ValueError, match="row 2 is all zeros"):
        pc.Problem(X, metric="cosine")
    assert pc.silhouette_score(X, [0, 0, -1, 1, 1], "cosine") == 1


def test_a_constant_row_has_no_correlation():
    with pytest.raises(ValueError, match="row 1 has one value throughout"):
        pc.Problem([[1, 2, 3], [4, 4, 4], [3, 1, 2]], metric="correlation")


def test_haversine_agrees_with_scikit_learn():
    X = np.random.default_rng(0).uniform([-90, -180], [90, 360], (50, 2))
    X[:6] = [[90, 0], [90, 77], [5, 180], [5, -180], [-5, 0], [-5, 1e-5]]
    found = distances(X, "haversine")
    np.testing.assert_allclose(found, 6371.0088 * haversine_distances(np.radians(X)), rtol=1e-6, atol=1e-9)
    assert found[0, 1] == found[2, 3] == 0


def test_a_cluster_can_straddle_the_date_line():
    X = [[1, 179], [-1, 179], [1, -179], [-1, -179], [1, 9], [-1, 9], [1, 11], [-1, 11]]
    result = pc.solve(pc.Problem(X, 2, "haversine"), seed=0)
    assert result.labels.tolist() == [0, 0, 0, 0, 1, 1, 1, 1]
    np.testing.assert_allclose(np.abs(result.centroids), [[0, 180], [0, 10]], atol=1e-9)


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ([[1, 2, 3]], "but X has 3"),
        ([[0, 0], [120, 10]], "row 1, column 0 holds 120, and a latitude"),
        ([[0, -200]], "row 0, column 1 holds -200, and a longitude"),
    ],
)
def test_what_is_not_a_place_is_refused(X, message):
    with pytest.raises(ValueError, match=message):
        metrics.checked(X, "haversine")


def mixed_table(n):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"size": rng.normal(size=n), "code": rng.integers(0, 5, n), "same": 7.0})
    table["kind"] = rng.choice(["a", "b", "c"], n)
    table = table.mask(rng.random(table.shape) < 0.3)
    return table[table.notna().any(axis=1)]


def naive_gower(table, categories):
    gaps = []
    for name, column in table.items():
        cells = column.to_numpy()
        gap = cells[:, None] != cells if name in categories else abs(cells[:, None] - cells)
        gap = gap / (1 if name in categories else column.max() - column.min() or 1)
        gaps.append(np.ma.masked_array(gap, np.logical_or.outer(*[column.isna().to_numpy()] * 2)))
    return np.ma.stack(gaps).mean(axis=0).filled(1)


def test_gower_agrees_with_its_definition():
    table = mixed_table(300)
    expected = naive_gower(table, ["code", "kind"])
    np.testing.assert_allclose(distances(table, metrics.Gower(["code"])), expected, rtol=1e-6)
    np.testing.assert_allclose(distances(table.to_numpy(), metrics.Gower([1])), expected, rtol=1e-6)
    labels = np.arange(len(table)) % 3
    oracle = silhouette_samples(naive_gower(table, ["kind"]), labels, metric="precomputed")
    np.testing.assert_allclose(pc.silhouette_samples(table, labels, "gower"), oracle, atol=1e-6)


def test_a_gower_problem_can_be_posed_again_from_its_own_data():
    problem = pc.Problem(mixed_table(40), metric="gower")
    assert problem.metric_name == "gower"
    np.testing.assert_array_equal(pc.Problem(problem.X, **problem.settings).distances, problem.distances)


def test_gower_names_what_it_cannot_use():
    with pytest.raises(ValueError, match="every cell of row 1 is missing"):
        pc.Problem([[1, 2], [None, None], [3, 4]], metric="gower")
    with pytest.raises(ValueError, match="no column 2"):
        pc.Problem([[1, 2]], metric=metrics.Gower([2]))
    with pytest.raises(TypeError, match="list of columns"):
        metrics.Gower("kind")


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_rounding_in_a_precomputed_matrix_is_accepted(dtype):
    W = np.random.default_rng(0).normal(30, 1, (50, 20)).astype(dtype)
    W[10:] = W[0]
    matrix = 1 - cosine_similarity(W)
    matrix[0, 10] = -2 * np.finfo(dtype).eps
    found = distances(matrix, "precomputed")
    assert found.min() == 0
    np.testing.assert_allclose(found, cdist(W, W, "cosine"), atol=1e-6)
    matrix[1, 2] = matrix[2, 1] = -1e-4
    with pytest.raises(ValueError, match="negative distance.* at row 1, column 2"):
        metrics.checked(matrix, "precomputed")


def test_a_condensed_matrix_is_expanded():
    X = np.random.default_rng(0).normal(size=(9, 2))
    np.testing.assert_allclose(distances(pdist(X), "precomputed"), cdist(X, X), rtol=1e-6)
    with pytest.raises(ValueError, match="squareform"):
        metrics.checked(pdist(X)[1:], "precomputed")
