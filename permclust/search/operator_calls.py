"""Calls one operator on behalf of a search: guards its inputs, checks its output, and counts."""

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from permclust._support import checks
from permclust.objectives.ranks import WORST, Rank
from permclust.search.credit import Call
from permclust.search.evaluator import Evaluator
from permclust.search.solution import PlannedStart, Solution
from permclust_operators.traits import traits_of


class StatefulOperator(Protocol):
    """An operator that remembers its earlier calls, or looks at the run, as `MergedCells` does."""

    def in_run(self, evaluator: Evaluator) -> Callable[..., Any]:
        """The operator to call in one run.

        A construction may also have a method ``plan(rng)``, which returns a `Builder` for any thread to call.
        """


class Caller:
    """One operator in one run. Called with up to two parents, it returns the children."""

    def __init__(self, operator: Any, evaluator: Evaluator, rng: np.random.Generator) -> None:
        self.tally = evaluator.tallies.of(operator)
        if is_stateful := hasattr(operator, "in_run"):
            operator = operator.in_run(evaluator.borrowed())
        self._plan = getattr(operator, "plan", None) if is_stateful else None
        self._traits = traits_of(operator)
        self._on_labels = self._traits.label_form is not None
        self._function = self._traits.label_form or operator
        self._evaluator, self._problem, self._rng = evaluator, evaluator.problem, rng

    def __call__(self, *parents: Solution) -> list[Solution]:
        read = self._labels_of if self._on_labels else self._evaluator.permutation_of
        inputs = list(map(read, parents))
        if not self._traits.trusted:
            inputs = [array.copy() for array in inputs]
        self.tally.calls += 1
        made = self._function(*inputs, self._problem, self._rng)
        outputs = made if len(parents) == 2 else (made,)
        if not self._traits.trusted:
            outputs = self._checked(outputs, len(parents))

        call = Call(self.tally, parents, self._to_beat(parents))
        if self._on_labels:
            n, name = self._problem.n_points, self.tally.name
            return [Solution.of_partition(checks.partition(labels, n, name), call) for labels in outputs]
        return [Solution(permutation, call) for permutation in outputs]

    def planned(self) -> list[Solution]:
        """A call of a construction, which leaves the building for later if it can."""
        if self._plan is None:
            return self()
        self.tally.calls += 1
        return [PlannedStart(self._plan(self._rng), Call(self.tally, (), self._to_beat(())))]

    def sample(self, parent: Solution, count: int) -> list[Solution]:
        """``count`` mutations of a scored solution."""
        many = self._traits.many
        if many is None or self._on_labels:
            return [self(parent)[0] for _ in range(count)]
        self.tally.calls += count
        children = many(self._evaluator.permutation_of(parent).copy(), count, self._problem, self._rng)
        if not self._traits.trusted:
            children = self._checked(children, 1)
        tally, parents, to_beat = self.tally, (parent,), parent.rank
        return [Solution(child, Call(tally, parents, to_beat)) for child in children]

    def _labels_of(self, parent: Solution) -> Any:
        if parent.labels is None:
            self._evaluator.evaluate_all([parent])
        return parent.labels

    def _to_beat(self, parents: tuple[Solution, ...]) -> Rank:
        """The best rank of the parents, or of their own parents if they are new; for a start, the run's."""
        if not parents:
            best = self._evaluator.best
            return WORST if best is None else best.rank
        to_beat = WORST
        for parent in parents:
            rank = parent.rank if parent.origin is None else max(parent.rank, parent.origin.to_beat)
            to_beat = rank if rank > to_beat else to_beat
        return to_beat

    def _checked(self, outputs: Any, n_parents: int) -> list[Any]:
        name, problem = self.tally.name, self._problem
        if n_parents == 2 and not (isinstance(outputs, tuple | list | np.ndarray) and len(outputs) == 2):
            raise ValueError(f"the crossover {name} returned {repr(outputs)[:60]}, not a pair of children")
        if self._on_labels:  # Labels are checked as they are numbered.
            return list(outputs)
        if n_parents == 0:  # A construction may order the points alone.
            return [problem.check(permutation, name) for permutation in outputs]
        return [checks.permutation(permutation, problem.n_genes, name) for permutation in outputs]
