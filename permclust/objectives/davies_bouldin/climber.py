"""The climber for the Davies-Bouldin index: a descent, and then relocations of whole clusters."""

import numpy as np

from permclust._support.arrays import ZERO, Floats
from permclust.objectives.climber import Effort, Sweep
from permclust.objectives.davies_bouldin.descent import Scratch, descend
from permclust.objectives.davies_bouldin.index import Spreads, copy_spreads, measure
from permclust.objectives.davies_bouldin.relocation import DRAWS, relocate
from permclust.objectives.gate import Gate
from permclust.objectives.ranks import ROUNDING
from permclust_operators.geometry import Geometry
from permclust_operators.jit import kernel
from permclust_operators.protocols import Labels

_COORDINATES_PER_CALL = 100_000_000  # The most that one call may read, since Ctrl-C must wait for it.
_FEWEST_ROUNDS = 8  # A relocation needs about this many to show its worth.
_MOST_TRIES = 64  # Single moves that rank lower than this by their estimates hardly ever gain.
_BRIEF_TRIES = 2  # After a relocation, most of which are thrown away.
_RELOCATIONS_PER_TRY = 4
_HOPE = 3.0  # A descent is given up when this many more stretches like its last would not make up its loss.


class DaviesBouldinClimber:
    """Keeps the k that it is given. A round looks at every point, so it counts as n trial moves.

    Each step is made on a trial copy of the partition, which is adopted if it gains and the gate admits it.
    """

    def __init__(self, geometry: Geometry, floor: int, gate: Gate) -> None:
        self._geometry, self._floor, self._gate = geometry, floor, gate

    @property
    def labels(self) -> Labels:
        return self._state.labels

    def start(self, labels: Labels) -> float:
        counts, weights = self._geometry.counts, self._geometry.weights
        n, width = self._geometry.points.shape
        self._gate.start(labels)
        self._state, self._trial, self._saved = (Spreads.of(labels, counts, weights, width) for _ in range(3))
        self._scratch = Scratch.empty(n, width, len(self._state.sizes))
        self._value = measure(self._geometry.points, self._state)
        return -self._value

    def sweep(self, effort: Effort, rng: np.random.Generator) -> Sweep:
        geometry, trial, saved, scratch = self._geometry, self._trial, self._saved, self._scratch
        n, k = len(trial.labels), len(trial.sizes)
        if k == 1:
            return Sweep(-self._value, 0)
        rounds_per_call = max(2 * _FEWEST_ROUNDS, _COORDINATES_PER_CALL // (geometry.points.size * k))
        rounds = min(effort.allowance // n, rounds_per_call)
        tries = min(effort.tries, _MOST_TRIES)

        copy_spreads(self._state, trial)
        value, used = descend(geometry, trial, saved, scratch, self._floor, tries, rounds)
        is_descending = self._adopt(value) and used + 1 >= rounds

        draws = rng.random((_RELOCATIONS_PER_TRY * tries, DRAWS))
        while len(draws) and used < rounds:
            value, made, spent = _find_relocation(
                geometry, self._state, trial, saved, scratch, self._floor, draws, rounds - used
            )
            self._adopt(value)
            draws = draws[made:]
            used += spent
        return Sweep(-self._value, used * n, complete=not is_descending)

    def _adopt(self, value: float) -> bool:
        """Take on the trial partition, whose index is ``value``, if it is better and admitted."""
        if value >= self._value * (1 - ROUNDING) or not self._gate.admits(self._trial.labels):
            return False
        copy_spreads(self._trial, self._state)
        self._value = value
        return True


@kernel
def _find_relocation(
    geometry: Geometry,
    state: Spreads,
    trial: Spreads,
    saved: Spreads,
    scratch: Scratch,
    floor: int,
    draws: Floats,
    rounds: int,
) -> tuple[float, int, int]:
    """Try a relocation for each row of ``draws`` until one gains, which is left in ``trial``.

    Returns its index, or infinity if there is none, and the relocations and the rounds that it took.
    """
    to_beat = measure(geometry.points, state) * (1 - ROUNDING)
    made, used = 0, 0
    while made < len(draws) and used < rounds:
        copy_spreads(state, trial)
        is_filled = relocate(geometry, trial, scratch, floor, draws[made])
        made += 1
        used += 1
        if not is_filled:
            continue
        value = measure(geometry.points, trial)
        while used < rounds:
            before = value
            stretch = min(_FEWEST_ROUNDS, rounds - used)
            value, spent = descend(geometry, trial, saved, scratch, floor, ZERO + _BRIEF_TRIES, stretch)
            used += spent
            has_settled = value >= before or spent + 1 < stretch
            if has_settled or value - _HOPE * (before - value) > to_beat:
                break
        if value < to_beat:
            return value, made, used
    return np.inf, made, used
