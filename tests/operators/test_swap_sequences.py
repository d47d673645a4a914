import copy

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

import naive_operators as naive
from permclust.operators import apply_swaps, difference, fly, reduce_swaps, thin

SIZES = [1, 2, 3, 10, 60]


@pytest.mark.parametrize("n", SIZES)
def test_difference_is_a_shortest_sequence(n):
    rng = np.random.default_rng(n)
    for _ in range(20):
        target, source = rng.permutation(n), rng.permutation(n)
        swaps = difference(target, source)
        assert swaps.tolist() == naive.difference(target.tolist(), source.tolist())
        assert apply_swaps(source, swaps).tolist() == target.tolist()
        cycles, _ = connected_components(source[:, None] == target)
        assert swaps.shape == (n - cycles, 2)


@pytest.mark.parametrize("n", SIZES)
@pytest.mark.parametrize("count", [0, 3, 200])
def test_reducing_keeps_the_effect(n, count):
    swaps = np.random.default_rng(n).integers(n, size=(count, 2))
    assert reduce_swaps(swaps).tolist() == naive.difference(naive.apply_swaps(range(n), swaps), range(n))


def test_thinning_keeps_a_share_in_order():
    swaps, rng = np.arange(20_000).reshape(-1, 2), np.random.default_rng(0)
    kept = thin(swaps, 0.3, rng)
    assert len(kept) == pytest.approx(3000, abs=200)
    assert (np.diff(kept.ravel()) > 0).all()
    assert (len(thin(swaps, 0, rng)), len(thin(swaps, 1, rng))) == (0, 10_000)


@pytest.mark.parametrize("n", SIZES)
def test_flight_follows_the_formula(n):
    rng = np.random.default_rng(n)
    x, p, g = (rng.permutation(n).tolist() for _ in range(3))
    velocity = []
    for _ in range(20):
        total = list(velocity)
        for best, draws in zip((p, g), copy.deepcopy(rng).random((2, n)), strict=True):
            total += [swap for k, swap in enumerate(naive.difference(best, x)) if draws[k] < draws[-1]]
        moved, velocity = fly(x, velocity, p, g, rng)
        assert moved.tolist() == naive.apply_swaps(x, total)
        assert velocity.tolist() == reduce_swaps(total).tolist()
        x = moved.tolist()


def test_inertia_keeps_or_drops_the_old_velocity():
    x, rng = [0, 1, 2], np.random.default_rng(0)
    assert fly(x, [(0, 2)], x, x, rng)[0].tolist() == [2, 1, 0]
    assert fly(x, [(0, 2)], x, x, rng, inertia=0)[0].tolist() == x


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda rng: apply_swaps([0, 1], [(0, 2)]), "outside"),
        (lambda rng: apply_swaps([0, 1], [(0, -1)]), "outside"),
        (lambda rng: apply_swaps([0, 0], [(0, 1)]), "not a permutation"),
        (lambda rng: apply_swaps([0, 1], [0, 1]), "pairs"),
        (lambda rng: reduce_swaps([(0, -1)]), "negative"),
        (lambda rng: difference([0, 1, 2], [0, 1]), "length"),
        (lambda rng: thin([(0, 1)], 2, rng), "probability"),
        (lambda rng: fly([0, 1], [], [0, 1], [0, 5], rng), "not a permutation"),
        (lambda rng: fly([0, 1], [], [0, 1], [0, 1], rng, inertia=-1), "inertia"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call(np.random.default_rng(0))
