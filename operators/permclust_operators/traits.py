"""What an operator can declare about itself, so that a search calls it in the cheapest way."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import wraps
from typing import Any, TypeVar

from permclust_operators.protocols import ProblemView

Operator = TypeVar("Operator", bound=Callable[..., Any])


@dataclass(frozen=True)
class Traits:
    """The arguments of `declare`, and the function that `on_labels` wrapped."""

    owner: object
    trusted: bool = False
    many: Callable[..., Any] | None = None
    suits: Callable[[ProblemView], bool] | None = None
    label_form: Callable[..., Any] | None = None


def traits_of(operator: object) -> Traits:
    """What ``operator`` declared. A wrapper that copied another's attributes has declared nothing."""
    traits = getattr(operator, "traits", None)
    if isinstance(traits, Traits) and traits.owner is operator:
        return traits
    return Traits(operator)


def declare(
    *,
    trusted: bool = False,
    many: Callable[..., Any] | None = None,
    suits: Callable[[ProblemView], bool] | None = None,
) -> Callable[[Operator], Operator]:
    """A decorator that tells searches about an operator.

    Parameters
    ----------
    trusted
        It never changes its inputs, and returns new, valid int64 arrays, so nothing is copied or checked.
        Kernels read what it returns unchecked: run `check_operator` first.
    many
        For a mutation, ``many(permutation, count, problem, rng)`` makes ``count`` children at once, as rows.
    suits
        ``suits(problem)``. In a list of operators, one that does not suit the problem is left out.
    """

    def decorate(operator: Any) -> Any:
        operator.traits = replace(traits_of(operator), trusted=trusted, many=many, suits=suits)
        return operator

    return decorate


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

    vars(operator)["traits"] = Traits(operator, label_form=function)
    return operator
