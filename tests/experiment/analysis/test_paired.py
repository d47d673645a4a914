import numpy as np
import pytest
from scipy import stats

from permclust.experiment.analysis.paired import holm

BASE = np.linspace(0.1, 0.8, 8)
GAINS = np.arange(1, 9) / 1000


def test_holm_by_hand():
    np.testing.assert_allclose(
        holm(np.array([0.04, np.nan, 0.01, 0.03, 0.6])), [0.09, np.nan, 0.04, 0.09, 0.6]
    )
    np.testing.assert_allclose(holm(np.array([0.7, 0.8])), [1, 1])


def test_pairs_are_by_repeat_and_point_the_right_way(scored):
    results = scored({"p": {"new": [None, *(BASE + GAINS)[1:]], "old": [*BASE[:-1], None]}})
    test = results.compare().iloc[0]
    assert test[["method", "against", "pairs", "verdict"]].tolist() == ["new", "old", 6, "better"]
    assert test[["p", "rank_biserial", "a12", "difference"]].tolist() == pytest.approx(
        [1 / 32, 1, 21 / 36, 0.0045]
    )
    assert results.compare(baseline="new")["verdict"].tolist() == ["worse"]
    faster = results.compare("seconds").iloc[0]
    assert (faster.verdict, faster.difference) == ("better", pytest.approx(-0.0045))


def test_p_values_are_scipys_corrected_over_the_table(scored):
    a, b, c = np.random.default_rng(0).random((3, 12)) + [[0], [0.1], [0.5]]
    tests = scored({"p": {"a": a, "b": b, "c": c}, "q": {"a": c, "b": b, "c": a}}).compare()
    expected = [stats.wilcoxon(x, y).pvalue for x, y in ((a, b), (a, c), (b, c))]
    np.testing.assert_allclose(tests["p"], expected + expected[::-1])
    assert tests["p_holm"].min() == pytest.approx(6 * min(expected))


def test_problems_as_pairs(scored):
    results = scored({str(x): {"a": [x - 0.3, x + 0.1], "b": [x, x]} for x in BASE})
    assert results.compare(by="problem")[["pairs", "verdict"]].to_numpy().tolist() == [[8, "worse"]]


@pytest.mark.parametrize(("problems", "needed"), [(1, 6), (10, 9)])
def test_says_when_repeats_are_too_few(scored, problems, needed):
    def winning(repeats):
        return scored(
            {str(p): {"a": np.arange(repeats) + 1.0, "b": np.zeros(repeats)} for p in range(problems)}
        )

    assert f"needs {needed} finished repeats" in " ".join(str(winning(needed - 1)).split())
    assert "Too few" not in str(winning(needed))
    assert set(winning(needed).compare()["verdict"]) == {"better"}


def test_wins_and_losses_of_one_size_get_the_exact_p(scored):
    test = scored({"p": {"a": [0.6] * 11 + [0.4] * 3, "b": [0.5] * 14}}).compare().iloc[0]
    assert test["p"] == pytest.approx(stats.binomtest(11, 14).pvalue)
    assert test[["wins", "losses", "verdict"]].tolist() == [11, 3, "no difference found"]


@pytest.mark.parametrize(("wins", "verdict"), [(5, "too few pairs to tell"), (6, "better")])
def test_ties_do_not_count_as_evidence(scored, wins, verdict):
    results = scored({"p": {"a": [0.6] * wins + [0.5] * 25, "b": [0.5] * (wins + 25)}})
    assert results.compare()["verdict"].tolist() == [verdict]
    assert ("these have at most 5" in " ".join(str(results).split())) == (wins == 5)


@pytest.mark.parametrize(("value", "difference"), [("value", -4500), ("score", 4500), ("gap", -0.0045)])
def test_a_lower_cost_is_better(scored, value, difference):
    costs = {"a": 1e8 + BASE, "b": 1e8 + BASE + 1e6 * GAINS}
    test = scored({"p": costs}, minimised="p", best_known={"p": 1e8}).compare(value).iloc[0]
    assert (test.verdict, test.difference) == ("better", pytest.approx(difference))


def test_feasible_beats_infeasible_by_more_than_any_margin(scored):
    results = scored({"p": {"a": [0.1, 0.1, 0.1, [0.3]], "b": [[0.11], [0.9], 0.9, [0.2]]}})
    test = results.compare().iloc[0]
    assert test[["wins", "losses"]].tolist() == [3, 1]
    assert test["rank_biserial"] == pytest.approx((3.5 + 3.5 - 2 + 1) / 10)
    assert test["a12"] == pytest.approx(11 / 16)
    assert results.compare("seconds")[["wins", "losses"]].iloc[0].tolist() == [1, 3]


def test_a_large_objective_does_not_drown_the_other_problems(scored):
    values = {str(x): {"a": [x + 1e-5], "b": [x]} for x in BASE} | {"big": {"a": [1e9], "b": [2e9]}}
    assert scored(values, minimised=["big"]).compare(by="problem")["wins"].tolist() == [9]


def test_rounding_error_is_a_tie(scored):
    test = scored({"p": {"a": BASE + 2e-16, "b": BASE}}).compare().iloc[0]
    assert test[["p", "rank_biserial", "a12", "verdict"]].tolist() == [1, 0, 0.5, "no difference found"]


@pytest.mark.parametrize("bad", [{"value": "n_clusters"}, {"baseline": "c"}, {"by": "seed"}, {"alpha": 5}])
def test_bad_arguments_are_named(scored, bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        scored({"p": {"a": BASE, "b": BASE}}).compare(**bad)
