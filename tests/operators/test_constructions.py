import numpy as np
import pytest

import naive_operators as naive
from permclust import operators
from permclust_operators import constructions, insertions

CHOICES = {
    operators.nearest_insertion: lambda rest, gap, cost: min(rest, key=gap),
    operators.farthest_insertion: lambda rest, gap, cost: max(rest, key=gap),
    operators.cheapest_insertion: lambda rest, gap, cost: min(rest, key=cost),
}
ALL = [*CHOICES, operators.arbitrary_insertion, operators.nearest_neighbour, operators.greedy_edge]


@pytest.fixture(params=[(3, 2), (4, 2), (17, 2), (60, 2), (45, 30)], ids=str)
def problem(request):
    n, columns = request.param
    return naive.scattered(n, seed=n, columns=columns)


def built(construction, problem, seed=0):
    return construction(problem, np.random.default_rng(seed)).tolist()


def test_nearest_neighbour(problem):
    paths = [built(operators.nearest_neighbour, problem, seed) for seed in range(5)]
    assert paths == [naive.nearest_neighbour(problem.distances, path[0]) for path in paths]
    assert len({path[0] for path in paths}) > 1


def test_greedy_edge(problem):
    assert naive.edges(built(operators.greedy_edge, problem)) == naive.greedy_edge(problem.distances)


@pytest.mark.parametrize("construction", CHOICES)
@pytest.mark.parametrize("seed", range(3))
def test_insertions(problem, construction, seed):
    first = int(np.random.default_rng(seed).random() * problem.n_points)
    expected = naive.insertion(problem.distances.astype(float), first, CHOICES[construction])
    assert naive.edges(built(construction, problem, seed)) == expected


def test_arbitrary_insertion(problem):
    order = iter(np.random.default_rng(0).permutation(problem.n_points))
    expected = naive.insertion(problem.distances.astype(float), next(order), lambda *_: next(order))
    assert naive.edges(built(operators.arbitrary_insertion, problem)) == expected


@pytest.mark.parametrize("construction", [*ALL, operators.random_permutation])
@pytest.mark.parametrize(
    "X", [[0], [0, 1], np.zeros(40), np.arange(90) % 3, np.eye(30), np.indices((7, 7)).reshape(2, -1).T]
)
def test_tiny_data_ties_and_extra_genes(construction, X):
    problem = naive.BareProblem(X, extra_genes=2)
    assert sorted(built(construction, problem)) == list(range(len(X) + 2))


@pytest.mark.parametrize("construction", ALL)
def test_asymmetry_of_rounding_size_and_negative_zero(construction):
    problem = naive.BareProblem(np.arange(60) % 5)
    noise = 1 + 1e-6 * np.random.default_rng(0).random((60, 60), np.float32)
    problem.distances = np.where(problem.distances > 0, problem.distances * noise, -0.0)
    path = built(construction, problem)
    assert sorted(path) == list(range(60))
    assert np.count_nonzero(np.diff(np.array(path) % 5)) <= 8


@pytest.mark.parametrize("construction", ALL)
def test_pausing_for_ctrl_c_changes_nothing(construction, monkeypatch):
    problem = naive.scattered(50)
    expected = built(construction, problem)
    for module in constructions, insertions:
        monkeypatch.setattr(module, "steps_per_call", lambda n: 3)
    assert built(construction, problem) == expected


@pytest.mark.parametrize(
    "X",
    [np.zeros(400), np.arange(400) % 4, np.eye(400), np.random.default_rng(0).normal(size=(400, 100))],
    ids=["equal", "four places", "simplex", "many columns"],
)
@pytest.mark.parametrize(
    ("construction", "module"),
    [(operators.cheapest_insertion, insertions), (operators.greedy_edge, constructions)],
)
def test_linear_steps_number_a_few_for_each_point(construction, module, X, monkeypatch):
    steps = []
    monkeypatch.setattr(module, "steps_per_call", lambda n: steps.append(n) or 1)
    built(construction, naive.BareProblem(X))
    assert len(X) - 1 <= len(steps) <= 8 * len(X)
