"""Runs serial kernels side by side. No result depends on the number of threads."""

import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from operator import length_hint
from queue import SimpleQueue
from typing import Any, Generic, TypeVar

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
    work: Callable[[T], R], items: Iterable[T], *, threaded: bool = True
) -> Generator[R, None, None]:
    """Yield ``work(item)`` for each item in turn, while other threads work ahead.

    All of ``items`` are taken before anything is yielded, and other threads begin on each as it comes.
    Closing the generator drops the items that no thread has begun, and waits for the others.
    """
    n_helpers = count() - 1 if threaded and length_hint(items, 2) > 1 else 0
    if n_helpers == 0:
        yield from map(work, list(items))
        return
    team = _Team(work, min(n_helpers, length_hint(items, n_helpers)))
    try:
        results = deque(map(team.add, items))
        team.add_no_more()
        while results:
            while not results[0].done() and team.do_next():
                pass
            yield results.popleft().result()
    finally:
        team.disband()


class _Team(Generic[T, R]):
    """Threads that take items from one queue."""

    def __init__(self, work: Callable[[T], R], n_helpers: int) -> None:
        self._work = work
        self._waiting: SimpleQueue[tuple[T, Future[R]] | None] = SimpleQueue()
        self._is_disbanded = False
        self._helpers = [_pool(os.getpid()).submit(self._help) for _ in range(n_helpers)]

    def add(self, item: T) -> Future[R]:
        result: Future[R] = Future()
        self._waiting.put((item, result))
        return result

    def add_no_more(self) -> None:
        self._waiting.put(None)

    def do_next(self) -> bool:
        """Do the next item, if there is one."""
        task = self._waiting.get()
        if task is None or self._is_disbanded:
            self._waiting.put(None)  # The end mark stays, for the other threads.
            return False
        item, result = task
        try:
            with limit(1):  # Every thread already has work.
                result.set_result(self._work(item))
        except BaseException as error:
            result.set_exception(error)
            if isinstance(error, KeyboardInterrupt):
                raise
        return True

    def disband(self) -> None:
        self._is_disbanded = True
        self.add_no_more()
        for helper in self._helpers:
            if not helper.cancel():
                helper.result()

    def _help(self) -> None:
        while self.do_next():
            pass


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Keep BLAS to one thread, so that it neither fights with these threads nor rounds by their number."""
    lock, pools = _blas(os.getpid())
    with lock, pools.limit(limits=1, user_api="blas"):  # Its limit is process-wide, hence the lock.
        yield


@cache
def _blas(pid: int) -> tuple[Any, Any]:
    # One for each process id, because a forked child may inherit the lock while it is held.
    from threadpoolctl import ThreadpoolController

    return threading.RLock(), ThreadpoolController()


@cache
def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _pool(pid: int) -> ThreadPoolExecutor:
    # One for each process id, because a forked child inherits the pool but not its threads.
    return ThreadPoolExecutor(_cores(), thread_name_prefix="permclust")
