"""Makes runs in processes on this machine."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import lru_cache

import loky

from permclust import threads
from permclust.experiment.plan import Task
from permclust.experiment.running.batch import Batch, died, failed

_THREAD_SETTINGS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)
# Otherwise loky takes a large matrix for a leak, and replaces the worker that has just built it.
_KEEP_WORKERS = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e18"}
_PARENT_CHECK_SECONDS = 0.5
_held: dict[str, Batch] = {}  # In a worker: the one batch that it is working on.


def run_in_processes(
    tasks: list[Task], batch_of: Callable[[str], Batch], count: int
) -> Generator[tuple[Task, bytes], None, None]:
    """Each task with its record, as they finish. Closing the generator kills the workers."""
    batch_of = lru_cache(maxsize=2)(batch_of)
    count = min(count, len(tasks))
    threads_each = max(1, threads.count() // count)
    workers = [_Worker(threads_each) for _ in range(count)]
    waiting = deque(tasks)
    suspects: set[str] = set()  # The keys of runs during which a worker has died.
    running: dict[Future[bytes | None], tuple[_Worker, Task]] = {}

    def give(worker: _Worker, task: Task, batch: Batch | None = None) -> None:
        running[worker.submit(task, batch)] = worker, task

    try:
        for worker in workers:
            give(worker, waiting.popleft())
        while running:
            future = wait(running, return_when=FIRST_COMPLETED).done.pop()
            worker, task = running.pop(future)
            error = future.exception()
            text: bytes | None
            if isinstance(error, loky.BrokenProcessPool):
                worker.kill()
                if task.key not in suspects:  # One death may have had an outside cause.
                    suspects.add(task.key)
                    give(worker, task)
                    continue
                text = died(task, error)
            elif error is not None:
                text = failed(task, error)
            else:
                text = future.result()
            if text is None:  # The worker does not hold this problem yet.
                give(worker, task, batch_of(task.problem))
                continue
            if waiting:  # First, so that the worker is busy while the record is stored.
                give(worker, waiting.popleft())
            yield task, text
    finally:
        for worker in workers:
            worker.kill()


class _Worker:
    """A pool of one process, so that a crash is laid to the run that caused it and spares the rest."""

    def __init__(self, n_threads: int) -> None:
        self._n_threads = n_threads
        self._pool: loky.ProcessPoolExecutor | None = None

    def submit(self, task: Task, batch: Batch | None = None) -> Future[bytes | None]:
        if self._pool is None:
            environment = dict.fromkeys(_THREAD_SETTINGS, str(self._n_threads)) | _KEEP_WORKERS
            self._pool = loky.ProcessPoolExecutor(
                max_workers=1, initializer=_start, initargs=(os.getpid(),), env=environment
            )
        try:
            return self._pool.submit(_perform, task, batch, self._n_threads)
        except loky.BrokenProcessPool:  # It died between two runs.
            self.kill()
            return self.submit(task, batch)

    def kill(self) -> None:
        if self._pool is not None:
            self._pool.shutdown(kill_workers=True)
            self._pool = None


def _perform(task: Task, batch: Batch | None, n_threads: int) -> bytes | None:
    """The task's record, or None to ask for its batch."""
    if batch is not None:
        _held.clear()
        _held[task.problem] = batch
    if task.problem not in _held:
        return None
    return _held[task.problem].perform(task, n_threads)


def _start(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which then kills us.
    if os.name == "posix":
        threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()


def _exit_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(_PARENT_CHECK_SECONDS)
    os._exit(1)
