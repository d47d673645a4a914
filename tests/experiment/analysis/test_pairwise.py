import numpy as np
import pytest
from scipy import stats

from permclust.experiment.analysis.pairwise import holm

BASE = np.linspace(0.1, 0.8, 8)
GAINS = np.arange(1, 9) / 1000


def test_holm_by_hand():
    np.testing.assert_allclose(
        holm(np.array([0.04, np.nan, 0.01, 0.03, 0.6])), [0.09, np.nan, 0.04, 0.09, 0.6]
    )
    np.testing.assert_allclose(holm(np.array([0.7, 0.8])), [1, 1])


def test_every_run_meets_every_other_and_the_figures_point_the_right_way(scored):
    results = scored({"p": {"new": [None, 0.45, 0.6, 0.7, 0.8, 0.9], "old": [0.1, 0.2, 0.3, 0.4, 0.5, None]}})
    test = results.compare().iloc[0]
    assert test[["method", "pairs", "wins", "losses", "verdict"]].tolist() == ["new", 25, 24, 1, "better"]
    figures = test[["p", "rank_biserial", "a12", "difference"]].tolist()
    assert figures == pytest.approx([4 / 252, 23 / 25, 24 / 25, 0.39])
    assert results.compare(baseline="new")["verdict"].tolist() == ["worse"]
    faster = results.compare("seconds").iloc[0]
    assert (faster.verdict, faster.difference) == ("better", pytest.approx(-0.39))


def test_a_gap_of_39_per_cent_is_worse_than_one_of_a_half_among_many_tests(scored):
    noise = np.arange(10) / 100
    methods = {"good": 100.5 + noise} | {f"bad {i}": 139 + noise for i in range(6)}
    names = list("abcdefghij")
    results = scored(dict.fromkeys(names, methods), minimised=names, best_known=dict.fromkeys(names, 100))
    assert results.compare("gap", baseline="good")["verdict"].tolist() == ["worse"] * 60
    assert set(results.compare().query("method == 'good'")["verdict"]) == {"better"}


def test_p_values_are_scipys_corrected_over_the_table(scored):
    a, b, c = np.random.default_rng(0).random((3, 12)) + [[0], [0.1], [0.5]]
    tests = scored({"p": {"a": a, "b": b, "c": c}, "q": {"a": c, "b": b, "c": a}}).compare()
    expected = [stats.mannwhitneyu(x, y, method="exact").pvalue for x, y in ((a, b), (a, c), (b, c))]
    np.testing.assert_allclose(tests["p"], expected + expected[::-1])
    assert tests["p_holm"].min() == pytest.approx(6 * min(expected))


def test_problems_as_pairs(scored):
    results = scored({str(x): {"a": [x - 0.3, x + 0.1], "b": [x, x]} for x in BASE})
    assert results.compare(by="problem")[["pairs", "verdict"]].to_numpy().tolist() == [[8, "worse"]]


@pytest.mark.parametrize(("problems", "needed"), [(1, 4), (10, 6)])
def test_says_when_repeats_are_too_few(scored, problems, needed):
    def winning(repeats):
        return scored(
            {str(p): {"a": np.arange(repeats) + 1.0, "b": np.zeros(repeats)} for p in range(problems)}
        )

    assert f"needs {needed} finished repeats" in " ".join(str(winning(needed - 1)).split())
    assert "Too few" not in str(winning(needed))
    assert set(winning(needed).compare()["verdict"]) == {"better"}


def test_wins_and_losses_of_one_size_get_the_exact_p(scored):
    values = {str(p): {"a": [a], "b": [0.5]} for p, a in enumerate([0.6] * 11 + [0.4] * 3)}
    test = scored(values).compare(by="problem").iloc[0]
    assert test["p"] == pytest.approx(stats.binomtest(11, 14).pvalue)
    assert test[["wins", "losses", "verdict"]].tolist() == [11, 3, "no difference found"]


@pytest.mark.parametrize(("wins", "verdict"), [(5, "too few pairs to tell"), (6, "better")])
def test_ties_do_not_count_as_evidence(scored, wins, verdict):
    results = scored({"p": {"a": [0.6] * wins + [0.5] * 25, "b": [0.5] * (wins + 25)}})
    assert results.compare()["verdict"].tolist() == [verdict]
    assert ("more where runs tie" in " ".join(str(results).split())) == (wins == 5)
    as_problems = {str(p): {"a": [0.6 if p < wins else 0.5], "b": [0.5]} for p in range(wins + 25)}
    assert scored(as_problems).compare(by="problem")["verdict"].tolist() == [verdict]


@pytest.mark.parametrize(("value", "difference"), [("value", -4500), ("score", 4500), ("gap", -0.0045)])
def test_a_lower_cost_is_better(scored, value, difference):
    costs = {"a": 1e8 + BASE, "b": 1e8 + BASE + 1e6 * GAINS}
    test = scored({"p": costs}, minimised="p", best_known={"p": 1e8}).compare(value).iloc[0]
    assert (test.verdict, test.difference) == ("better", pytest.approx(difference))


def test_feasible_beats_infeasible_by_more_than_any_margin(scored):
    a, b = [0.1, 0.1, 0.1, [0.3]], [[0.11], [0.9], 0.9, [0.2]]
    results = scored({"p": {"a": a, "b": b}})
    assert results.compare()[["wins", "losses", "a12"]].iloc[0].tolist() == [11, 5, 11 / 16]
    assert results.compare("seconds")[["wins", "losses"]].iloc[0].tolist() == [2, 14]
    as_problems = scored({str(p): {"a": [a[p]], "b": [b[p]]} for p in range(4)})
    test = as_problems.compare(by="problem").iloc[0]
    assert test[["wins", "losses"]].tolist() == [3, 1]
    assert test["rank_biserial"] == pytest.approx((3.5 + 3.5 - 2 + 1) / 10)
    assert test["a12"] == pytest.approx(11 / 16)


def test_a_large_objective_does_not_drown_the_other_problems(scored):
    values = {str(x): {"a": [x + 1e-5], "b": [x]} for x in BASE} | {"big": {"a": [1e9], "b": [2e9]}}
    assert scored(values, minimised=["big"]).compare(by="problem")["wins"].tolist() == [9]


def test_rounding_error_is_a_tie(scored):
    test = scored({"p": {"a": BASE + 2e-16, "b": BASE}}).compare().iloc[0]
    assert test[["p", "rank_biserial", "a12", "verdict"]].tolist() == [1, 0, 0.5, "no difference found"]


@pytest.mark.parametrize(
    "bad",
    [
        {"value": "n_clusters"},
        {"baseline": "c"},
        {"by": "seed"},
        {"alpha": 5},
        {"better": "less"},
        {"better": "lower"},
    ],
)
def test_bad_arguments_are_named(scored, bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        scored({"p": {"a": BASE, "b": BASE}}).compare(**bad)
