from itertools import pairwise

import numpy as np
import pytest

from permclust.operators import edge_recombination


def neighbours_in(*parents):
    beside = {gene: set() for gene in parents[0]}
    for parent in parents:
        for gene, other in pairwise(parent):
            beside[gene].add(other)
            beside[other].add(gene)
    return beside


@pytest.mark.parametrize("n", [1, 2, 3, 8, 40])
def test_each_step_goes_to_a_neighbour_with_the_fewest_ways_on(n):
    rng = np.random.default_rng(n)
    for _ in range(30):
        parents = rng.permutation(n).tolist(), rng.permutation(n).tolist()
        beside = neighbours_in(*parents)
        for parent, child in zip(parents, edge_recombination(*parents, None, rng), strict=True):
            assert sorted(child) == list(range(n)) and child[0] == parent[0]
            for i in range(1, n):
                left = set(child[i:])
                ways_on = {gene: len(beside[gene] & left) for gene in beside[child[i - 1]] & left}
                assert not ways_on or ways_on[child[i]] == min(ways_on.values())


def test_a_path_and_its_reverse_give_themselves():
    path = [3, 0, 4, 1, 2]
    children = edge_recombination(path, path[::-1], None, np.random.default_rng(0))
    assert [child.tolist() for child in children] == [path, path[::-1]]


def test_ties_are_broken_at_random():
    rng = np.random.default_rng(0)
    assert {edge_recombination([0, 1, 2], [1, 0, 2], None, rng)[0][1] for _ in range(30)} == {1, 2}
