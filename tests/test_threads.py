import threading

import numpy as np
import pytest

import naive
import permclust as pc
from permclust import threads
from permclust.polish import lanes


@pytest.fixture(autouse=True)
def four_cores(monkeypatch):
    monkeypatch.setattr(threads, "count", lambda: threads._limit.get() or 4)
    monkeypatch.setattr(lanes, "_FEWEST_POINTS", 100)


def outcome(result):
    return (
        result.labels.tolist(),
        result.permutation.tolist(),
        result.history,
        result.counts,
        result.operators,
    )


def test_results_come_in_order_whatever_finishes_first():
    second_is_done = threading.Event()

    def work(item):
        if item == 0:
            assert second_is_done.wait(30)
        second_is_done.set()
        return item * item

    assert list(threads.in_order(work, iter(range(6)))) == [0, 1, 4, 9, 16, 25]


def test_an_error_is_raised_in_its_turn():
    results = threads.in_order(lambda item: 1 / item, [1, 2, 0, 4])
    assert [next(results), next(results)] == [1, 0.5]
    with pytest.raises(ZeroDivisionError):
        next(results)


@pytest.mark.parametrize("search", [pc.GeneticAlgorithm(), pc.TabuSearch(), pc.ParticleSwarm()])
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"n_clusters": 12, "objective": "sum_of_squares"},
        {"n_clusters": 12, "objective": "medoids"},
        {"n_clusters": 6, "max_cluster_size": 55, "cannot_link": [(0, 1)]},
    ],
)
def test_any_number_of_threads_gives_the_same_run(search, settings):
    problem = pc.Problem(np.random.default_rng(0).lognormal(size=(300, 3)), **settings)
    runs = []
    for count in (1, 2, 4):
        with threads.limit(count):
            runs.append(outcome(pc.solve(problem, search, pc.Stop(evaluations=1500, iterations=6), seed=1)))
    assert runs[0] == runs[1] == runs[2]


@pytest.mark.parametrize("budget", [3, 40, 41, 97, 250])
@pytest.mark.parametrize("objective", ["silhouette", "sum_of_squares"])
def test_lanes_use_up_the_budget_and_never_exceed_it(budget, objective):
    problem = pc.Problem(np.random.default_rng(0).random((400, 2)), 15, objective=objective)
    result = pc.solve(problem, stop=pc.Stop(evaluations=budget), seed=0)
    assert (result.evaluations, result.stop_reason) == (budget, "evaluations")
    assert (problem.decode(result.permutation) == result.labels).all()
    assert result.score == pytest.approx(problem.score(result.labels))


def test_a_users_code_is_called_on_the_runs_own_thread_only():
    callers = set()

    def objective(labels, problem):
        callers.add(threading.get_ident())
        return -float(np.ptp(np.bincount(labels)))

    def mutation(permutation, problem, rng):
        callers.add(threading.get_ident())
        return rng.permutation(permutation)

    def rule(labels, problem):
        return callers.add(threading.get_ident()) is None

    X, _ = naive.blobs([50, 50, 50])
    for problem in (
        pc.Problem(X, 3),
        pc.Problem(X, 3, objective=objective),
        pc.Problem(X, constraints=[rule]),
    ):
        pc.solve(problem, pc.GeneticAlgorithm(mutation=mutation), pc.Stop(evaluations=300), seed=0)
    assert callers == {threading.get_ident()}
