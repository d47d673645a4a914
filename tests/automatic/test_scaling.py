import numpy as np
import pytest
from scipy.spatial.distance import pdist
from sklearn.preprocessing import scale

import permclust as pc
from permclust.automatic import components, relevance, scaling

BLOBS = pc.datasets.blobs(300, 3, n_features=3)
YEARS = np.random.default_rng(0).integers(2007, 2010, 300)


def test_like_columns_keep_their_distances():
    chosen = scaling.Scales(BLOBS.X).usual()
    ratios = pdist(chosen.transform(BLOBS.X)) / pdist(BLOBS.X)
    assert chosen.keeps_distances
    assert ratios == pytest.approx(ratios[0])


def test_unlike_columns_get_one_spread_and_a_long_tail_is_drawn_in():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.random((300, 3)) * [1, 50, 1e4], rng.lognormal(size=300)])
    chosen = scaling.Scales(X).usual()
    assert chosen.transform(X).std(axis=0) == pytest.approx(1, abs=0.1)
    assert np.flatnonzero(chosen.knees).tolist() == [3]
    assert np.isfinite(chosen.transform(-X)).all()


@pytest.mark.parametrize("prepare", [np.asarray, scale])
def test_only_an_unrelated_column_of_few_values_is_left_out(prepare):
    X = prepare(np.column_stack([BLOBS.X, YEARS, BLOBS.labels]))
    assert relevance.unrelated(X, np.full(5, -1)).tolist() == [3]


def test_a_table_of_only_such_columns_keeps_them():
    X = np.random.default_rng(0).integers(1, 6, (300, 4)).astype(float)
    assert relevance.unrelated(X, np.full(4, -1)).tolist() == []


@pytest.mark.parametrize("shape", [(40, 6), (12, 300)])
def test_components_keep_distances(shape):
    X = np.random.default_rng(0).normal(size=shape)
    assert pdist(components.principal(X).transform(X)) == pytest.approx(pdist(X))
