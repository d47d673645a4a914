from functools import wraps

import numpy as np
import pytest
from deap import tools

import naive
import permclust as pc
from permclust.operators import on_labels, refound_cluster, swap, two_opt

PROBLEM = pc.Problem(naive.blobs([15, 15], spacing=4)[0], 2)


def run(evaluations=300, **settings):
    return pc.solve(PROBLEM, pc.GeneticAlgorithm.paper(**settings), pc.Stop(evaluations), seed=0)


@pytest.mark.parametrize(
    "spoil",
    [lambda p: np.minimum(p, 28), lambda p: p[1:], lambda p: p * 1.0, lambda p: None, lambda p: p + 1],
)
def test_bad_output_names_the_operator(spoil):
    def my_mutation(permutation, problem, rng):
        return spoil(permutation)

    def my_crossover(a, b, problem, rng):
        return a, spoil(b)

    def my_construction(problem, rng):
        return spoil(np.arange(30))

    for role, operator in {
        "mutation": my_mutation,
        "crossover": my_crossover,
        "construction": my_construction,
    }.items():
        with pytest.raises(ValueError, match=f"my_{role} returned"):
            run(**{role: operator})


def test_a_crossover_must_return_two_children():
    with pytest.raises(ValueError, match="not a pair"):
        run(crossover=lambda a, b, problem, rng: a)


def test_an_objective_that_returns_nan_is_named():
    def my_objective(labels, problem):
        return np.nan

    with pytest.raises(ValueError, match="my_objective returned nan"):
        pc.solve(pc.Problem(np.arange(20), objective=my_objective))


def test_changing_an_input_or_reusing_a_buffer_has_no_effect():
    buffer = np.empty(30, dtype=np.int64)

    def careless(permutation, problem, rng):
        buffer[:] = two_opt(permutation, problem, rng)
        permutation[:] = 0
        return buffer

    assert run(mutation=careless).history == run(mutation=two_opt).history


def test_the_mutation_rate_is_applied_once():
    result = run(20_050, mutation_rate=0.5)
    assert result.operators["two_opt"].calls / 20_000 == pytest.approx(0.5, abs=0.02)
    assert 0 < result.operators["two_opt"].improvements < result.operators["two_opt"].calls


def idle(permutation, problem, rng):
    return permutation


def test_adaptive_choice_favours_what_helps():
    search = pc.TabuSearch.paper(neighbourhood=pc.Adaptive([idle, swap]), restart_after=2)
    counts = pc.solve(PROBLEM, search, pc.Stop(3000), seed=0).operators
    assert counts["idle"].improvements == 0 < 2 * counts["idle"].calls < counts["swap"].calls


def test_two_operators_of_one_name_are_counted_apart():
    counts = run(mutation=[lambda p, problem, rng: p, lambda p, problem, rng: p[::-1]]).operators
    assert counts["<lambda>"].calls and counts["<lambda> (2)"].calls


def test_an_operator_on_labels_gets_labels_and_a_wrapper_is_not_bypassed():
    seen = []

    @on_labels
    def flip(labels, problem, rng):
        seen.append(labels.max())
        labels[0] = 1 - labels[0]
        return labels

    @wraps(refound_cluster)
    def wrapper(permutation, problem, rng):
        seen.append(permutation.max())
        return refound_cluster(permutation, problem, rng)

    run(mutation=[flip, wrapper])
    assert set(seen) == {1, 29}


SELECTIONS = [
    pc.Tournament(),
    pc.Roulette(),
    pc.from_deap(tools.selRoulette),
    pc.from_deap(tools.selBest),
    pc.from_deap(tools.selStochasticUniversalSampling),
    pc.from_deap(tools.selTournament, tournsize=2),
]


@pytest.mark.parametrize("selection", SELECTIONS)
@pytest.mark.parametrize(
    "objective", [lambda labels, problem: 0.0, lambda labels, problem: -1.0 - labels.sum()]
)
def test_selections_cope_with_zero_and_negative_scores(selection, objective):
    problem = pc.Problem(PROBLEM.X, 2, objective=objective)
    result = pc.solve(
        problem, pc.GeneticAlgorithm.paper(10, selection=selection), pc.Stop(iterations=5), seed=0
    )
    assert result.evaluations == 10 + 5 * 8


def test_deaps_operators_plug_in_and_replay():
    settings = {
        "crossover": pc.from_deap(tools.cxOrdered),
        "mutation": pc.from_deap(tools.mutShuffleIndexes, indpb=0.1),
    }
    first = run(**settings)
    assert first.history == run(**settings).history
    assert first.operators["cxOrdered"].improvements and first.operators["mutShuffleIndexes"].calls


def test_a_selection_that_returns_too_few_is_named():
    with pytest.raises(ValueError, match="selection <lambda>"):
        run(selection=lambda population, count, rng: population[:3])
