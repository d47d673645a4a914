import dataclasses

import numpy as np
import pytest

import naive
import permclust as pc
from permclust.operators import declare, swap, two_opt

X, TRUTH = naive.blobs([20, 15, 25])


@dataclasses.dataclass
class ImproveAtRandom:
    pairs: list = dataclasses.field(default_factory=list)

    def run(self, evaluator, rng):
        for _ in evaluator.iterations():
            given = rng.permutation(evaluator.problem.n_genes)
            self.pairs.append((given, *evaluator.improve(given)))


@pytest.mark.parametrize("decoder", [pc.LongEdges(), pc.Separators()])
@pytest.mark.parametrize("objective", ["silhouette", "sum_of_squares", lambda labels, problem: -labels.std()])
def test_improve_returns_a_better_permutation_and_its_score_within_the_budget(objective, decoder):
    problem = pc.Problem(X, 3, objective=objective, decoder=decoder, safeguards=False)
    result = pc.solve(problem, algorithm := ImproveAtRandom(), pc.Stop(200), seed=0)
    assert result.evaluations == 200 and algorithm.pairs
    for given, better, score in algorithm.pairs:
        assert score == pytest.approx(problem.evaluate(better))
        assert problem.evaluate(given) - 1e-9 <= score <= result.score + 1e-9
    assert any(score > problem.evaluate(given) + 1e-3 for given, _, score in algorithm.pairs)


@pytest.mark.parametrize("settings", [{}, {"n_clusters": 3, "objective": "sum_of_squares"}])
def test_merged_cells_is_a_construction_like_any_other(settings):
    problem = pc.Problem(X, **settings)
    assert problem.decode(pc.MergedCells()(problem, np.random.default_rng(0))).tolist() == TRUTH.tolist()
    assert pc.check_operator(pc.MergedCells(), problem).ok


@pytest.mark.parametrize("search", [pc.GeneticAlgorithm, pc.TabuSearch, pc.ParticleSwarm])
def test_a_users_local_search_is_applied_and_charged_for(search):
    calls = []

    def polish(permutation, evaluator, rng):
        calls.append(1)
        return evaluator.improve(permutation)[0]

    result = pc.solve(pc.Problem(X), search.paper(local_search=polish), pc.Stop(300), seed=0)
    assert result.labels.tolist() == TRUTH.tolist()
    assert result.evaluations == 300 > 3 * (len(calls) - 1) > 0 and result.counts.trial_moves


def test_a_local_search_that_returns_nonsense_is_named():
    def careless(permutation, evaluator, rng):
        return permutation[1:]

    with pytest.raises(ValueError, match="the local search careless returned"):
        pc.solve(pc.Problem(X), pc.TabuSearch(local_search=careless))


@pytest.mark.parametrize("search", [pc.GeneticAlgorithm, pc.GeneticAlgorithm.paper])
def test_an_operator_that_does_nothing_gets_no_credit(search):
    def parents(a, b, problem, rng):
        return a, b

    def same(permutation, problem, rng):
        return permutation

    problem = pc.Problem(np.random.default_rng(0).normal(size=(200, 2)), 12)
    counts = pc.solve(problem, search(crossover=parents), pc.Stop(2000), seed=0).operators
    assert counts.pop("parents").improvements == 0 < sum(count.improvements for count in counts.values())
    counts = pc.solve(problem, search(mutation=same), pc.Stop(2000), seed=0).operators
    assert counts["same"].improvements == 0 < counts["same"].calls


def test_operators_declare_batches_and_what_they_suit():
    def swaps(permutation, count, problem, rng):
        return np.array([swap(permutation, problem, rng) for _ in range(count)])

    @declare(many=swaps)
    def in_bulk(permutation, problem, rng):
        raise AssertionError("the batch should serve")

    @declare(suits=lambda problem: problem.n_points > 1000)
    def for_large(permutation, problem, rng):
        raise AssertionError("it does not suit")

    def run(neighbourhood):
        return pc.solve(
            pc.Problem(X, 3), pc.TabuSearch.paper(neighbourhood=neighbourhood), pc.Stop(200), seed=0
        )

    assert run(in_bulk).history == run(swap).history
    assert run([for_large, two_opt]).history == run(two_opt).history


def test_the_wasteful_operators_are_used_only_for_the_raw_problem():
    def used(**settings):
        return "waste_clusters" in pc.solve(pc.Problem(X, 4, **settings), seed=0).operators

    assert used(min_cluster_size=1) and not used() and not used(objective="sum_of_squares")


def test_a_result_becomes_a_dict_with_its_logbook():
    fields = dataclasses.asdict(pc.solve(pc.Problem(X), stop=pc.Stop(iterations=2), seed=0))
    logbook = fields["details"]["logbook"]
    assert logbook.select("generation") == [0, 1] and logbook.pop()["generation"] == 0
