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

from permclust.experiment.storage import bytecode
from permclust.experiment.storage.libraries import library_of
from permclust.problem import Problem

CachedFunction: Any = type(functools.cache(len))
_WRAPPERS: Any = (staticmethod, classmethod, CachedFunction, UfuncBase)
# ``from random import shuffle`` binds one of these, whose state is different in every process.
_GLOBAL_GENERATORS = {id(getattr(draw, "__self__", draw)) for draw in (random.seed, np.random.shuffle)}


class Fingerprint:
    """The ``digest`` of a value, and the user's own ``modules`` that its code comes from.

    ``memoised`` lists the functions in it that Numba compiles or `functools` caches, callees first.
    """

    def __init__(self, value: object) -> None:
        self.modules: set[str] = set()
        self.memoised: list[Any] = []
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
            # Until its digest is known, a value that contains itself finds this in its place.
            self._seen[id(value)] = value, b"cycle to depth %d" % self._depth
            self._depth += 1
            parts = b"".join(self._digest(part) for part in self._parts(value))
            self._depth -= 1
            self._seen[id(value)] = value, hashlib.sha256(parts).digest()
            if issubclass(type(value), Dispatcher | CachedFunction):
                self.memoised.append(value)
        return self._seen[id(value)][1]

    def _apart(self, member: object) -> bytes:
        """The digest of a member of a set, which must not depend on the members that came before."""
        self._seen = self._seen.new_child()
        digest = self._digest(member)
        self._seen = self._seen.parents
        return digest

    def _parts(self, value: Any) -> list[object]:
        """The simpler values that ``value`` is made of."""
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
                return _code(value)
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
        if id(value) in _GLOBAL_GENERATORS:
            return [kind]
        return _state(value)

    def _library(self, module_name: object) -> str | None:
        """The library that a module belongs to. A module of the user's has none, and is noted."""
        library = library_of(module_name)
        if library is None:
            self.modules.add(str(module_name))
        return library

    def _function(self, function: FunctionType) -> list[object]:
        home = function.__globals__.get("__name__")
        qualified_name = function.__code__.co_qualname
        defaults = function.__defaults__, function.__kwdefaults__
        if library := self._library(home):
            # A function that a library makes on request holds the arguments of that request.
            made_from = (defaults, bytecode.captured(function)) if "<locals>" in qualified_name else None
            return [library, home, qualified_name, made_from]
        names = bytecode.names_in(function)
        outside = {}
        for name, value in (bytecode.looked_up(function) | bytecode.captured(function)).items():
            if name not in ("__name__", "__file__"):
                outside[name] = self._module(value, names) if isinstance(value, ModuleType) else value
        return [function.__name__, function.__code__, defaults, vars(function), outside]

    def _module(
        self, module: ModuleType, names: set[str] | None, within: tuple[object, ...] = ()
    ) -> list[object]:
        """A library by its name; a module of the user's by its members in ``names``, or by all of them."""
        if module in within:  # Two modules import each other.
            return [module.__name__, None]
        if library := self._library(module.__name__):
            return [module.__name__, library]
        members: list[object] = []
        for name in _members_used(module, names):
            value = vars(module)[name]
            if isinstance(value, ModuleType):
                value = self._module(value, names, (*within, module))
            members.append((name, value))
        return members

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


def without_cached(kind: type, state: dict[Any, Any]) -> dict[Any, Any]:
    """The attributes ``state`` of an object of the class ``kind``, less its cached properties."""
    return {
        name: member
        for name, member in state.items()
        if not isinstance(getattr(kind, str(name), None), functools.cached_property)
    }


def _code(code: CodeType) -> list[object]:
    """What compiled code does, without its file, its line numbers and its docstring."""
    constants = [step.argval for step in dis.get_instructions(code) if step.opcode in dis.hasconst]
    arguments = code.co_argcount, code.co_kwonlyargcount, code.co_varnames, code.co_freevars
    return [code.co_code, code.co_exceptiontable, code.co_names, constants, arguments]


def _members_used(module: ModuleType, names: set[str] | None) -> list[str]:
    """The members of ``module`` that code which mentions ``names`` can reach."""
    used = vars(module).keys() & (names or set())
    if names is None or "getattr" in names:
        used |= {name for name in vars(module) if not name.startswith("__")}
    return sorted(used)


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
    # A recipe has two to five parts. The last two are iterators over the items of a list and of a dict.
    build, arguments, state, *iterators = (*recipe, None, None, None)[:5]
    if isinstance(state, dict):
        state = without_cached(kind, state) or None
    items = [list(iterator) for iterator in iterators if isinstance(iterator, Iterator)]
    return [build, arguments, state, *items]
