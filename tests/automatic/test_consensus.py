from itertools import product

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import permclust as pc
from permclust.automatic.agreement import agreement, agreements, best_matches
from permclust.automatic.consensus import _expected_index, consensus
from permclust.automatic.ensemble import Ensemble
from permclust.automatic.families import Candidate
from permclust.automatic.scaling import Scales
from permclust.automatic.views import views_of
from permclust.problem.specification import Specification
from permclust.reduction.cells import cells_of
from permclust.reduction.sampling import by_value

RNG = np.random.default_rng(0)


def ensemble_of(partitions):
    rows = RNG.normal(size=(partitions.shape[1], 5))
    views = views_of(rows, Scales(rows))
    return Ensemble([Candidate(labels, "given", views[0]) for labels in partitions], views), views[0]


def corrupted(labels, count, share):
    return np.where(RNG.random((count, len(labels))) < share, RNG.permutation(labels), labels)


def test_agreement_is_the_adjusted_rand_index():
    partitions = corrupted(RNG.integers(4, size=200), 5, 0.4)
    expected = [[adjusted_rand_score(a, b) for b in partitions] for a in partitions]
    assert agreements(partitions) == pytest.approx(np.array(expected))
    assert agreement(partitions[0] - 1, partitions[1]) == pytest.approx(expected[0][1])


def test_the_best_match_is_by_jaccards_index():
    assert best_matches(np.array([0, 0, 0, 1, 1]), np.array([0, 0, 1, 1, 1]), 2) == pytest.approx(2 / 3)


def test_pairs_are_joined_by_the_weight_of_their_candidates():
    partitions = corrupted(np.arange(60) % 3, 6, 0.2)
    ensemble, _ = ensemble_of(partitions)
    expected = np.tensordot(ensemble._weights, partitions[:, :, None] == partitions[:, None], 1) - np.eye(60)
    assert ensemble.joined() == pytest.approx(expected, abs=0.01)


def test_the_consensus_is_better_than_every_candidate():
    truth = np.arange(120) % 4
    partitions = corrupted(truth, 30, 0.25)
    ensemble, view = ensemble_of(partitions)
    found = consensus(ensemble, view, Specification.of(120, objective="pair_sum", min_clusters=2), seed=0)
    assert agreement(found, truth) > 0.95 > 0.85 > agreements(partitions, truth[None]).max()


def test_the_consensus_has_the_highest_expected_index_of_all():
    ensemble, view = ensemble_of(
        np.array([[0, 0, 0, 1, 1, 1, 1, 1], [0, 0, 1, 1, 1, 2, 2, 2], [0] * 4 + [1] * 4])
    )
    found = consensus(ensemble, view, Specification.of(8, objective="pair_sum", min_clusters=2), seed=0)
    joined = ensemble.joined()
    best = max(_expected_index(joined, np.array((0, *labels))) for labels in product(range(3), repeat=7))
    assert _expected_index(joined, found) == pytest.approx(best)


def test_the_consensus_keeps_rules_that_no_candidate_does():
    ensemble, view = ensemble_of(corrupted(np.arange(60) // 40, 5, 0.05))
    rules = {"n_clusters": 2, "max_cluster_size": 30, "cannot_link": [(50, 51)], "must_link": [(0, 59)]}
    found = consensus(ensemble, view, Specification.of(60, objective="pair_sum", **rules), seed=0)
    assert np.bincount(found).tolist() == [30, 30] and found[50] != found[51] and found[0] == found[59]


def test_a_sample_by_value_keeps_its_rows_when_others_go():
    values, rows = RNG.normal(size=(5000, 3)).round(2), np.arange(5000)
    first, second = by_value(values, rows, 500), by_value(values, rows[rows % 10 > 0], 500)
    assert len(first) == len(second) == 500 and np.isin(first[first % 10 > 0], second).all()
    assert abs(values[first].mean()) < 0.1


@pytest.mark.parametrize("n", [5, 9, 10, 57, 400])
def test_cells_have_five_points_and_stay_in_their_cluster(n):
    points, labels = RNG.standard_t(2, (2 * n, 2)).round(), np.arange(2 * n) % 2
    cells = cells_of(points, labels)
    assert np.bincount(cells).min() >= 5 and len(set(zip(cells, labels, strict=True))) == cells.max() + 1


def test_curves_that_are_found_among_some_rows_label_them_all(monkeypatch):
    monkeypatch.setattr("permclust.automatic.choice._ENOUGH_FOR_CURVES", 1000)
    moons = pc.datasets.moons(4000)
    model = pc.PermutationClustering().fit(moons.X)
    assert model.result_.metric == "shape" and pc.datasets.agreement(model.labels_, [moons.labels])[0] > 0.99
    assert len(model.result_.outliers) < 10
