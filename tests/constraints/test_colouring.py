from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import naive
from permclust.constraints.colouring import Room, recolour_forest, resolve_conflicts
from permclust.constraints.links import Links
from permclust.constraints.pairs import NO_PAIRS, count_together


@given(st.integers(2, 7), st.integers(2, 3), naive.seeds)
def test_a_tree_gets_its_cheapest_colouring(n, k, seed):
    rng = np.random.default_rng(seed)
    tree = np.array([(child, rng.integers(child)) for child in range(1, n)])
    costs, colours = rng.random((n, k)), rng.integers(k, size=n)
    assert recolour_forest(Links(n, NO_PAIRS, tree).graph, costs, 100.0, rng.permutation(n), colours)
    proper = [c for c in map(np.array, product(range(k), repeat=n)) if not count_together(tree, c)]
    assert costs[range(n), colours].sum() == pytest.approx(min(costs[range(n), c].sum() for c in proper))
    assert not count_together(tree, colours)


@given(st.integers(2, 4), st.integers(0, 8), st.integers(0, 30), naive.seeds)
def test_tabu_search_knows_the_violation_that_it_leaves(k, floor, steps, seed):
    rng = np.random.default_rng(seed)
    links = Links(20, np.array([(0, 1), (1, 2), (3, 4)]), rng.integers([0, 10], [10, 20], size=(25, 2)))
    n, room = links.n_linked, Room(floor, floor + 2, 1)
    colours = rng.integers(k, size=n)
    left = resolve_conflicts(links.graph, rng.random((n, k)), room, rng.random(steps), colours)
    loads = np.bincount(colours, links.graph.weights, k)
    over, lacking = np.maximum(loads - room.ceiling, 0).sum(), np.maximum(floor - loads, 0).sum()
    assert left == count_together(links.edges, colours) / 2 + over + max(0, lacking - room.spare)
