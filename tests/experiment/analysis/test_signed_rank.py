import itertools

import numpy as np
import pytest
from scipy import stats

from permclust.experiment.analysis import signed_rank


def ranked(gains):
    return np.sign(gains) * stats.rankdata(np.abs(gains))


@pytest.mark.parametrize("seed", range(12))
def test_tied_ranks_against_every_pattern_of_signs(seed):
    ranks = ranked(np.random.default_rng(seed).choice([-2, -1, 1, 1, 2, 3], 1 + seed))
    sums = np.array(list(itertools.product([-1, 1], repeat=len(ranks)))) @ np.abs(ranks)
    assert signed_rank.p_value(ranks) == pytest.approx(np.mean(np.abs(sums) >= abs(ranks.sum())))


def test_untied_ranks_against_scipy():
    gains = np.random.default_rng(0).normal(0.3, 1, 45)
    assert signed_rank.p_value(ranked(gains)) == pytest.approx(stats.wilcoxon(gains, method="exact").pvalue)


@pytest.mark.parametrize("sizes", [1, 3, 1000])
def test_the_normal_curve_takes_over_where_it_is_as_good(sizes, monkeypatch):
    rng, n = np.random.default_rng(3), signed_rank.MOST_EXACT_PAIRS + 1
    ranks = ranked(np.where(np.arange(n) < 0.55 * n, 1, -1) * rng.integers(1, sizes + 1, n))
    approximate = signed_rank.p_value(ranks)
    monkeypatch.setattr(signed_rank, "MOST_EXACT_PAIRS", n)
    assert approximate == pytest.approx(signed_rank.p_value(ranks), abs=3e-4)
