from types import SimpleNamespace

import numpy as np
import pytest

import naive_operators as naive
from permclust.operators import (
    insertion,
    neighbour_insertion,
    neighbour_or_opt,
    neighbour_two_opt,
    no_mutation,
    or_opt,
    swap,
    two_opt,
)
from permclust_operators.traits import traits_of

NEIGHBOURHOODS = {
    two_opt: naive.reversals,
    swap: naive.exchanges,
    insertion: lambda p: naive.relocations(p, 1),
    or_opt: lambda p: naive.relocations(p, 3),
}
GUIDED = {neighbour_two_opt: two_opt, neighbour_insertion: insertion}


@pytest.mark.parametrize("move", NEIGHBOURHOODS)
@pytest.mark.parametrize("n", [2, 3, 4, 9])
def test_draws_cover_exactly_the_neighbourhood(move, n):
    rng = np.random.default_rng(n)
    parent = rng.permutation(n)
    expected = NEIGHBOURHOODS[move](parent.tolist())
    assert {tuple(move(parent, None, rng)) for _ in range(3000)} == expected


@pytest.mark.parametrize("move", GUIDED)
@pytest.mark.parametrize("extra_genes", [0, 5])
def test_guided_moves_bring_neighbours_together(move, extra_genes):
    problem, rng = naive.scattered(25, extra_genes), np.random.default_rng(0)
    problem.neighbours = problem.neighbours[:, :1].copy()
    parent = rng.permutation(problem.n_genes).tolist()
    parted = {frozenset(pair) for pair in enumerate(problem.neighbours[:, 0])} - naive.edges(parent)
    children = {tuple(move(parent, problem, rng)) for _ in range(1000)}
    assert children <= NEIGHBOURHOODS[GUIDED[move]](parent)
    assert all(naive.edges(child) & parted for child in children)
    assert parted <= set().union(*map(naive.edges, children))


@pytest.mark.parametrize("move", [*NEIGHBOURHOODS, *GUIDED])
def test_shortest_permutations_and_other_dtypes(move):
    rng = np.random.default_rng(0)
    assert move([0], naive.scattered(1), rng).tolist() == [0]
    child = move(np.array([0, 1], np.uint8), naive.scattered(2), rng)
    assert child.tolist() == [1, 0] and child.dtype == np.int64


@pytest.mark.parametrize("move", [*NEIGHBOURHOODS, *GUIDED])
@pytest.mark.parametrize("bad", [[0, 1, 1], [0, 1, 10**12], [0.5, 1.5, 2.5], None])
def test_refuses_what_is_no_permutation(move, bad):
    with pytest.raises(ValueError, match="permutation"):
        move(bad, naive.scattered(3), np.random.default_rng(0))


@pytest.mark.parametrize("move", GUIDED)
def test_refuses_a_permutation_shorter_than_the_problem(move):
    with pytest.raises(ValueError, match="problem's points"):
        move([0, 1, 2], naive.scattered(20), np.random.default_rng(0))


def test_two_opt_in_bulk_equals_one_call_at_a_time():
    rng, genes = np.random.default_rng(0), np.arange(9)
    singly = [two_opt(genes, None, rng) for _ in range(50)]
    assert (traits_of(two_opt).many(genes, 50, None, np.random.default_rng(0)) == singly).all()


def test_neighbour_or_opt_draws_every_segment_that_ends_at_the_point():
    # Only the points 1 and 4 are neighbours that stand apart.
    problem = SimpleNamespace(neighbours=np.array([[1], [4], [3], [2], [3], [4]]))
    rng = np.random.default_rng(0)
    drawn = {"".join(map(str, neighbour_or_opt(np.arange(6), problem, rng))) for _ in range(500)}
    assert drawn == {"023145", "230145", "023415", "034125", "041235"}


def test_no_mutation_returns_a_copy():
    parent = np.array([2, 0, 1])
    child = no_mutation(parent, None, np.random.default_rng(0))
    assert child.tolist() == [2, 0, 1] and not np.shares_memory(child, parent)
