"""The climber for pair sums: annealing (Kirkpatrick, Gelatt and Vecchi, 1983), or a tabu search's walk."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permclust._support import partitions
from permclust._support.arrays import Floats, Ints
from permclust.objectives.climber import Effort, Sweep
from permclust.objectives.pair_sums.graph import Graph, connected_parts, sizes_bind
from permclust.objectives.pair_sums.moves import NO_GAIN, PARTNERS, Bounds, State, anneal, tabulate, walk
from permclust.view import ProblemView
from permclust_operators.protocols import Labels

#: The first and last temperatures are those at which these shares of a local optimum's nodes would change.
_HOT, _COLD = 0.55, 0.008
_LEAST_REHEATING = 0.25  # A climb begins at least this far up that range, so some keep much of their start.
#: Each climb makes more passes than the last, so that a run is good early, and better the longer it goes.
_FIRST_PASSES, _GROWTH, _MOST_PASSES = 8, 1.3, 5000
_SHARE_OF_BUDGET = 1 / 64  # The most that one climb takes of what is left.
#: A visit to a node counts as one trial move, and one more for so many nodes, which bounds a default run.
_DENSE_NODES_A_TRIAL, _SPARSE_NODES_A_TRIAL = 200, 5000
_STEPS_PER_CALL = 2**23  # Some milliseconds, for which Ctrl-C and the clock must wait.
_DRAWS = 8191  # A prime, so that each pass gives each node another.
_NODES_PER_BAN = 6  # A swap bans two nodes, and most must stay free.
_FROZEN = np.zeros(1)


class PairSumClimber:
    """``node_of`` takes the problem's points to the nodes of the ``graph``."""

    keeps_rules = True

    def __init__(self, problem: ProblemView, graph: Graph, node_of: Ints) -> None:
        self._problem, self._graph, self._node_of = problem, graph, node_of
        limits, n, n_dense = problem.limits, len(graph.sizes), len(graph.matrix)
        swaps = bool(n_dense) and sizes_bind(problem)
        self._bounds = Bounds(limits.fewest, limits.most, limits.floor, problem.ceiling, swaps)
        self._state = State(
            labels=np.zeros(n, np.int64),
            sizes=np.zeros(limits.most, np.int64),
            slots=np.arange(limits.most),
            places=np.arange(limits.most),
            k=np.zeros(1, np.int64),
            table=np.empty((limits.most, n_dense)),
            inside=np.empty(n_dense),
            sums=np.zeros(limits.most),
            near=np.empty(n + 1, np.int64),
            gains=np.empty(PARTNERS),
            bans=np.zeros(n, np.int64),
            movable=graph.sizes.copy(),
            scores=np.zeros(2),
            best=np.zeros(n, np.int64),
        )
        self._gains = np.empty(n)
        self._passes_per_call = max(
            1, _STEPS_PER_CALL // max(n * min(n_dense, PARTNERS // 2), 8 * (n + len(graph.edges)))
        )
        self._trials_a_pass = n * (1 + n // (_DENSE_NODES_A_TRIAL if n_dense else _SPARSE_NODES_A_TRIAL))
        self._passes: float = _FIRST_PASSES
        self._offered: Floats | None = None  # The gains on offer at a local optimum.
        self._range: tuple[float, float] | None = None

    @property
    def labels(self) -> Labels:
        """Where k is quite free, points that nothing draws together are not left in one cluster by chance."""
        best, bounds = self._state.best, self._bounds
        may_split = bounds.floor == 1 and bounds.most >= len(best)
        return (connected_parts(self._graph, best) if may_split else best)[self._node_of]

    def start(self, labels: Labels) -> float:
        state = self._state
        state.labels[self._node_of] = labels
        state.labels[:], state.k[0], _ = partitions.numbered(state.labels)
        state.best[:] = state.labels
        state.sizes[:] = np.bincount(state.labels, self._graph.sizes, len(state.sizes))
        state.slots[:] = state.places[:] = np.arange(len(state.slots))
        state.scores[:] = 0.0
        state.bans[:], state.movable[:] = 0, self._graph.sizes
        tabulate(self._graph, state)
        self._schedule: Iterator[int] | None = None
        self._scored_at, self._score = 0.0, self._exact_score()
        return self._score

    def sweep(self, effort: Effort, rng: np.random.Generator) -> Sweep:
        """Some passes over the nodes."""
        self._effort, self._rng = effort, rng
        self._schedule = self._schedule or (
            self._annealing() if effort.tenure is None else self._walk(effort.tenure)
        )
        n_passes = next(self._schedule, 0)
        if self._state.scores[1] > self._scored_at:
            self._scored_at, self._score = self._state.scores[1], self._exact_score()
        return Sweep(self._score, n_passes * self._trials_a_pass, complete=n_passes == 0)

    # Each of these makes some passes at a time, and yields their number.

    def _annealing(self) -> Iterator[int]:
        """A thorough climb is from the end of another, and only descends."""
        if self._offered is None or self._effort.thorough:
            yield from self._descent()
            self._offered, self._range = self._gains.copy(), None
        if self._effort.thorough:
            return
        if self._range is None:
            self._range = _temperature_for(_HOT, self._offered), _temperature_for(_COLD, self._offered)
        hot, cold = self._range
        if cold:
            hot = cold * (hot / cold) ** self._rng.uniform(_LEAST_REHEATING, 1)
            for temperatures in self._in_calls(np.geomspace(hot, cold, self._next_length())):
                self._anneal(temperatures)
                yield len(temperatures)
            yield from self._descent()

    def _walk(self, tenure: int) -> Iterator[int]:
        yield from self._descent()
        longest = min(tenure, 1 + len(self._gains) // _NODES_PER_BAN)
        for tenures in self._in_calls(self._rng.integers(longest // 4, longest + 1, self._next_length())):
            walk(self._graph, self._state, self._bounds, tenures)
            yield len(tenures)

    def _descent(self) -> Iterator[int]:
        while self._anneal(_FROZEN):
            yield 1
        yield 1

    def _anneal(self, temperatures: Floats) -> int:
        draws = self._rng.standard_exponential(min(_DRAWS, len(self._gains) * len(temperatures)))
        return anneal(self._graph, self._state, self._bounds, temperatures, draws, self._gains)

    def _next_length(self) -> int:
        affordable = _SHARE_OF_BUDGET * self._effort.allowance / self._trials_a_pass
        length, self._passes = min(self._passes, affordable), min(self._passes * _GROWTH, _MOST_PASSES)
        return max(1, int(length))

    def _in_calls(self, passes: NDArray[Any]) -> list[NDArray[Any]]:
        return np.array_split(passes, -(-len(passes) // self._passes_per_call))

    def _exact_score(self) -> float:
        """The graph is rounded, and has the rules' edges besides."""
        objective = self._problem.objective
        value = float(objective.value(self.labels, self._problem))
        return -value if objective.minimised else value


def _temperature_for(share: float, gains: Floats) -> float:
    """At which this ``share`` of the changes with these ``gains`` would be made; 0 if none is a loss."""
    losses = -gains[(gains < -1e-9) & (gains > NO_GAIN / 2)][:4096]
    if not len(losses):
        return 0.0
    temperatures = np.geomspace(losses.min() / 20, losses.max(), 40)
    shares = np.exp(-losses / temperatures[:, None]).mean(axis=1)
    return float(np.exp(np.interp(share, shares, np.log(temperatures))))
