import numpy as np
from hypothesis import given

import naive
from permclust.reduction import copies


@given(naive.points(), naive.seeds)
def test_distinct_rows_and_their_order_are_numpys(X, seed):
    rng = np.random.default_rng(seed)
    X = np.where(rng.random(X.shape) < 0.1, np.nan, X * rng.choice([-1, 1], X.shape))
    rows = rng.permutation(len(X))[1:]
    firsts, owners = copies.distinct(X, rows)
    _, expected = np.unique(np.nan_to_num(X[rows], nan=99), axis=0, return_inverse=True)
    assert owners.tolist() == naive.numbered(expected)
    assert firsts.tolist() == np.unique(owners, return_index=True)[1].tolist()
    tie_break = rng.random(len(rows))
    assert (
        copies.sorted_order(X, rows, tie_break).tolist() == np.lexsort([tie_break, *X[rows].T[::-1]]).tolist()
    )


def test_rows_that_share_a_hash_stay_apart(monkeypatch):
    monkeypatch.setattr(copies, "_hashed", lambda bits, multipliers: np.zeros(len(bits), dtype=np.uint64))
    assert copies.distinct(np.array([[1.0], [2], [1], [3]]), np.arange(4))[1].tolist() == [0, 1, 0, 2]
