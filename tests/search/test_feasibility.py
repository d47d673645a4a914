import numpy as np
import pytest
from sklearn.datasets import load_iris

import naive
import permclust as pc
from permclust.operators import farthest_insertion, nearest_neighbour

X, TRUTH = naive.blobs([20, 15, 25])
SEARCHES = [pc.GeneticAlgorithm(), pc.TabuSearch(), pc.ParticleSwarm(), pc.GeneticAlgorithm.paper()]


def first_two_apart(labels, problem):
    return labels[0] != labels[1]


class NoLarger(pc.Constraint):
    def violation(self, partition):
        return np.maximum(partition.sizes - 21, 0).sum()


@pytest.mark.parametrize("objective", ["silhouette", "sum_of_squares"])
@pytest.mark.parametrize("search", SEARCHES)
def test_a_users_constraints_bind_every_search(search, objective):
    problem = pc.Problem(X, 3, objective=objective, constraints=[first_two_apart, NoLarger()])
    result = pc.solve(problem, search, pc.Stop(5000), seed=0)
    assert result.feasible and problem.is_feasible(result.labels) and not problem.is_feasible(TRUTH)
    assert result.labels[0] != result.labels[1] and result.sizes.max() <= 21


def test_a_run_that_finds_nothing_feasible_says_so_and_misses_its_target():
    def impossible(labels, problem):
        return False

    result = pc.solve(pc.Problem(X, 3, constraints=[impossible]), stop=pc.Stop(200, target=0), seed=0)
    assert (result.feasible, result.stop_reason) == (False, "evaluations")
    assert result.labels.tolist() == TRUTH.tolist() and "breaks: impossible" in result.notes[-1]


def test_a_baseline_that_breaks_the_floor_is_not_feasible():
    assert not pc.solve(pc.Problem(X, 3, min_cluster_size=18), pc.KMeans(), seed=0).feasible


def test_the_safeguards_bind_the_published_searches_too():
    paper = pc.GeneticAlgorithm.paper(construction=[nearest_neighbour, farthest_insertion])
    guarded, unguarded = (pc.Problem(load_iris().data, 3, safeguards=on) for on in (True, False))
    tuned = pc.solve(guarded, stop=pc.Stop(2000), seed=0)
    published = pc.solve(guarded, paper, pc.Stop(10_000), seed=0)
    assert tuned.feasible and published.feasible and published.score <= tuned.score + 1e-3
    gamed = max(
        (pc.solve(unguarded, paper, pc.Stop(10_000), seed=seed) for seed in range(3)),
        key=lambda run: run.score,
    )
    assert gamed.feasible and gamed.score > tuned.score and not guarded.is_feasible(gamed.labels)


def test_selection_sees_feasible_members_above_all_others():
    seen = []

    def watching(population, count, rng):
        seen.extend([(member.rank, member.fitness.values[0]) for member in population][::5])
        by_fitness = sorted(population, key=lambda member: member.fitness)
        assert [member.rank for member in by_fitness] == sorted(member.rank for member in population)
        return pc.Tournament()(population, count, rng)

    problem = pc.Problem(X, 2, constraints=[first_two_apart])
    pc.solve(problem, pc.GeneticAlgorithm.paper(selection=watching), pc.Stop(300), seed=0)
    assert {feasibility for (feasibility, _), _ in seen} == {0, -1}
    assert all(fitness == score for (feasibility, score), fitness in seen if feasibility == 0)


@pytest.mark.parametrize(
    ("constraints", "message"),
    [
        (first_two_apart, "must be a list"),
        ([NoLarger], "a function or a Constraint object"),
        ([lambda labels, problem: 3], "returned 3, not True or False"),
    ],
)
def test_a_bad_constraint_is_named(constraints, message):
    with pytest.raises((TypeError, ValueError), match=message):
        pc.solve(pc.Problem(X, constraints=constraints))
