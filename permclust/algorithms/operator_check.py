"""Tries an operator outside any search, and reports what its author should know."""

import inspect
import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from time import perf_counter
from typing import Any, Literal

import numpy as np

from permclust._support import checks
from permclust.problem import Problem
from permclust_operators import Permutation, nearest_neighbour, random_permutation

Kind = Literal["construction", "mutation", "crossover"]
#: Indexed by the number of permutations that the operator takes.
KINDS: tuple[Kind, ...] = ("construction", "mutation", "crossover")


@dataclass(frozen=True)
class OperatorReport:
    """What `check_operator` found. Print it for a summary.

    Attributes
    ----------
    name, kind, calls
        What was tried, and how often.
    invalid
        Calls that raised, or returned something other than valid permutations.
    error
        What was wrong with the first of them, or None.
    changed_inputs
        Calls that wrote to a permutation they were given.
    deterministic
        Whether the same inputs and seed gave the same outputs a second time.
    no_op_share
        The share of valid calls that returned nothing but their inputs; for a construction, nothing but its
        previous result.
    seconds
        The median time of a call.
    """

    name: str
    kind: Kind
    calls: int
    invalid: int
    error: str | None
    changed_inputs: int
    deterministic: bool
    no_op_share: float
    seconds: float

    @property
    def ok(self) -> bool:
        """Whether the operator was valid, left its inputs alone, and was deterministic."""
        return not self.invalid and not self.changed_inputs and self.deterministic

    def __str__(self) -> str:
        rows = {
            "valid": f"NO, in {self.invalid} calls. First: {self.error}" if self.invalid else "yes",
            "keeps inputs": f"NO, in {self.changed_inputs} calls; copy first"
            if self.changed_inputs
            else "yes",
            "deterministic": "yes" if self.deterministic else "NO; draw only from rng, and keep no state",
            "does nothing": f"{self.no_op_share:.0%} of valid calls",
            "cost": f"{self.seconds * 1e6:,.1f} microseconds a call",
        }
        head = f"{self.name}, a {self.kind}, {'passed' if self.ok else 'FAILED'} over {self.calls} calls"
        return "\n".join([head, *(f"  {name:<15}{text}" for name, text in rows.items())])


@dataclass(frozen=True)
class _Call:
    seconds: float
    changed_inputs: bool
    error: str | None
    outputs: tuple[int, ...]  # Hashes, so that memory does not grow with the calls times the genes.
    no_op: bool


def check_operator(
    operator: Callable[..., Any],
    problem: Problem,
    *,
    kind: Kind | None = None,
    calls: int | None = None,
    seed: int = 0,
) -> OperatorReport:
    """Try a mutation, crossover or construction. Its faults are reported, not raised.

    Inputs are in turn random permutations and short paths, as early and late in a search.

    Parameters
    ----------
    operator
        Takes ``(permutation, problem, rng)``, ``(a, b, problem, rng)`` or ``(problem, rng)``.
    problem
        The problem to try it on.
    kind
        Needed only where the number of required parameters does not tell.
    calls
        200 by default, or 20 for a construction. They are all made twice, to compare the outputs.
    seed
        Fixes the inputs and the operator's generator.
    """
    checks.function("operator", operator)
    checks.whole("calls", calls, 1, optional=True)
    checks.whole("seed", seed, 0)
    if not isinstance(problem, Problem):
        raise TypeError(f"problem must be a Problem, not {type(problem).__name__}")
    kind = _kind_of(operator) if kind is None else kind
    if kind not in KINDS:
        raise ValueError(f"kind must be one of {KINDS}, not {kind!r}")
    calls = calls or (20 if kind == "construction" else 200)

    first, second = (list(_try(operator, problem, KINDS.index(kind), calls, seed)) for _ in range(2))
    errors = [call.error for call in first if call.error]
    return OperatorReport(
        name=checks.name_of(operator),
        kind=kind,
        calls=calls,
        invalid=len(errors),
        error=errors[0] if errors else None,
        changed_inputs=sum(call.changed_inputs for call in first),
        deterministic=[call.outputs for call in first] == [call.outputs for call in second],
        no_op_share=sum(call.no_op for call in first) / max(1, calls - len(errors)),
        seconds=statistics.median(call.seconds for call in second),  # The first pass may have compiled.
    )


def _kind_of(operator: Callable[..., Any]) -> Kind:
    required = sum(
        p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD) and p.default is p.empty
        for p in inspect.signature(operator).parameters.values()
    )
    if not 2 <= required <= 4:
        raise TypeError(
            f"{checks.name_of(operator)} should take (permutation, problem, rng), (a, b, problem, rng) "
            "or (problem, rng); if it does, pass kind="
        )
    return KINDS[required - 2]


def _try(
    operator: Callable[..., Any], problem: Problem, arity: int, calls: int, seed: int
) -> Iterator[_Call]:
    source, rng = np.random.default_rng(seed).spawn(2)
    # Nearest-neighbour paths often end alike, so each is rotated: parents that agree cannot be crossed.
    paths = [np.roll(nearest_neighbour(problem, source), shift) for shift in range(4 * arity)]
    outputs: tuple[int, ...] = ()
    for call in range(calls):
        parents = [
            paths[(call // 2 + i) % len(paths)] if call % 2 else random_permutation(problem, source)
            for i in range(arity)
        ]
        known = _hashes(parents) or outputs
        inputs, error, outputs = [parent.copy() for parent in parents], None, ()
        start = perf_counter()
        try:
            try:
                returned = operator(*inputs, problem, rng)
            finally:
                seconds = perf_counter() - start
            outputs = _hashes(_children(returned, problem, arity, checks.name_of(operator)))
        except Exception as fault:
            error = f"{type(fault).__name__}: {fault}"
        changed = not all(map(np.array_equal, inputs, parents))
        yield _Call(seconds, changed, error, outputs, no_op=not error and set(outputs) <= set(known))


def _children(returned: Any, problem: Problem, arity: int, name: str) -> list[Permutation]:
    if arity < 2:
        return [problem.check(returned, source=name)]
    if not np.iterable(returned) or len(children := list(returned)) != 2:
        raise ValueError(f"{name} must return two children")
    return [problem.check(child, source=name) for child in children]


def _hashes(permutations: list[Permutation]) -> tuple[int, ...]:
    return tuple(hash(permutation.tobytes()) for permutation in permutations)
