import numpy as np
import pytest
from matplotlib.figure import Figure

import permclust as pc
from permclust._support import partitions
from permclust.search.log import diversity
from permclust.search.solution import Solution

PROBLEM = pc.Problem(pc.datasets.blobs(90, n_clusters=5, spread=2.5).X)
SEARCHES = [
    make() for kind in (pc.GeneticAlgorithm, pc.TabuSearch, pc.ParticleSwarm) for make in (kind, kind.pure)
]


@pytest.mark.parametrize("search", SEARCHES)
def test_a_callback_sees_the_solutions_and_cannot_change_the_run(search):
    seen = []

    def watch(progress):
        assert PROBLEM.evaluate(progress.permutation) == pytest.approx(progress.score, abs=1e-6)
        assert progress.population.shape == (len(progress.scores), PROBLEM.n_genes)
        assert progress.scores.max() <= progress.score + 1e-6
        seen.append(progress.iteration)
        progress.permutation[:] = progress.population[:] = 0

    watched, alone = (
        pc.solve(PROBLEM, search, pc.Stop(iterations=5), 0, callback) for callback in (watch, None)
    )
    assert seen == [snapshot.iteration for snapshot in alone.log] == [1, 2, 3, 4, 5]
    assert watched.log == alone.log and alone.log[-1].operators == alone.operators


def test_a_sampled_first_stage_shows_permutations_of_the_users_problem():
    problem, lengths = pc.Problem(pc.datasets.blobs(45_000, 3).X, 3, objective="sum_of_squares"), set()
    pc.solve(problem, seed=0, callback=lambda progress: lengths.add(len(progress.permutation)))
    assert lengths == {problem.n_genes}


@pytest.mark.parametrize("seed", range(5))
def test_diversity_against_every_pair(seed):
    a, b = np.random.default_rng(seed).integers(2 + 6 * seed, size=(2, 40))
    in_a, in_b = (np.triu(labels == labels[:, None], 1) for labels in (a, b))
    population = [Solution.of_partition(partitions.numbered(labels)) for labels in (a, b)]
    assert diversity(population) == pytest.approx((in_a ^ in_b).sum() / (in_a | in_b).sum())


def test_a_long_log_is_short_and_is_saved_and_drawn(tmp_path):
    result = pc.solve(PROBLEM, pc.TabuSearch.pure(neighbours=2), pc.Stop(iterations=1000), seed=0)
    result.save(tmp_path / "r.json")
    loaded = pc.Result.load(tmp_path / "r.json")
    assert loaded.log == result.log and len(result.log) < 100
    (line,) = pc.plotting.diversity(loaded, Figure().subplots()).lines
    assert list(line.get_ydata()) == [snapshot.diversity for snapshot in result.log]
    lines = pc.plotting.credit(loaded, Figure().subplots()).lines
    assert [line.get_ydata()[-1] for line in lines] == [
        c.improvements for c in result.operators.values() if c.calls
    ]


def test_a_baseline_has_no_log_to_draw():
    with pytest.raises(ValueError, match="KMeans finished no iteration"):
        pc.plotting.diversity(pc.solve(PROBLEM, pc.KMeans(), seed=0))
