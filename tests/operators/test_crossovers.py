from itertools import combinations_with_replacement

import numpy as np
import pytest

import naive_operators as naive
from permclust.operators import (
    cx,
    cx_at,
    edge_recombination,
    graft,
    graft_at,
    no_crossover,
    ox,
    ox_at,
    pmx,
    pmx_at,
)


def listed(children):
    return [child.tolist() for child in children]


def test_worked_examples():
    assert listed(pmx_at([0, 1, 2, 3], [1, 2, 3, 0], 0, 2)) == [[1, 2, 0, 3], [0, 1, 3, 2]]
    assert listed(ox_at(range(6), [5, 3, 1, 0, 4, 2], 2, 4)) == [[1, 0, 2, 3, 4, 5], [2, 3, 1, 0, 4, 5]]
    assert listed(cx_at(range(5), [1, 0, 3, 4, 2])) == [[0, 1, 3, 4, 2], [1, 0, 2, 3, 4]]


@pytest.mark.parametrize("n", [1, 2, 3, 7, 20])
def test_every_segment_matches_the_naive_version(n):
    rng = np.random.default_rng(n)
    for _ in range(10):
        a, b = rng.permutation(n).tolist(), rng.permutation(n).tolist()
        for cuts in combinations_with_replacement(range(n + 1), 2):
            assert listed(pmx_at(a, b, *cuts)) == [naive.pmx(a, b, *cuts), naive.pmx(b, a, *cuts)]
            assert listed(ox_at(a, b, *cuts)) == [naive.ox(a, b, *cuts), naive.ox(b, a, *cuts)]
        for start in range(n):
            assert listed(cx_at(a, b, start)) == [naive.cx(a, b, start), naive.cx(b, a, start)]


@pytest.mark.parametrize(("crossover", "at"), [(pmx, pmx_at), (ox, ox_at)])
def test_both_children_share_the_cuts_and_every_segment_is_drawn(crossover, at):
    a, b, rng = np.arange(6), np.array([5, 3, 1, 0, 4, 2]), np.random.default_rng(0)
    possible = {str(at(a, b, i, j)) for j in range(7) for i in range(j)}
    assert {str(crossover(a, b, None, rng)) for _ in range(400)} == possible
    assert listed([a, b]) == [[0, 1, 2, 3, 4, 5], [5, 3, 1, 0, 4, 2]]


@pytest.mark.parametrize("crossover", [pmx, ox, cx, graft, edge_recombination])
def test_one_gene(crossover):
    assert listed(crossover([0], [0], None, np.random.default_rng(0))) == [[0], [0]]


@pytest.mark.parametrize("crossover", [pmx, ox, cx, graft, edge_recombination])
@pytest.mark.parametrize("bad", [[0, 1, 1], [0, 1, 3], [-1, 0, 1], [0, 1], [0.0, 1.0, 2.0], [[0, 1, 2]], []])
def test_refuses_a_parent_that_is_no_permutation(crossover, bad):
    for parents in ([0, 1, 2], bad), (bad, [0, 1, 2]):
        with pytest.raises(ValueError, match="permutation"):
            crossover(*parents, None, np.random.default_rng(0))


@pytest.mark.parametrize("cuts", [(-1, 2), (2, 1), (0, 4)])
def test_refuses_cuts_that_are_no_segment(cuts):
    with pytest.raises(ValueError, match="not a segment"):
        ox_at([0, 1, 2], [2, 1, 0], *cuts)


def grafted(donor, base, start, stop):
    segment, child = donor[start:stop], []
    for gene in base:
        if gene not in segment:
            child.append(gene)
        elif gene not in child and gene in (segment[0], segment[-1]):
            child += segment if gene == segment[0] else segment[::-1]
    return child


def test_graft_puts_a_segment_where_its_first_end_stood():
    assert listed(graft_at(range(6), [5, 3, 0, 1, 4, 2], 1, 4)) == [[5, 3, 2, 1, 0, 4], [1, 0, 3, 2, 4, 5]]
    rng = np.random.default_rng(0)
    for n in (1, 2, 3, 9):
        a, b = rng.permutation(n).tolist(), rng.permutation(n).tolist()
        for cuts in combinations_with_replacement(range(n + 1), 2):
            assert listed(graft_at(a, b, *cuts)) == [grafted(a, b, *cuts), grafted(b, a, *cuts)]


def test_no_crossover_returns_copies():
    parents = np.arange(4), np.array([2, 0, 3, 1])
    children = no_crossover(*parents, None, np.random.default_rng(0))
    assert listed(children) == listed(parents)
    assert not any(map(np.shares_memory, children, parents))
