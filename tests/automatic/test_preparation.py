import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import datasets
from sklearn.metrics import adjusted_rand_score

import permclust as pc
from permclust.automatic import filling

BLOBS, GROUPS = datasets.make_blobs(150, 5, centers=3, random_state=1)


def find(X, categories=(), **settings):
    if categories:
        X = pd.DataFrame(X).astype(dict.fromkeys(categories, "category"))
    return pc.PermutationClustering(**settings).fit(X)._model


def blanked(X, share):
    return np.where(np.random.default_rng(0).random(X.shape) < share, np.nan, X)


def texts(n, width, k, entries=20):
    rng = np.random.default_rng(0)
    topics = np.arange(n) % k
    words = rng.integers(width, size=(n, entries))
    if k > 1:
        words[:, ::2] = 40 * topics[:, None] + rng.integers(40, size=(n, entries // 2))
    cells = np.ones(words.size), (np.repeat(np.arange(n), entries), words.ravel())
    return sparse.csr_array(cells, shape=(n, width)), topics


def test_a_gap_takes_the_middle_value_of_the_nearest_rows_that_have_it():
    donors = np.column_stack([np.arange(30.0), [7, np.nan, 1, 9, 3, 4, *range(60, 300, 10)]])
    filled = filling.of(donors).transform(np.array([[0.2, np.nan], [29, np.nan], [1, 2]]))
    assert filled.tolist() == [[0.2, 4], [29, 270], [1, 2]]


def test_a_row_is_filled_alike_alone_and_among_others():
    X = blanked(np.random.default_rng(1).integers(3, size=(300, 6)), 0.2)
    fitted = filling.of(X)
    assert np.array_equal(fitted.transform(X)[:50], np.vstack([fitted.transform(r[None]) for r in X[:50]]))


@pytest.mark.parametrize("settings", [{}, {"objective": "sum_of_squares", "n_clusters": 3}])
def test_gaps_an_empty_row_and_an_empty_column(settings):
    X = np.column_stack([blanked(BLOBS, 0.1), np.full(150, np.nan)])
    X[3] = np.nan
    result = find(X, **settings).result
    assert result.outliers.tolist() == [3]
    assert adjusted_rand_score(np.delete(GROUPS, 3), np.delete(result.labels, 3)) > 0.97
    assert result.centroids[0, :5] == pytest.approx(np.nanmean(X[result.labels == 0, :5], axis=0))
    assert f"Filled {np.isnan(X[:, :5]).sum() - 5} missing cells" in result.notes[0]
    assert "-1 to 1 row" in result.notes[1]
    assert "1 column in which most or all cells are missing: 5" in result.notes[2]


def test_a_gap_in_a_tiny_table():
    X = [[0, 0.5], [1, np.nan], [0.5, 1], [np.nan, np.nan], [10, 10.5], [11, 10], [10.5, 11]]
    assert find(X).result.labels.tolist() == [0, 0, 0, -1, 1, 1, 1]


def test_new_rows_may_have_gaps_where_the_fitted_ones_had_none():
    geometry = find(BLOBS).geometry
    fitted, new = geometry.transform(BLOBS), geometry.transform(blanked(BLOBS, 0.1))
    nearest = np.linalg.norm(new[:, None] - fitted, axis=2).argmin(axis=1)
    assert np.mean(GROUPS[nearest] == GROUPS) > 0.98


def test_filling_makes_no_clusters_in_one_cloud():
    assert find(blanked(np.random.default_rng(1).normal(size=(500, 3)), 0.2)).result.evidence == "none"


def test_a_column_that_is_mostly_empty_is_left_out():
    rare = blanked(100 * np.random.default_rng(1).normal(size=(150, 1)), 0.9)
    result = find(np.hstack([BLOBS, rare])).result
    assert adjusted_rand_score(GROUPS, result.labels) == 1
    assert result.notes[0] == "Left out 1 column in which most or all cells are missing: 5."


def test_what_is_refused():
    with pytest.raises(ValueError, match="every cell of X is missing"):
        find(np.full((9, 2), np.nan))
    with pytest.raises(ValueError, match='"auto"'):
        find(blanked(BLOBS, 0.1), metric="cityblock")
    with pytest.raises(ValueError, match="kind"):
        find(pd.DataFrame(BLOBS).assign(kind="a"), metric="cosine")


def test_categories_have_no_order():
    rng = np.random.default_rng(0)
    codes = blanked(2 * GROUPS[:, None] + rng.integers(2, size=(150, 4)), 0.05)
    recoded = np.where(
        np.isnan(codes), np.nan, np.array([0, 5, 3, 1, 2, 4])[np.nan_to_num(codes).astype(int)]
    )
    first, second = (find(X, categories=(0, 1, 2, 3)) for X in (codes, recoded))
    assert first.result.labels.tolist() == second.result.labels.tolist()
    assert adjusted_rand_score(GROUPS, first.result.labels) > 0.95
    assert first.result.metric != "euclidean"
    unseen = first.geometry.transform(np.array([[6.0, 0, 0, 0], [60, 0, 0, 0]]))
    assert unseen[0] == pytest.approx(unseen[1])


def test_a_category_counts_beside_measurements_in_large_units():
    kinds = np.arange(150) % 2
    X = np.column_stack([kinds, 1000 * np.random.default_rng(0).normal(size=(150, 2))])
    result = find(X, categories=(0,), n_clusters=2).result
    assert adjusted_rand_score(kinds, result.labels) == 1
    assert result.centroids[:, 0].tolist() == [0, 1]


@pytest.mark.parametrize("metric", ["auto", "cosine", "euclidean"])
def test_sparse_rows_too_wide_to_be_made_dense(metric):
    X, topics = texts(300, 2**30, 3)
    result = find(X, metric=metric).result
    assert adjusted_rand_score(topics, result.labels) == 1
    assert result.evidence == "clear"


@pytest.mark.parametrize("metric", ["auto", "cosine"])
def test_random_words_give_no_evidence(metric):
    assert find(texts(400, 1000, 1)[0], metric=metric).result.evidence == "none"


def test_a_cost_of_sparse_rows_is_in_their_own_units():
    X, _ = texts(60, 500, 3)
    settings = {"objective": "medoids", "n_clusters": 3}
    assert find(X, **settings).result.value == pytest.approx(find(X.toarray(), **settings).result.value)


def test_a_narrow_sparse_matrix_gives_the_dense_answer():
    assert find(sparse.csr_array(BLOBS)).result.labels.tolist() == find(BLOBS).result.labels.tolist()


@pytest.mark.parametrize("metric", ["gower", pc.Gower([5])])
def test_evidence_by_gower(metric):
    X = blanked(np.column_stack([BLOBS, GROUPS]), 0.05)
    assert find(X, categories=(5,), metric=metric).result.evidence == "clear"


def test_the_date_line_is_no_valley():
    places = np.random.default_rng(0).normal([0, 180], [1, 4], (400, 2))
    places[:, 1] = (places[:, 1] + 180) % 360 - 180
    assert find(places, metric="haversine").result.evidence == "none"


def test_a_row_whose_only_value_is_in_a_column_that_is_left_out_gets_no_cluster():
    years = np.random.default_rng(0).integers(2007, 2010, (len(BLOBS), 1))
    X = np.hstack([BLOBS * [1, 100, 1, 1, 1], years])
    X[7, :-1] = np.nan
    model = pc.PermutationClustering().fit(X)
    assert model.result_.outliers.tolist() == [7] and (model.predict(X) == model.labels_).all()
