"""Finds what a function's code refers to outside itself."""

import dis
import importlib
import importlib.util
from collections.abc import Iterator
from contextlib import suppress
from types import CodeType, FunctionType, ModuleType


def captured(function: FunctionType) -> dict[str, object]:
    """The values in a function's closure, by name."""
    values = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # The variable has no value yet.
            values[name] = cell.cell_contents
    return values


def looked_up(function: FunctionType) -> dict[str, object]:
    """The globals that a function reads and the modules that it imports, by name."""
    values = {}
    for code in _nested(function.__code__):
        steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
        for at, step in enumerate(steps):
            if step.opname in ("LOAD_GLOBAL", "LOAD_NAME") and step.argval in function.__globals__:
                values[step.argval] = function.__globals__[step.argval]
            elif step.opname == "IMPORT_NAME":
                # The two steps before an import load its number of leading dots and its "from" list.
                dots, members = steps[at - 2].argval, steps[at - 1].argval
                name = "." * dots + step.argval
                with suppress(ImportError):  # The function may never get that far.
                    values[f"import {name}"] = _imported(name, members, function)
    return values


def names_in(function: FunctionType) -> set[str]:
    """Every name of a global or an attribute in a function's code."""
    return {name for code in _nested(function.__code__) for name in code.co_names}


def _imported(name: str, members: tuple[str, ...] | None, function: FunctionType) -> ModuleType:
    absolute = importlib.util.resolve_name(name, function.__globals__.get("__package__"))
    return importlib.__import__(absolute, fromlist=members or ())


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)
