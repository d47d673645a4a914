"""Checks on settings, so that every refusal names the setting and says what it takes."""

import math
from numbers import Integral, Real


def whole(name: str, value: object, least: int, *, optional: bool = False) -> None:
    """Refuse ``value`` unless it is a whole number of at least ``least``."""
    if value is None and optional:
        return
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}")


def number(
    name: str, value: object, low: float = -math.inf, high: float = math.inf, *, optional: bool = False
) -> None:
    """Refuse ``value`` unless it is a finite number from ``low`` to ``high``."""
    if value is None and optional:
        return
    if isinstance(value, Real) and not isinstance(value, bool):
        if math.isfinite(value) and low <= float(value) <= high:
            return
    bounds = f" from {low:g} to {high:g}" if high < math.inf else f" of at least {low:g}" * (low > -math.inf)
    raise ValueError(f"{name} must be a finite number{bounds}, not {value!r}")


def function(name: str, value: object) -> None:
    """Refuse ``value`` unless it can be called."""
    if not callable(value):
        raise TypeError(f"{name} must be a function, not {value!r}")


def name_of(plug_in: object) -> str:
    """The name by which messages and counts refer to a function or another plug-in."""
    inner = getattr(plug_in, "func", plug_in)  # functools.partial
    return str(getattr(inner, "__name__", type(inner).__name__))
