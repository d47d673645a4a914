"""Runs serial kernels side by side. No result depends on the number of threads."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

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
    for _ in in_order(work, items, threaded=threaded):
        pass


def in_order(
    work: Callable[[T], R], items: Sequence[T], *, threaded: bool = True
) -> Generator[R, None, None]:
    """Yield ``work(item)`` for each item in turn, while other threads work ahead.

    Closing it drops the items that no thread has begun, and waits for the others.
    """
    n_helpers = min(count(), len(items)) - 1 if threaded and len(items) > 1 else 0
    if n_helpers == 0:
        yield from map(work, items)
        return
    results: deque[Future[R]] = deque(Future() for _ in items)
    waiting = deque(zip(items, results, strict=True))

    def do_next() -> bool:
        try:
            item, result = waiting.popleft()
        except IndexError:
            return False
        try:
            with limit(1):  # Every thread already has work.
                result.set_result(work(item))
        except BaseException as error:
            waiting.clear()
            result.set_exception(error)
            if isinstance(error, KeyboardInterrupt):
                raise
        return True

    def help_out() -> None:
        while do_next():
            pass

    helpers = [_pool(os.getpid()).submit(help_out) for _ in range(n_helpers)]
    try:
        while results:
            while not results[0].done() and do_next():
                pass
            yield results.popleft().result()
    finally:
        waiting.clear()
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
