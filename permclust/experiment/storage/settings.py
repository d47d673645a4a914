"""Settings written out for people to read. Identity does not depend on this text."""

import dataclasses
import functools
from typing import Any

import numpy as np

from permclust._support.checks import name_of

# Every record repeats the settings, so a list as long as that of must-link pairs is only counted.
_MOST_ITEMS = 20


def describe(value: Any, depth: int = 6) -> str:
    """``value`` as it might be typed, with functions by name and never an address."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, str | int | float):
        return repr(value)
    if isinstance(value, np.ndarray):
        return f"array of shape {value.shape}"
    if depth == 0 or hasattr(value, "__name__"):
        return name_of(value)
    if isinstance(value, list | tuple):
        return f"[{', '.join(describe(item, depth - 1) for item in value)}]"
    positional = value.args if isinstance(value, functools.partial) else ()
    given = [describe(item, depth - 1) for item in positional]
    given += [f"{name}={describe(item, depth - 1)}" for name, item in _fields(value).items()]
    return f"{name_of(value)}({', '.join(given)})"


def describe_fields(value: Any) -> dict[str, Any]:
    """Each setting of ``value``: numbers and text as they are, and the rest through `describe`."""
    described = {}
    for name, item in _fields(value).items():
        if isinstance(item, str | int | float | None):
            described[name] = item
        elif isinstance(item, list | tuple | set | frozenset) and len(item) > _MOST_ITEMS:
            described[name] = f"{len(item):,} items"
        else:
            described[name] = describe(item)
    return described


def _fields(value: Any) -> dict[str, Any]:
    if isinstance(value, functools.partial):
        return value.keywords
    if dataclasses.is_dataclass(value):
        shown = [field.name for field in dataclasses.fields(value) if field.repr]
        return {name: getattr(value, name, None) for name in shown}
    members = value if isinstance(value, dict) else getattr(value, "__dict__", {})
    return {str(name): item for name, item in members.items() if not str(name).startswith("_")}
