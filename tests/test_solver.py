import gc
import random
import weakref
from dataclasses import replace

import numpy as np
import pytest
from deap import tools
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import naive
import permclust as pc
from permclust.operators import farthest_insertion, nearest_neighbour, ox, two_opt

X, TRUTH = naive.blobs([20, 15, 25])
TUNED = [pc.GeneticAlgorithm(), pc.TabuSearch(), pc.ParticleSwarm()]
SEARCHES = [
    *TUNED,
    *(search.paper() for search in TUNED),
    pc.GeneticAlgorithm(crossover=ox, mutation=two_opt),
    pc.GeneticAlgorithm(local_search=None),
    pc.ParticleSwarm(attraction=None, restart_after=1),
    pc.TabuSearch.paper(construction=[nearest_neighbour, pc.MergedCells()]),
    pc.RandomSearch(),
    pc.Construction(farthest_insertion),
]


@settings(max_examples=400)
@given(
    naive.points(least=2),
    st.sampled_from(SEARCHES),
    st.sampled_from([None, pc.LongEdges(), pc.Separators(), pc.Threshold(1)]),
    st.sampled_from(naive.OBJECTIVES),
    st.sampled_from([None, None, 1, 2, 4]),
    st.sampled_from([None, 1, 3]),
    st.integers(1, 120),
)
def test_the_invariant_the_limits_and_the_budget(X, search, decoder, objective, k, floor, budget):
    try:
        problem = pc.Problem(X, k, min_cluster_size=floor, decoder=decoder, objective=objective)
    except ValueError:
        assume(False)
    result = pc.solve(problem, search, pc.Stop(evaluations=budget), seed=budget)
    assert (result.labels == problem.decode(result.permutation)).all()
    assert result.score == pytest.approx(naive.score(X, result.labels, objective), abs=1e-6)
    assert result.n_clusters == (k or result.n_clusters) <= problem.max_clusters
    assert result.sizes.min() >= problem.min_cluster_size
    counts = result.counts
    assert result.evaluations == counts.computed + counts.cached + -(-counts.trial_moves // problem.n_points)
    assert result.evaluations == (1 if isinstance(search, pc.Construction) else budget)
    scores = [step.score for step in result.history]
    assert scores == sorted(scores) and scores[-1] == result.score


@pytest.mark.parametrize("search", TUNED)
def test_each_tuned_search_finds_k(search):
    result = pc.solve(pc.Problem(X), search, seed=0)
    assert (result.labels.tolist(), result.stop_reason, result.band) == (TRUTH.tolist(), "patience", "good")


def global_state():
    return random.getstate(), str(np.random.get_state())  # noqa: NPY002


@pytest.mark.parametrize(
    "search", [*SEARCHES, pc.GeneticAlgorithm(selection=pc.from_deap(tools.selRandom)), pc.KMeans()]
)
def test_a_recorded_seed_replays_and_global_state_is_untouched(search):
    problem, state = pc.Problem(naive.blobs([30, 30], 1)[0]), global_state()
    first = pc.solve(problem, search, pc.Stop(200))
    again = pc.solve(problem, search, pc.Stop(200), seed=first.seed)
    assert first.history == again.history and np.array_equal(first.permutation, again.permutation)
    assert state == global_state()


@pytest.mark.parametrize("search", SEARCHES[:6])
def test_each_condition_stops_a_run(search):
    problem = pc.Problem(X)
    result = pc.solve(problem, search, pc.Stop(iterations=4), seed=0)
    assert (result.stop_reason, result.iterations) == ("iterations", 4)
    assert pc.solve(problem, search, pc.Stop(seconds=0), seed=0).stop_reason == "seconds"
    assert pc.solve(problem, search, pc.Stop(patience=1), seed=0).stop_reason == "patience"
    assert pc.solve(problem, search, pc.Stop(target=-1), seed=0).stop_reason == "target"
    seen = []
    result = pc.solve(
        problem, search, seed=0, callback=lambda progress: seen.append(progress) or len(seen) == 2
    )
    assert (result.stop_reason, [progress.iteration for progress in seen]) == ("callback", [1, 2])
    assert seen[-1].score == result.score


def test_ctrl_c_keeps_the_best_so_far():
    def interrupt(progress):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as caught:
        pc.solve(pc.Problem(X), callback=interrupt, seed=0)
    assert caught.value.result.labels.tolist() == TRUTH.tolist()


@pytest.mark.parametrize("search", SEARCHES[3:6])
def test_a_run_can_start_from_labels_or_permutations(search):
    problem, stop = pc.Problem(X), pc.Stop(evaluations=2)
    assert pc.solve(problem, search, stop, start_labels=TRUTH).labels.tolist() == TRUTH.tolist()
    starts = [np.random.default_rng(0).permutation(60), np.arange(60)]
    assert pc.solve(problem, search, stop, start=starts).labels.tolist() == TRUTH.tolist()


def test_progress_goes_to_standard_error(capsys):
    pc.solve(pc.Problem(X), progress=True, seed=0)
    printed = capsys.readouterr()
    assert "3 clusters" in printed.err and not printed.out


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pc.solve(X), "solve takes a Problem"),
        (lambda: pc.solve(pc.Problem(X), pc.TabuSearch), "algorithm must be an object"),
        (lambda: pc.solve(pc.Problem(X), stop=100), "stop must be a Stop"),
        (lambda: pc.solve(pc.Problem(X), seed=-1), "seed"),
        (lambda: pc.Stop(), "needs one of"),
        (lambda: pc.Stop(evaluations=0), "evaluations"),
        (lambda: pc.Stop(seconds=float("nan")), "seconds"),
        (lambda: pc.GeneticAlgorithm(mutation_rate=1.5), "mutation_rate"),
        (lambda: pc.GeneticAlgorithm(mutation="two_opt"), "mutation must be a function"),
        (lambda: pc.GeneticAlgorithm(crossover=[]), "empty"),
        (lambda: replace(pc.GeneticAlgorithm.paper(), elites=50), "no children"),
        (lambda: pc.TabuSearch(local_search=True), "LocalSearch"),
        (lambda: pc.Linkage("median"), "method"),
    ],
)
def test_bad_settings_are_named(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


@pytest.mark.parametrize("search", [*SEARCHES, pc.KMeans(), pc.Linkage()])
def test_a_run_lets_go_of_its_problem_at_once(search):
    pc.solve(pc.Problem(X), search, pc.Stop(300), seed=0)  # Compiling leaves cycles of its own.
    gc.disable()
    try:
        problem = pc.Problem(X)
        result, matrix = pc.solve(problem, search, pc.Stop(300), seed=0), weakref.ref(problem.distances)
        del problem
        assert matrix() is None and result.n_clusters > 1
    finally:
        gc.enable()
