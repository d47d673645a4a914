import numpy as np
import pytest

import naive
import permclust as pc

PROBLEM = pc.Problem(naive.blobs([10, 10], spacing=8)[0], 2, safeguards=False)


@pytest.mark.parametrize("search", [pc.GeneticAlgorithm, pc.TabuSearch, pc.ParticleSwarm])
def test_each_published_search_beats_random_search(search):
    def mean_score(algorithm):
        return np.mean([pc.solve(PROBLEM, algorithm, pc.Stop(2000), seed=seed).score for seed in range(8)])

    assert mean_score(search.paper()) > mean_score(pc.RandomSearch())


def test_elitism_keeps_the_best_and_the_logbook_shows_it():
    result = pc.solve(PROBLEM, pc.GeneticAlgorithm.paper(mutation_rate=1), pc.Stop(iterations=20), seed=0)
    best = result.details["logbook"].select("max")
    assert len(best) == 20 and np.diff(best).min() > -1e-9 and best[-1] == pytest.approx(result.score)


def test_tabu_search_never_steps_back_within_its_tenure():
    visited = []

    def swap_the_first_three(permutation, problem, rng):
        visited.append(tuple(permutation))
        i = rng.integers(2)
        permutation[[i, i + 1]] = permutation[[i + 1, i]]
        return permutation

    search = pc.TabuSearch.paper(neighbourhood=swap_the_first_three, neighbours=30, tenure=3)
    pc.solve(PROBLEM, search, pc.Stop(iterations=12), seed=0)
    steps = visited[::30]
    assert len(set(steps[:6])) == 6 and steps[:6] == steps[6:]  # The six orders of three genes, in a ring.


def test_incremental_scoring_changes_no_result():
    runs = [
        pc.solve(PROBLEM, pc.TabuSearch.paper(incremental=on), pc.Stop(500), seed=0) for on in (True, False)
    ]
    assert runs[0].permutation.tolist() == runs[1].permutation.tolist()


def test_a_repeated_partition_is_counted_as_cached():
    class Twice:
        def run(self, evaluator, rng):
            self.scores = evaluator.evaluate(np.arange(20)), evaluator.evaluate(np.arange(20)[::-1])

    result = pc.solve(PROBLEM, algorithm := Twice())
    assert (result.counts.computed, result.counts.cached, result.stop_reason) == (1, 1, "finished")
    assert algorithm.scores == (result.score, result.score)
