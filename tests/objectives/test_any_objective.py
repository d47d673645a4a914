"""An objective that declares nothing gets a search that assumes nothing."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

import permclust as pc
from permclust.objectives import Sweep

X = np.random.default_rng(0).normal(size=(60, 2))
DISTANCES = squareform(pdist(X))


def within(labels, problem=None):
    return DISTANCES[labels[:, None] == labels].sum() / 2


@pytest.mark.parametrize("search", [pc.GeneticAlgorithm(), pc.TabuSearch(), pc.ParticleSwarm()])
def test_a_function_that_wants_teams_alike_does_as_well_as_a_swap_descent(search):
    rng = np.random.default_rng(0)
    labels = rng.permutation(60) % 6
    chance = within(labels)
    for i, j in rng.integers(60, size=(2000, 2)):
        swapped = labels.copy()
        swapped[[i, j]] = labels[[j, i]]
        labels = max(labels, swapped, key=within)
    problem = pc.Problem(X, 6, objective=within, max_cluster_size=10)
    result = pc.solve(problem, search, pc.Stop(evaluations=2000), seed=0)
    assert result.value - chance > 0.98 * (within(labels) - chance)


def test_points_that_must_share_a_cluster_move_together():
    pairs = np.arange(60).reshape(30, 2)
    wanted = np.repeat(np.arange(30) % 3, 2)

    def agreement(labels, problem):
        return -float(((labels[:, None] == labels) != (wanted[:, None] == wanted)).sum())

    result = pc.solve(pc.Problem(X, objective=agreement, must_link=pairs), seed=0)
    assert (result.value, result.feasible) == (0, True)


def test_a_sweep_that_overspends_ends_the_run_with_its_best():
    class Spendthrift:
        def start(self, labels):
            self.labels = labels
            return within(labels)

        def sweep(self, effort, rng):
            return Sweep(within(self.labels), effort.allowance + 10**6)

    class Within(pc.Objective):
        value = staticmethod(within)

        def climber(self, problem):
            return Spendthrift()

    result = pc.solve(pc.Problem(X, 3, objective=Within()), stop=pc.Stop(evaluations=50), seed=0)
    assert (result.evaluations, result.value) == (50, within(result.labels))
