"""A result that is marked feasible meets every rule, whatever the objective, the search and the decoder."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import naive
import permclust as pc
from permclust.objectives import BUILT_IN, as_objective


def compactness(labels, problem):
    return -naive.sum_of_squares(problem.points, labels) - labels.max()


class EvenPieces:
    def decode(self, permutation, problem):
        labels = np.empty(problem.n_points, dtype=int)
        labels[permutation] = np.arange(problem.n_points) * problem.limits.fewest // problem.n_points
        return labels


OBJECTIVES = [*(name for name in BUILT_IN if name != "pair_sum"), compactness]  # That one takes no points.
DECODERS = [None, pc.Separators(), pc.LongEdges(), pc.Split(), EvenPieces()]
CLIMBING = [pc.GeneticAlgorithm(), pc.TabuSearch(), pc.ParticleSwarm()]
BLIND = [pc.GeneticAlgorithm.paper(6), pc.TabuSearch.paper(), pc.RandomSearch()]
BASELINES = [pc.KMeans(restarts=1), pc.Linkage()]


def keeps(labels, n_clusters, min_cluster_size, max_cluster_size, must_link, cannot_link):
    sizes = np.bincount(labels[labels >= 0])
    return (
        n_clusters in (None, len(sizes))
        and (min_cluster_size or 1) <= sizes.min() <= sizes.max() <= (max_cluster_size or len(labels))
        and all(labels[i] == labels[j] >= 0 for i, j in must_link)
        and all(0 <= labels[i] != labels[j] >= 0 for i, j in cannot_link)
    )


@st.composite
def planted(draw, least=8, most=40):
    """Points with copies and an outlier, and rules that a hidden partition, unrelated to them, keeps."""
    rng = np.random.default_rng(draw(naive.seeds))
    n, k = draw(st.integers(least, most)), draw(st.integers(2, 4))
    X = rng.normal(size=(n, 2)).round(draw(st.sampled_from([0, 6])))
    X[:4, 0] += [draw(st.sampled_from([10, 500])), 2.5, 3.5, 4.5]
    hidden = rng.permutation(n) % k
    if draw(st.booleans()):
        hidden[k:] = rng.integers(k, size=n - k)
        hidden[:k] = range(k)
    sizes = np.bincount(hidden)
    pairs = rng.integers(n, size=(draw(st.sampled_from([0, 3, 12, 30])), 2)).tolist()
    return X, {
        "n_clusters": k,
        "min_cluster_size": draw(st.sampled_from([None, sizes.min()])),
        "max_cluster_size": draw(st.sampled_from([None, sizes.max()])),
        "must_link": [(i, j) for i, j in pairs if hidden[i] == hidden[j]],
        "cannot_link": [(i, j) for i, j in pairs if hidden[i] != hidden[j]],
    }


@settings(max_examples=150)
@given(
    planted(),
    st.sampled_from(OBJECTIVES),
    st.sampled_from(CLIMBING + BLIND + BASELINES),
    st.sampled_from(DECODERS),
    st.booleans(),
)
def test_feasible_means_that_every_rule_is_met(case, objective, algorithm, decoder, k_is_free):
    X, rules = case
    if k_is_free and not as_objective(objective).needs_k:
        rules["n_clusters"] = None
    if rules["n_clusters"] is None and (rules["min_cluster_size"] or 0) > len(X) // 2:
        rules["min_cluster_size"] = None
    if objective == "diversity":  # It refuses other decoders, and the planted clusters are not of one size.
        decoder, rules["min_cluster_size"] = None, rules["min_cluster_size"] or 1
    problem = pc.Problem(X, objective=objective, decoder=decoder, **rules)
    result = pc.solve(problem, algorithm, pc.Stop(80), seed=0)
    assert result.evaluations <= 80
    assert result.feasible == problem.is_feasible(result.labels)
    assert result.feasible != any("Nothing feasible" in note for note in result.notes)
    assert result.score == pytest.approx(problem.score(result.labels), abs=1e-5)
    if result.feasible:
        assert keeps(result.labels, **rules)
    if algorithm not in BASELINES:
        assert (problem.decode(result.permutation) == result.labels).all()
        assert result.feasible or not problem.feasible_set.rules.constraints or rules["n_clusters"] is None


@settings(max_examples=40)
@given(planted(), st.sampled_from(OBJECTIVES))
def test_the_default_search_finds_k_for_rules_that_can_be_met(case, objective):
    X, rules = case
    if not as_objective(objective).needs_k:
        rules["n_clusters"] = None
    result = pc.solve(pc.Problem(X, objective=objective, **rules), seed=0)
    assert keeps(result.labels, **rules)


@settings(max_examples=15)
@given(planted(least=300, most=400), st.booleans())
def test_the_rules_hold_for_every_row_of_a_sampled_problem(case, k_is_free):
    X, rules = case
    if k_is_free:
        rules["n_clusters"] = None
    problem = pc.Problem(X, memory_limit=4 * 130**2, **rules)
    result = pc.solve(problem, stop=pc.Stop(100), seed=0)
    assert problem.n_points <= 130
    assert keeps(result.labels, **rules)
    assert (problem.decode(result.permutation) == result.labels).all()


@settings(max_examples=10)
@given(planted(most=8))
def test_the_search_finds_the_optimum_of_a_tiny_problem(case):
    X, rules = case
    every = (np.array([0, *rest]) for rest in product(range(rules["n_clusters"]), repeat=len(X) - 1))
    least = min(naive.sum_of_squares(X, labels) for labels in every if keeps(labels, **rules))
    result = pc.solve(pc.Problem(X, objective="sum_of_squares", **rules), stop=pc.Stop(1000), seed=0)
    assert result.feasible and result.value == pytest.approx(least)
