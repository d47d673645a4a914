"""A digest of everything in a method or a problem that can change a result.

A pickle would not do: it holds file names, line numbers and hash order, and for an importable
function nothing but its name.
"""

import copyreg
import dis
import functools
import hashlib
import random
from collections import ChainMap
from collections.abc import Iterator
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

import numpy as np
from numba.core.dispatcher import Dispatcher
from numba.np.ufunc.ufunc_base import UfuncBase

from permclust.experiment import bytecode
from permclust.experiment.libraries import library_of
from permclust.problem import Problem

CachedFunction: Any = type(functools.cache(len))
_WRAPPERS: Any = (staticmethod, classmethod, CachedFunction, UfuncBase)
# ``from random import shuffle`` binds one of these, whose state is different in every process.
_GLOBAL_GENERATORS = {id(getattr(draw, "__self__", draw)) for draw in (random.seed, np.random.shuffle)}


class Fingerprint:
    """The ``digest`` of a value, and the user's own ``modules`` that its code comes from."""

    def __init__(self, value: object) -> None:
        self.modules: set[str] = set()
        self._depth = 0
        self._seen: ChainMap[int, tuple[object, bytes]] = ChainMap()  # Holds values, so no id is reused.
        self.digest = self._digest(value).hex()
        del self._seen

    def _digest(self, value: Any) -> bytes:
        if value is None or type(value) in (bool, int, float, complex, str, bytes):
            return hashlib.sha256(ascii(value).encode()).digest()
        if isinstance(value, np.number | np.bool_) and value.itemsize <= 8:
            return self._digest(value.item())
        if id(value) not in self._seen:
            self._seen[id(value)] = value, b"cycle to depth %d" % self._depth
            self._depth += 1
            parts = b"".join(self._digest(part) for part in self._parts(value))
            self._depth -= 1
            self._seen[id(value)] = value, hashlib.sha256(parts).digest()
        return self._seen[id(value)][1]

    def _apart(self, member: object) -> bytes:
        """The digest of a member of a set, which must not depend on the members that came before."""
        self._seen = self._seen.new_child()
        digest = self._digest(member)
        self._seen = self._seen.parents
        return digest

    def _parts(self, value: Any) -> list[object]:
        kind = type(value)
        if kind in (list, tuple):
            return [kind.__name__, *value]
        if kind in (dict, MappingProxyType):
            return ["dict", *value.items()]
        if isinstance(value, set | frozenset):
            return ["set", *sorted(map(self._apart, value))]
        if kind in (np.ndarray, np.memmap) and not value.dtype.hasobject:
            cells = np.ascontiguousarray(value).reshape(-1).view(np.uint8)
            return ["array", str(value.dtype), value.shape, hashlib.sha256(cells.data).digest()]
        match value:
            case Problem():
                return [kind, value.X, value.settings]
            case FunctionType():
                return self._function(value)
            case CodeType():
                constants = [s.argval for s in dis.get_instructions(value) if s.opcode in dis.hasconst]
                arguments = value.co_argcount, value.co_kwonlyargcount, value.co_varnames, value.co_freevars
                return [value.co_code, value.co_exceptiontable, value.co_names, constants, arguments]
            case ModuleType():
                return self._module(value, None)
            case type():
                return self._class(value)
            case Dispatcher():
                return ["jit", value.py_func, sorted(value.targetoptions.items()), value.locals]
            case property():
                return ["property", value.fget, value.fset]
            case functools.cached_property():
                return ["property", value.func]
        if issubclass(kind, _WRAPPERS):
            return [kind.__name__, value.__wrapped__]
        return [kind] if id(value) in _GLOBAL_GENERATORS else _state(value)

    def _library(self, module_name: object) -> str | None:
        library = library_of(module_name)
        if library is None:
            self.modules.add(str(module_name))
        return library

    def _function(self, function: FunctionType) -> list[object]:
        home, name = function.__globals__.get("__name__"), function.__code__.co_qualname
        defaults = function.__defaults__, function.__kwdefaults__
        if library := self._library(home):
            made = (defaults, bytecode.captured(function)) if "<locals>" in name else None
            return [library, home, name, made]
        names = bytecode.names_in(function)
        outside = {
            name: self._module(value, names) if isinstance(value, ModuleType) else value
            for name, value in (bytecode.looked_up(function) | bytecode.captured(function)).items()
            if name not in ("__name__", "__file__")
        }
        return [function.__name__, function.__code__, defaults, vars(function), outside]

    def _module(
        self, module: ModuleType, names: set[str] | None, within: tuple[object, ...] = ()
    ) -> list[object]:
        """A library by its name; a module of the user's by its members in ``names``, or by all of them."""
        if module in within or (library := self._library(module.__name__)):
            return [module.__name__, None if module in within else library]
        every = names is None or "getattr" in names
        used = (name for name in vars(module) if name in (names or ()) or (every and name[:2] != "__"))
        members = [(name, vars(module)[name]) for name in sorted(used)]
        return [
            (name, self._module(value, names, (*within, module)) if isinstance(value, ModuleType) else value)
            for name, value in members
        ]

    def _class(self, kind: type) -> list[object]:
        if library := self._library(kind.__module__):
            return [library, kind.__module__, kind.__qualname__]
        members = {
            name: value
            for name, value in sorted(vars(kind).items())
            # Python keeps its own notes on a class, such as its line number, under special names.
            if not name.startswith(("__", "_abc_")) or (callable(value) and "annotate" not in name)
        }
        return [kind.__name__, kind.__bases__, members]


def _state(value: Any) -> list[object]:
    """What pickle would rebuild an object from, less its cached properties."""
    kind = type(value)
    try:
        reducer = copyreg.dispatch_table.get(kind)
        recipe = reducer(value) if reducer else value.__reduce_ex__(4)
    except Exception:  # Locks, open files and the like refuse in their own ways.
        return [kind, getattr(value, "__dict__", None)]
    if isinstance(recipe, str):
        return [kind, library_of(getattr(value, "__module__", None)), recipe]
    build, arguments, state, *rest = (*recipe, None, None, None)[:5]
    if isinstance(state, dict):
        cached = {
            name for name in state if isinstance(getattr(kind, str(name), None), functools.cached_property)
        }
        state = {name: member for name, member in state.items() if name not in cached} or None
    return [build, arguments, state, *(list(items) for items in rest if isinstance(items, Iterator))]
