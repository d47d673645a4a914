"""Runs serial kernels side by side. No result depends on the number of threads."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TypeVar

T = TypeVar("T")

_limit: ContextVar[int | None] = ContextVar("thread_limit", default=None)


def count() -> int:
    """The threads that a kernel may use: `limit`, else ``OMP_NUM_THREADS``, else one for each core."""
    wanted = os.environ.get("OMP_NUM_THREADS", "")
    return min(_cores(), _limit.get() or (int(wanted) if wanted.isdigit() else 0) or _cores())


@contextmanager
def limit(threads: int) -> Iterator[None]:
    """Use at most ``threads`` threads for the calls made inside this block."""
    token = _limit.set(threads)
    try:
        yield
    finally:
        _limit.reset(token)


def for_each(work: Callable[[T], object], items: Sequence[T], *, threaded: bool = True) -> None:
    """Call ``work`` on every item. The caller takes a share, so Ctrl-C ends it after one item."""
    waiting = iter(items)  # Iterators of lists and ranges hand out each item once, under the GIL.

    def drain() -> None:
        try:
            for item in waiting:
                work(item)
        finally:
            for _ in waiting:  # After an error, leave nothing for the other threads.
                pass

    extra = min(count(), len(items)) - 1 if threaded and len(items) > 1 else 0
    helpers = [_pool(os.getpid()).submit(drain) for _ in range(extra)]
    drain()
    for helper in helpers:
        if not helper.cancel():
            helper.result()


@cache
def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _pool(pid: int) -> ThreadPoolExecutor:
    # One for each process id, because a forked child inherits the pool but not its threads.
    return ThreadPoolExecutor(_cores(), thread_name_prefix="permclust")
