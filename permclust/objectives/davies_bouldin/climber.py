"""The climber for the Davies-Bouldin index: a descent, and then relocations of whole clusters."""

import numpy as np

from permclust._support.arrays import Floats
from permclust.objectives.climber import Effort, Sweep
from permclust.objectives.davies_bouldin.descent import Scratch, descend
from permclust.objectives.davies_bouldin.index import Spreads, copy_spreads, measure
from permclust.objectives.davies_bouldin.relocation import DRAWS, relocate
from permclust.objectives.ranks import ROUNDING
from permclust_operators.geometry import Geometry
from permclust_operators.jit import kernel
from permclust_operators.protocols import Labels

_COORDINATES_PER_CALL = 100_000_000  # The most that one call may read, since Ctrl-C must wait for it.
_FEWEST_ROUNDS = 8  # A relocation needs about this many to show its worth.
_MOST_TRIES = 64  # Single moves that rank lower than this by their estimates hardly ever gain.
_RELOCATIONS_PER_TRY = 4
_HOPE = 3.0  # A descent is given up when this many more stretches like its last would not make up its loss.


class DaviesBouldinClimber:
    """Keeps the k that it is given. A round looks at every point, so it counts as n trial moves."""

    def __init__(self, geometry: Geometry, floor: int) -> None:
        self._geometry, self._floor = geometry, floor

    @property
    def labels(self) -> Labels:
        return self._state.labels

    def start(self, labels: Labels) -> float:
        n, width = self._geometry.points.shape
        self._state, self._trial, self._saved = (Spreads.of(labels, width) for _ in range(3))
        self._scratch = Scratch.empty(n, width, len(self._state.sizes))
        self._value = measure(self._geometry.points, self._state)
        return -self._value

    def sweep(self, effort: Effort, rng: np.random.Generator) -> Sweep:
        geometry, state, scratch = self._geometry, self._state, self._scratch
        n, k = len(state.labels), len(state.sizes)
        if k == 1:
            return Sweep(-self._value, 0)
        rounds_per_call = max(2 * _FEWEST_ROUNDS, _COORDINATES_PER_CALL // (geometry.points.size * k))
        rounds = min(effort.allowance // n, rounds_per_call)
        tries = min(effort.tries, _MOST_TRIES)

        before = self._value
        self._value, used = descend(geometry, state, self._saved, scratch, self._floor, tries, rounds)
        is_descending = used + 1 >= rounds and self._value < before
        draws = rng.random((_RELOCATIONS_PER_TRY * tries, DRAWS))
        self._value, spent = _try_relocations(
            geometry, state, self._trial, self._saved, scratch, self._floor, draws, rounds - used
        )
        return Sweep(-self._value, (used + spent) * n, complete=not is_descending)


@kernel
def _try_relocations(
    geometry: Geometry,
    state: Spreads,
    trial: Spreads,
    saved: Spreads,
    scratch: Scratch,
    floor: int,
    draws: Floats,
    rounds: int,
) -> tuple[float, int]:
    """Make a relocation for each row of ``draws``, and keep those that gain. Returns the index and rounds."""
    least = measure(geometry.points, state)
    used = 0
    for turn in range(len(draws)):
        if used >= rounds:
            break
        used += 1
        copy_spreads(state, trial)
        if not relocate(geometry, trial, scratch, floor, draws[turn]):
            continue
        value = measure(geometry.points, trial)
        while used < rounds:
            before = value
            stretch = min(_FEWEST_ROUNDS, rounds - used)
            value, spent = descend(geometry, trial, saved, scratch, floor, np.int64(2), stretch)
            used += spent
            if value >= before or spent + 1 < stretch or value - _HOPE * (before - value) > least:
                break
        if value < least * (1 - ROUNDING):
            least = value
            copy_spreads(trial, state)
    return least, used
