"""Checks on settings and on what plug-ins return, so that every refusal names its cause."""

import math
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permclust._support.partitions import first_repeat, numbered


def whole(name: str, value: object, least: int, *, optional: bool = False) -> None:
    """Refuse ``value`` unless it is a whole number of at least ``least``."""
    if value is None and optional:
        return
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}")


def number(
    name: str, value: Any, low: float = -math.inf, high: float = math.inf, *, optional: bool = False
) -> None:
    """Refuse ``value`` unless it is a finite number from ``low`` to ``high``."""
    if value is None and optional:
        return
    real = isinstance(value, Real) and not isinstance(value, bool)
    if real and math.isfinite(value) and low <= value <= high:
        return
    bounds = ""
    if high < math.inf:
        bounds = f" from {low:g} to {high:g}"
    elif low > -math.inf:
        bounds = f" of at least {low:g}"
    raise ValueError(f"{name} must be a finite number{bounds}, not {value!r}")


def flag(name: str, value: object) -> None:
    """Refuse ``value`` unless it is True or False."""
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False, not {value!r}")


def value(returned: object, objective: str) -> float:
    """What an ``objective`` returned, if that is a finite number."""
    if not isinstance(returned, float | Real) or not math.isfinite(returned):
        raise ValueError(f"the objective {objective} returned {returned!r}, not a finite number")
    return float(returned)


def function(name: str, value: object) -> None:
    """Refuse ``value`` unless it can be called."""
    if not callable(value):
        raise TypeError(f"{name} must be a function, not {value!r}")


def name_of(plug_in: object) -> str:
    """The name by which messages and counts refer to a function or another plug-in."""
    inner = getattr(plug_in, "func", plug_in)  # functools.partial
    return str(getattr(inner, "__name__", type(inner).__name__))


def plug_in(name: str, value: object, method: str, example: str) -> None:
    """Refuse ``value`` unless it is an object, not a class, that has ``method``."""
    if isinstance(value, type) or not callable(getattr(value, method, None)):
        raise TypeError(f"{name} must be an object with a {method} method, such as {example}, not {value!r}")


def permutation(value: Any, length: int, source: str | None = None) -> NDArray[np.int64]:
    """A new int64 array, if ``value`` holds each number below ``length`` once. ``source`` returned it."""
    subject = f"{source} returned" if source else "the permutation is"
    genes = _integers(value, length, subject, "a permutation").astype(np.int64)
    if (at := first_repeat(genes)) >= 0:
        fault = "twice" if 0 <= genes[at] < length else f"though genes run from 0 to {length - 1}"
        raise ValueError(
            f"{subject} an array that holds {genes[at]} {fault}; a permutation has each gene once"
        )
    return genes


def labels(value: Any, length: int, source: str) -> NDArray[np.int64]:
    """``value`` numbered by first appearance, if it is ``length`` whole numbers, none of them negative."""
    return partition(value, length, source)[0]


def partition(value: Any, length: int, source: str) -> tuple[NDArray[np.int64], int, int]:
    """`labels`, with the number of clusters and the partition's hash."""
    array = _integers(value, length, f"{source} gave", "a labeling", "biu")
    numbers, k, hashed = numbered(array)
    if k > 0:
        return numbers, k, hashed
    if array.min() < 0:
        raise ValueError(f"{source} gave the label {array.min()}; every point in the search needs a cluster")
    return numbered(np.unique(array, return_inverse=True)[1])


def _integers(value: Any, length: int, subject: str, kind: str, kinds: str = "iu") -> NDArray[Any]:
    try:
        array = np.asarray(value)
    except ValueError:
        array = np.asarray(None)
    if array.shape == (length,) and array.dtype.kind in kinds:
        return array
    found = f"an array of {array.dtype} with shape {array.shape}" if array.ndim else repr(value)[:60]
    raise ValueError(f"{subject} {found}, but {kind} is a flat array of {length} integers")
