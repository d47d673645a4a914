"""The one way that kernels are compiled."""

import gc
import pickle
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from numbers import Number
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event

F = TypeVar("F", bound=Callable[..., Any])

# Serial and nogil, because Numba's own thread pools do not survive a fork or a second caller.
_ALWAYS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_REORDERED = {"reassoc", "contract", "nsz", "nnan"}
_stamps: dict[str, object] = {}  # By module.


class _WhileCompiling(event.Listener):
    """Says once, on a terminal, why the first run pauses. It also holds back the garbage collector, which
    would search the compiler's many objects over and over. Numba compiles on one thread at a time.
    """

    def __init__(self) -> None:
        self._has_spoken = False
        self._paused_for: object = None

    def on_start(self, compiling: Any) -> None:
        module = compiling.data["dispatcher"].py_func.__module__  # None for a function that `exec` made.
        if not str(module).startswith("permclust"):
            return
        if not self._has_spoken and sys.stderr is not None and sys.stderr.isatty():
            print("permclust: compiling for this machine; later runs skip this step.", file=sys.stderr)
        self._has_spoken = True
        if gc.isenabled():
            gc.disable()
            self._paused_for = compiling.data

    def on_end(self, compiling: Any) -> None:
        if compiling.data is self._paused_for:
            self._paused_for = None
            gc.enable()


event.register("numba:compile", _WhileCompiling())


def _compile(function: F, **options: Any) -> F:
    options |= _ALWAYS
    stamp = _stamp(function)
    try:
        compiled = numba.njit(cache=True, **options)(function)
    except RuntimeError:  # No folder is writable, so there is nowhere to cache.
        return cast(F, numba.njit(**options)(function))
    with suppress(AttributeError):  # Another Numba may keep its stamps elsewhere, or the JIT may be off.
        # The version is compared before the rest is unpickled, which fails if a named tuple has been renamed.
        index = compiled._cache._cache_file
        index._version = index._version, stamp
        index._load_index = _unless_damaged(index._load_index, dict)
        index._load_data = _unless_damaged(index._load_data, lambda: None)
    return cast(F, compiled)


def _unless_damaged(load: Callable[..., Any], nothing: Callable[[], Any]) -> Callable[..., Any]:
    """``load``, to which a file that a crash or a full disk has cut short holds ``nothing``."""

    def guarded(*arguments: Any) -> Any:
        try:
            return load(*arguments)
        except (EOFError, pickle.UnpicklingError):
            return nothing()

    return guarded


def _stamp(function: Any) -> object:
    """What changes when the function's file does, one that it imports a kernel from, or a constant."""
    module = function.__module__
    if module not in _stamps:
        functions = filter(callable, function.__globals__.values())
        imported = {str(getattr(value, "__module__", "")) for value in functions}
        source = Path(function.__code__.co_filename)
        own = zlib.crc32(source.read_bytes()) if source.is_file() else None
        callees = [_stamps[other] for other in sorted(imported & _stamps.keys())]
        modules = [vars(value) for value in function.__globals__.values() if isinstance(value, ModuleType)]
        _stamps[module] = own, callees, list(map(_constants, [function.__globals__, *modules]))
    return _stamps[module]


def _constants(namespace: dict[str, Any]) -> int:
    """A checksum of the values that Numba would freeze into a kernel, wherever they were defined."""
    frozen = {name: value for name, value in namespace.items() if _is_constant(value)}
    return zlib.crc32(repr(frozen).encode())


def _is_constant(value: object) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_constant, value))
    return isinstance(value, Number | np.generic | np.ndarray)


def kernel(function: F) -> F:
    """Compile ``function`` on its first call, and cache it on disk where that is possible."""
    return _compile(function)


def vector_kernel(function: F) -> F:
    """Like `kernel`, but sums may be reordered so that loops vectorise. Values must be finite."""
    return _compile(function, fastmath=_REORDERED)


def lean_kernel(function: F) -> F:
    """A `vector_kernel` that makes no array, and so need not count references to those that it is given.

    Counting them costs more than the work itself in a short kernel that is passed a tuple of arrays.
    """
    return _compile(function, fastmath=_REORDERED, _nrt=False)


def inner_kernel(function: F) -> F:
    """A `kernel` that only other kernels need compiled. From Python it runs as plain Python.

    It gets no entry point that unpacks Python's objects, which is a fifth of the time to compile a kernel.
    """
    return _as_step(function)


def lean_inner_kernel(function: F) -> F:
    """An `inner_kernel` with the options of a `lean_kernel`."""
    return _as_step(function, fastmath=_REORDERED, _nrt=False)


def inlined_kernel(function: F) -> F:
    """A `lean_inner_kernel` that is copied into its callers, since passing its tuples would cost more than
    it.
    """
    return _as_step(function, fastmath=_REORDERED, _nrt=False, forceinline=True)


def _as_step(function: F, **options: Any) -> F:
    _stamp(function)
    options |= _ALWAYS | {"no_cpython_wrapper": True}
    compiled = numba.njit(**options)(function)
    if compiled is not function:  # Otherwise the JIT is off.
        vars(function)["_numba_type_"] = numba.typeof(compiled)  # What kernels see in the function's place.
        vars(function)["compiled"] = compiled  # The type holds it only weakly.
    return function
