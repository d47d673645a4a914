import numpy as np
import pytest
from scipy.spatial.distance import cdist

import naive
import permclust as pc
from permclust.objectives import Silhouette
from permclust.objectives.medoids.cost import best_of
from permclust.reduction.labelled import Labelled


def cases():
    rng = np.random.default_rng(0)
    yield naive.blobs([4000, 2000, 20], spacing=4)
    tails = rng.standard_cauchy((6000, 3))
    yield tails, (tails[:, 0] > 0) + 2 * (tails[:, 1] > 1)
    yield rng.normal(size=(6000, 8)), rng.integers(0, 6, 6000)  # Every cluster is about the nearest.


@pytest.mark.parametrize("variant", ["plain", "pooled", "macro"])
@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("case", list(cases()))
def test_an_estimate_is_within_a_few_errors_of_the_exact_score(case, variant, is_weighted, monkeypatch):
    monkeypatch.setattr("permclust.objectives.silhouette.objective.MOST_SCORED_EXACTLY", 0)
    X, labels = case
    weights = np.random.default_rng(0).poisson(1 + 5 * (X[:, 1] > 0)) if is_weighted else None
    objective = Silhouette(variant)
    problem = pc.Problem(
        X, objective=objective, min_cluster_size=1, sample_weight=weights, memory_limit=4 * 300**2
    )
    score, error = objective.estimate(labels, problem)
    assert 0 < error <= 0.002
    assert score == pytest.approx(problem.score(labels), abs=4 * error + 1e-6)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_halving_finds_the_medoids_that_all_pairs_do(metric):
    X, labels = naive.blobs([3000, 1500, 40], columns=5)
    problem = pc.Problem(X + 3, 3, metric, objective="medoids", memory_limit=4 * 300**2)
    labelled = Labelled.of_rows(problem.space.kept, np.arange(len(X)), labels)
    assert best_of(labelled, by_halving=True).tolist() == best_of(labelled).tolist()


def test_a_large_runs_value_is_exactly_that_of_the_medoids_it_names():
    X = np.random.default_rng(0).normal(
        size=(31_000, 5)
    )  # Its directions are uniform, so members nearly tie.
    result = pc.solve(pc.Problem(X, 2, "cosine", objective="medoids", memory_limit=4 * 300**2), seed=0)
    distances = cdist(X, X[result.medoids], "cosine")
    assert result.value == pytest.approx(distances[np.arange(len(X)), result.labels].sum())
