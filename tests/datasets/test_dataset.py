import pytest

from permclust.datasets import agreement


def test_the_best_labeling_gives_the_index_and_any_gives_k():
    ari, right_k = agreement([0, 0, 1, 1], [[0, 1, 0, 1], [0, 0, 1, 2]])
    assert ari == pytest.approx(4 / 7) and right_k


def test_noise_in_the_reference_is_left_out():
    assert agreement([0, 0, 1, 1, 0], [1, 1, 0, 0, -1]) == (1.0, True)


def test_outliers_are_no_cluster_but_count_against_the_index():
    ari, right_k = agreement([0, 0, 1, -1], ["a", "a", "b", "b"])
    assert ari == pytest.approx(4 / 7) and right_k


def test_wrong_k():
    assert agreement([0, 0, 0, 0], [0, 0, 1, 1]) == (0.0, False)


@pytest.mark.parametrize(
    ("labelings", "message"), [([], "no reference"), ([0, 1], "3 rows"), ([-1, -1, -1], "every label is -1")]
)
def test_refusals(labelings, message):
    with pytest.raises(ValueError, match=message):
        agreement([0, 0, 1], labelings)
