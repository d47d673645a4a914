import itertools

import numpy as np
import pytest
from scipy import stats

from permclust.experiment.analysis import rank_sum


def tied_samples(seed):
    rng = np.random.default_rng(seed)
    n, m = rng.integers(2, 7, 2)
    ranks = stats.rankdata(rng.choice(4, n + m, p=[0.6, 0.2, 0.1, 0.1]))
    return ranks[:n], ranks[n:]


@pytest.mark.parametrize("seed", range(30))
def test_tied_ranks_against_scipys_test_of_every_split(seed):
    first, second = tied_samples(seed)
    expected = stats.mannwhitneyu(first, second, method=stats.PermutationMethod(np.inf)).pvalue
    assert rank_sum.p_value(first, second) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(10))
def test_the_least_p_against_every_split(seed):
    first, second = tied_samples(seed)
    ranks = np.concatenate([first, second])
    splits = map(list, itertools.combinations(range(len(ranks)), len(first)))
    least = min(rank_sum.p_value(ranks[split], np.delete(ranks, split)) for split in splits)
    assert rank_sum.least_p_value(ranks, len(first)) == pytest.approx(least)


@pytest.mark.parametrize(("n", "hits"), [(100, 5), (40, 40)])
def test_two_optima_give_fishers_exact_test(n, hits):
    ranks = stats.rankdata(np.arange(2 * n) < hits)
    expected = stats.fisher_exact([[hits, n - hits], [0, n]]).pvalue
    assert rank_sum.p_value(ranks[:n], ranks[n:]) == pytest.approx(expected, rel=1e-9, abs=0)


def test_the_normal_curve_takes_over_where_it_is_as_good(monkeypatch):
    ranks = stats.rankdata(np.random.default_rng(0).integers(10, size=120) + (np.arange(120) < 60))
    exact = rank_sum.p_value(ranks[:60], ranks[60:])
    monkeypatch.setattr(rank_sum, "MOST_EXACT_PAIRS", 0)
    assert rank_sum.p_value(ranks[:60], ranks[60:]) == pytest.approx(exact, abs=0.003)
