"""Pickles a problem or a method together with the user's code, for a worker that lacks the files."""

import functools
import importlib
import io
import sys
from contextlib import ExitStack, suppress
from types import ModuleType
from typing import Any

import cloudpickle
import numba
from numba.core.dispatcher import Dispatcher

from permclust.experiment.storage.fingerprint import CachedFunction, Fingerprint
from permclust.experiment.storage.libraries import library_of

#: In a worker: the Numba functions that it was sent, by digest, so that each is compiled only once.
_jitted_before: dict[str, Dispatcher] = {}


def pack(value: object, what: str) -> bytes:
    """``value`` as bytes, or a TypeError that names ``what`` it is."""
    modules = Fingerprint(value).modules - cloudpickle.list_registry_pickle_by_value()
    # A module with something unpicklable in it, such as a lock, is left for the worker to import.
    with suppress(Exception), ExitStack() as registered:
        for module in map(sys.modules.get, modules):
            if str(getattr(module, "__file__", "")).endswith(".py"):
                cloudpickle.register_pickle_by_value(module)
                registered.callback(cloudpickle.unregister_pickle_by_value, module)
        return _dumps(value)
    try:
        return _dumps(value)
    except Exception as error:
        raise TypeError(f"{what} cannot be sent to a worker: {error}") from error


class _Pickler(cloudpickle.Pickler):
    """Adds Numba's functions, `functools`' caches, which travel empty, and modules with their own class."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, functools.cached_property):
            return functools.cached_property, (value.func,), {"attrname": value.attrname}
        if type(value) is CachedFunction and library_of(value.__module__) is None:
            return _cached, (value.__wrapped__, value.cache_parameters())
        if isinstance(value, Dispatcher) and library_of(value.__module__) is None:
            # Numba's own pickle names an importable function, and lets a worker reuse an earlier version.
            options = {**value.targetoptions, "locals": value.locals}
            any_signature = getattr(value, "_can_compile", True)  # False if the user has listed them.
            signatures = None if any_signature else value.nopython_signatures
            return _jitted, (Fingerprint(value).digest, value.py_func, signatures, options)
        if isinstance(value, ModuleType) and type(value) is not ModuleType:
            return importlib.import_module, (value.__name__,)
        return super().reducer_override(value)


def _cached(function: Any, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


def _jitted(digest: str, function: Any, signatures: list[Any] | None, options: dict[str, Any]) -> Dispatcher:
    if digest not in _jitted_before:
        _jitted_before[digest] = numba.jit(signatures, **options)(function)
    return _jitted_before[digest]


def _dumps(value: object) -> bytes:
    buffer = io.BytesIO()
    _Pickler(buffer).dump(value)
    return buffer.getvalue()
