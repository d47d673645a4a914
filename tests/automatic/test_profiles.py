from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

import permclust as pc
from permclust.automatic import profiles
from permclust.columns import Columns
from permclust.metrics import CheckedData


def labelled(labels):
    return replace(pc.solve(pc.Problem([0, 1, 5, 6]), seed=0), labels=np.array(labels))


def describe(values, labels, names=None, levels=None):
    columns = Columns(values.shape[1], names, levels or {})
    return profiles.describe(
        CheckedData(values, columns, "auto"), labelled(labels), np.ones(len(labels)), None
    )


def test_shares_and_medians_agree_with_counting_and_pass_over_gaps():
    rng = np.random.default_rng(0)
    labels = rng.integers(-1, 3, 300)
    X = (rng.normal(size=(300, 6)) + labels[:, None] * [0, 0, 0, 1, 2, 3]).round(1)
    X[rng.random(X.shape) < 0.1] = np.nan
    for profile in describe(X, labels):
        assert profile.traits[0].column == 5 and labels[profile.typical_row] == profile.cluster
        assert profile.traits[0].kind == ["low", "middling", "high"][profile.cluster]
        for trait in profile.traits:
            cells = X[:, trait.column]
            present = ~np.isnan(cells) & (labels >= 0)
            usual, own = (cells >= trait.low) & (cells <= trait.high), labels == profile.cluster
            assert trait.typical == pytest.approx(np.median(cells[own & present]))
            assert trait.overall == pytest.approx(np.median(cells[present]))
            assert trait.share == pytest.approx(usual[own & present].mean()) and trait.share >= 0.8
            assert trait.share_elsewhere == pytest.approx(usual[~own & present].mean())


def test_a_category_gives_its_level_and_an_empty_column_nothing():
    X = np.column_stack([[0, 0, np.nan, 1, 1, 0], np.full(6, np.nan)])
    _, second = describe(X, [0, 0, 0, 1, 1, 1], ("colour", "empty"), {0: ("red", "blue")})
    (trait,) = second.traits
    assert (trait.column, trait.typical, trait.overall, trait.share) == ("colour", "blue", "red", 2 / 3)


def test_a_sparse_cluster_is_marked_by_the_columns_that_it_has():
    X = sparse.csr_array([[1.0, 0, 1], [3, 0, 1], [0, 2, 1], [0, 2, 1]])
    found = describe(X, [0, 0, 1, 1])
    assert [[(t.column, t.typical) for t in one.traits] for one in found] == [[(0, 2.0)], [(1, 2.0)]]


def test_one_cluster_has_no_traits_but_is_in_the_frame():
    frame = profiles.as_frame(describe(np.array([[1.0], [2], [4]]), [0, 0, 0]))
    assert frame[["cluster", "size", "typical_row"]].to_numpy().tolist() == [[0, 3, 1]]


def test_the_central_rows_of_a_matrix():
    X = np.array([[0.0], [1], [3], [11], [10], [14]])
    assert profiles.central_rows(cdist(X, X), labelled([0, 0, 0, 1, 1, 1]), np.ones(6)).tolist() == [1, 3]
