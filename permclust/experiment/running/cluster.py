"""Makes runs on a Dask cluster. Records come back to the client, so workers need no shared folder."""

import itertools
import uuid
import warnings
from collections.abc import Callable, Generator
from contextlib import closing
from typing import Any

from distributed import Client, Future, KilledWorker, as_completed

from permclust.experiment.plan import Task
from permclust.experiment.running.batch import Batch, died, failed


def run_on_dask(
    tasks: list[Task], batch_of: Callable[[str], Batch], client: Client
) -> Generator[tuple[Task, bytes], None, None]:
    """Each task with its record, as they finish. Closing the generator cancels the rest."""
    # Dask blames every task that a dead worker had been given, so each suspect is tried again alone.
    suspects = []
    with closing(_attempts(tasks, batch_of, client)) as attempts:
        for task, outcome in attempts:
            if isinstance(outcome, KilledWorker):
                suspects.append(task)
            else:
                yield task, _record(task, outcome)
    for suspect in suspects:
        with closing(_attempts([suspect], batch_of, client)) as attempts:
            for task, outcome in attempts:
                yield task, _record(task, outcome)


def _attempts(
    tasks: list[Task], batch_of: Callable[[str], Batch], client: Client
) -> Generator[tuple[Task, bytes | BaseException], None, None]:
    """Each task with its record, or with the error that Dask gave in its place."""
    running: dict[Future, Task] = {}
    try:
        by_problem = itertools.groupby(tasks, lambda task: task.problem)
        for place, (problem, runs) in enumerate(by_problem):
            running |= _submit(client, batch_of(problem), list(runs), priority=-place)
        for future in as_completed(running, loop=client.loop):
            error = future.exception()
            outcome = future.result() if error is None else error
            task = running.pop(future)
            future.release()
            yield task, outcome
    finally:
        for future in running:
            future.release()


def _record(task: Task, outcome: bytes | BaseException) -> bytes:
    if isinstance(outcome, KilledWorker):
        return died(task, outcome)
    if isinstance(outcome, BaseException):
        return failed(task, outcome)
    return outcome


def _submit(client: Client, batch: Batch, tasks: list[Task], priority: int) -> dict[Future, Task]:
    """Send a batch once. Dask drops it from the workers, matrix and all, after the last of its runs."""
    token = uuid.uuid4().hex
    with warnings.catch_warnings():
        # Unlike scattered data, a task's value outlives its worker, and can wait for the first one.
        warnings.filterwarnings("ignore", "Sending large graph")
        sent = client.submit(_hold, [batch], key=f"permclust-problem-{token}", priority=priority)
    keys: list[Any] = [(f"permclust-run-{token}", number) for number in range(len(tasks))]
    sealed = [_Sealed(task) for task in tasks]
    futures = client.map(_perform, sealed, key=keys, priority=priority, batch=sent)
    return dict(zip(futures, tasks, strict=True))


class _Sealed:
    """Keeps Dask from searching a task's names and settings for its own keys."""

    def __init__(self, task: Task) -> None:
        self.task = task


def _hold(batches: list[Batch]) -> Batch:
    return batches[0]


def _perform(sealed: _Sealed, batch: Batch) -> bytes:
    return batch.perform(sealed.task, n_threads=1)
