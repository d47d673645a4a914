"""Settings written out for people to read. Identity does not depend on this text."""

import dataclasses
import functools
from typing import Any

import numpy as np

from permclust._support.checks import name_of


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
    given = [describe(item, depth - 1) for item in value.args] if isinstance(value, functools.partial) else []
    given += [f"{name}={describe(item, depth - 1)}" for name, item in _fields(value).items()]
    return f"{name_of(value)}({', '.join(given)})"


def describe_fields(value: Any) -> dict[str, Any]:
    """Each setting of ``value``: numbers and text as they are, and the rest through `describe`."""
    plain = str | int | float | None
    return {
        name: item if isinstance(item, plain) else describe(item) for name, item in _fields(value).items()
    }


def _fields(value: Any) -> dict[str, Any]:
    if isinstance(value, functools.partial):
        return value.keywords
    if dataclasses.is_dataclass(value):
        return {
            field.name: getattr(value, field.name, None) for field in dataclasses.fields(value) if field.repr
        }
    members = value if isinstance(value, dict) else getattr(value, "__dict__", {})
    return {str(name): item for name, item in members.items() if not str(name).startswith("_")}
