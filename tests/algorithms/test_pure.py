import numpy as np
import pytest

import permclust as pc
from permclust.operators import no_crossover, no_mutation

SEARCHES = [pc.GeneticAlgorithm, pc.TabuSearch, pc.ParticleSwarm]
X = pc.datasets.blobs(120, n_clusters=6, spread=2.5).X


@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.parametrize(("k", "objective"), [(6, "silhouette"), (None, "silhouette"), (6, "sum_of_squares")])
def test_a_pure_search_comes_near_the_tuned_one_without_trial_moves(search, k, objective):
    tuned = pc.solve(pc.Problem(X, k, objective=objective), seed=0)
    problem = pc.Problem(X, k, objective=objective, decoder=pc.Split())
    result = pc.solve(problem, search.pure(), pc.Stop(1500), seed=0)
    assert result.value == pytest.approx(tuned.value, rel=0.05)
    assert result.counts.computed + result.counts.cached == 1500
    assert result.labels.tolist() == problem.decode(result.permutation).tolist()


@pytest.mark.parametrize("search", SEARCHES)
def test_pure_takes_changes_and_any_decoder(search):
    changed = search.pure(restart_after=3)
    assert changed.restart_after == 3 and changed.local_search is None
    assert pc.solve(pc.Problem(X, 6, decoder=pc.Separators()), changed, pc.Stop(200), seed=0).n_clusters == 6
    with pytest.raises(TypeError, match="restart"):
        search.pure(restart=3)


def test_with_both_controls_nothing_follows_the_starts():
    search = pc.GeneticAlgorithm.pure(crossover=no_crossover, mutation=no_mutation, population_size=10)
    result = pc.solve(pc.Problem(X, 6, decoder=pc.Split()), search, pc.Stop(300), seed=0)
    assert result.counts.computed <= 10
    assert np.ptp(result.details["logbook"].select("max")) == 0
