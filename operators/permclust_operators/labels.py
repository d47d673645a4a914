"""Lets an operator be written on labels, which a search then need not decode and encode around it."""

from collections.abc import Callable
from functools import wraps
from typing import Any


def on_labels(function: Callable[..., Any]) -> Callable[..., Any]:
    """Make a mutation, crossover or construction from one that takes and returns labels.

    ``function`` gets a label for each point, numbered from 0, where an operator gets a permutation. The
    labels that it returns are fitted to the problem's limits. The result is an operator like any other.
    """

    @wraps(function)
    def operator(*arguments: Any) -> Any:
        *parents, problem, rng = arguments
        made = function(*map(problem.cut, parents), problem, rng)
        return tuple(map(problem.join, made)) if len(parents) == 2 else problem.join(made)

    return operator


def label_form(operator: Any) -> Callable[..., Any] | None:
    """The function that `on_labels` wrapped, or None. The code decides: other wrappers copy attributes."""
    code = getattr(operator, "__code__", None)
    return operator.__wrapped__ if code and code.co_qualname == "on_labels.<locals>.operator" else None
