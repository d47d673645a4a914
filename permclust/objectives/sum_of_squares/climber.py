"""The climber for the sum of squares: Hartigan's moves, and then relocations of whole clusters."""

import numpy as np

from permclust._support.arrays import Floats, Matrix
from permclust.clusters.means import moments
from permclust.objectives.climber import Effort, Sweep
from permclust.objectives.sum_of_squares import wide
from permclust.objectives.sum_of_squares.hartigan import (
    UNKNOWN,
    Means,
    Scratch,
    make_round,
    remeasure,
    total_scatter,
)
from permclust.objectives.sum_of_squares.relocation import DRAWS, copy_means, try_relocation
from permclust_operators.geometry import Geometry
from permclust_operators.jit import lean_kernel
from permclust_operators.protocols import Labels

_COORDINATES_PER_CALL = 200_000_000  # The most that one call may read, since Ctrl-C must wait for it.
_FEWEST_FOR_PRODUCTS = 4  # Clusters that have changed.
_FEWEST_ROUNDS = 4  # A relocation needs about this many to show its worth.
_RELOCATIONS_PER_TRY = 6  # One costs a small part of what it takes to make and start a new solution.
_MOST_RELOCATIONS = 1000  # In a row without a gain.


class SumOfSquaresClimber:
    """A sweep descends to a local optimum of Hartigan's moves. From one, it first finds a relocation.

    A round looks at every point, so it counts as n trial moves. ``unit`` is what a sum of squares of 1 in
    ``geometry`` is in the user's units. Wide points are also given ``rounded`` to float32.
    """

    def __init__(
        self, geometry: Geometry, k: int, floor: int, unit: float, rounded: Matrix | None = None
    ) -> None:
        n, width = geometry.points.shape
        self._geometry, self._floor, self._unit = geometry, floor, unit
        self._rounded = rounded
        self._means = Means.empty(n, width, k)
        self._saved = Means.empty(n, width, k)
        self._scratch = Scratch(np.empty(n), np.empty(k), np.empty(width))
        self._rounds_per_call = max(_FEWEST_ROUNDS, _COORDINATES_PER_CALL // (n * width * k))

    @property
    def labels(self) -> Labels:
        return self._means.labels

    def start(self, labels: Labels) -> float:
        geometry, means = self._geometry, self._means
        centres, masses, scatters = moments(geometry.points, geometry.weights, labels)
        means.labels[:] = labels
        means.centres[:] = centres.T
        means.sizes[:] = masses if geometry.is_even else np.bincount(labels, geometry.counts)
        means.masses[:] = masses
        means.scatter[:] = scatters
        means.bound.fill(UNKNOWN)
        means.changed.fill(1)
        return -float(scatters.sum()) * self._unit

    def sweep(self, effort: Effort, rng: np.random.Generator) -> Sweep:
        n, k = len(self._means.labels), len(self._means.sizes)
        if self._rounded is not None and self._means.changed.sum() >= _FEWEST_FOR_PRODUCTS:
            wide.remeasure(self._rounded, self._geometry.weights, self._means)
            make_round(self._geometry, self._means, self._scratch, self._floor)
            return Sweep(-float(self._means.scatter.sum()) * self._unit, n, complete=False)
        rounds = min(effort.allowance // n, self._rounds_per_call)
        relocations = min(_RELOCATIONS_PER_TRY * effort.tries, _MOST_RELOCATIONS) if k > 1 else 0
        draws = rng.random((relocations, DRAWS))
        value, used = _sweep(
            self._geometry, self._means, self._saved, self._scratch, self._floor, draws, rounds
        )
        descending = used == rounds and bool(self._means.changed.any())
        return Sweep(-value * self._unit, used * n, complete=not descending)


@lean_kernel
def _sweep(
    geometry: Geometry, means: Means, saved: Means, scratch: Scratch, floor: int, draws: Floats, rounds: int
) -> tuple[float, int]:
    """Make up to ``rounds``, with a relocation for each row of ``draws``. Returns the value and rounds."""
    used, settled = 0, True
    for c in range(len(means.changed)):
        settled &= means.changed[c] == 0
    if settled:
        copy_means(means, saved)
        for i in range(len(draws)):
            if used == rounds:
                break
            gained, spent = try_relocation(geometry, means, saved, scratch, floor, draws[i], rounds - used)
            used += spent
            if gained:
                break
    while used < rounds and remeasure(geometry, means, scratch):
        make_round(geometry, means, scratch, floor)
        used += 1
    return total_scatter(means), used
