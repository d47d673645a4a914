import numpy as np
import pytest
from scipy import stats


def test_the_highest_score_and_the_least_time_rank_first(scored):
    scores = np.random.default_rng(0).random((14, 4)) / 4 + [0, 0.6, 0.3, 0.2]
    results = scored({str(i): dict(zip("abcd", row[:, None], strict=True)) for i, row in enumerate(scores)})
    ranking = results.ranks()
    assert list(ranking.ranks.index) == list("bcda")
    assert (ranking.ranks["b"], ranking.by, ranking.blocks) == (1, "problem", 14)
    assert ranking.p == pytest.approx(stats.friedmanchisquare(*scores.T).pvalue)
    assert ranking.critical_difference == pytest.approx(2.569 * np.sqrt(4 * 5 / (6 * 14)), abs=1e-3)
    assert results.ranks("seconds").ranks.equals(ranking.ranks)


def test_one_problem_is_ranked_by_repeat_without_the_failures(scored):
    ranking = scored({"p": {"a": [0.1] * 6, "b": [0.2] * 5 + [None], "never": [None] * 6}}).ranks()
    assert ranking.ranks.to_dict() == {"b": 1, "a": 2}
    assert (ranking.by, ranking.blocks, ranking.p) == ("repeat", 5, 2 / 32)


def test_each_problem_is_ranked_in_its_own_direction_with_the_feasible_first(scored):
    values = {
        "silhouette": {"a": [0.5, 0.5], "b": [0.4, 0.4], "c": [0.9, [0.9]]},
        "cost": {"a": [1e8, 1e8], "b": [2e8, 2e8], "c": [[1.0], [1.0]]},
    }
    results = scored(values, minimised=["cost"], best_known={"cost": 1e8})
    for value in ("value", "score", "gap"):
        assert results.ranks(value).ranks.to_dict() == {"a": 1, "b": 2, "c": 3}


def test_ties_share_a_rank(scored):
    ranking = scored({problem: dict.fromkeys("abc", [0.5, 0.5]) for problem in "pq"}).ranks()
    assert (ranking.ranks.tolist(), ranking.p) == ([2, 2, 2], 1)
