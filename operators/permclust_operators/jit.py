"""The one way that kernels are compiled."""

import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.dispatcher import Dispatcher

F = TypeVar("F", bound=Callable[..., Any])

_REORDERED = {"reassoc", "contract", "nsz", "nnan"}


class _CompileNotice(event.Listener):
    """Says once, on a terminal, why the first run pauses."""

    said = False

    def on_start(self, compiling: Any) -> None:
        if not self.said and compiling.data["dispatcher"].py_func.__module__.startswith("permclust"):
            self.said = True
            if sys.stderr is not None and sys.stderr.isatty():
                print("permclust: compiling for this machine; later runs skip this step.", file=sys.stderr)

    def on_end(self, compiling: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())


def _compile(function: F, **options: Any) -> F:
    # Serial and nogil, because Numba's own thread pools do not survive a fork or a second caller.
    options.update(nogil=True, error_model="numpy", no_cfunc_wrapper=True)
    try:
        compiled = numba.njit(cache=True, **options)(function)
    except RuntimeError:  # No folder is writable, so there is nowhere to cache.
        return cast(F, numba.njit(**options)(function))
    with suppress(AttributeError):  # Another Numba may keep its stamps elsewhere, or the JIT may be off.
        _watch_imported_kernels(compiled)
    return cast(F, compiled)


def _watch_imported_kernels(compiled: Any) -> None:
    """Make the cache expire when this file changes, or one that it imports a kernel from."""
    function = compiled.py_func
    named = function.__globals__.values()
    imported: list[Any] = [
        value for value in named if isinstance(value, Dispatcher) and value.__module__ != function.__module__
    ]
    index = compiled._cache._cache_file
    stamps = {other.__module__: other._cache._cache_file._version for other in imported}
    # The version is compared before the rest is unpickled, which fails if a named tuple has been renamed.
    index._version = index._version, index._source_stamp, sorted(stamps.items())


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
