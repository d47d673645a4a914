import functools

import numba
import numpy as np
import pytest
from pandas.testing import assert_frame_equal
from scipy.spatial.distance import cdist
from sklearn.metrics import silhouette_score

import permclust as pc
from permclust.experiment.running.afresh import measured_afresh

X = np.random.default_rng(0).random((24, 2))
COLUMN = 0


def plain(u, v):
    return abs(u[COLUMN] - v[COLUMN])


inner = numba.njit(plain)
column = functools.cache(lambda: COLUMN)


@numba.njit
def compiled(u, v):
    return inner(u, v)


def cached(u, v):
    return abs(u[column()] - v[column()])


@pytest.mark.parametrize("metric", [plain, compiled, cached])
def test_an_edited_global_never_gives_a_stale_result(small, untimed, stored, tmp_path, monkeypatch, metric):
    def run(problem, *folder, **place):
        return small(problems={"p": problem}, repeats=1).run(*folder, **place)

    old = pc.Problem(X, 2, metric=metric)
    before = run(old, tmp_path)
    monkeypatch.setitem(globals(), "COLUMN", 1)
    after = run(old, tmp_path)
    result = after.result("p", "ga")
    assert result.score != before.result("p", "ga").score
    expected = silhouette_score(cdist(X, X, plain), result.labels, metric="precomputed")
    assert result.score == pytest.approx(expected, abs=1e-6)

    new = pc.Problem(X, 2, metric=metric)
    for other in (run(new, tmp_path), run(new), run(old, workers=2)):
        assert_frame_equal(untimed(other), untimed(after), check_exact=True)
    assert len(stored(tmp_path)) == 4


def test_only_a_metric_function_is_measured_again_and_the_rest_is_kept():
    named = pc.Problem(X, metric="cityblock")
    assert measured_afresh(named) is named
    mine = pc.Problem(X, metric=plain).with_clusters(3)
    mine.note = "mine"
    fresh = measured_afresh(mine)
    assert (fresh.n_clusters, fresh.note) == (3, "mine")
