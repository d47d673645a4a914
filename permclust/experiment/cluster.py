"""Makes runs on a Dask cluster. Records come back to the client, so workers need no shared folder."""

import itertools
import uuid
import warnings
from collections.abc import Callable, Generator
from typing import Any

from distributed import Client, Future, KilledWorker, as_completed

from permclust.experiment.batch import Batch, died, failed
from permclust.experiment.plan import Task


def run_on_dask(
    tasks: list[Task], batch_of: Callable[[str], Batch], client: Client
) -> Generator[tuple[Task, bytes], None, None]:
    """Each task with its record, as they finish. Closing the generator cancels the rest."""
    # Dask blames every task that a dead worker had been given, so each suspect is tried again alone.
    rounds = [tasks]
    for number, group in enumerate(rounds):
        running: dict[Future, Task] = {}
        try:
            for place, (problem, runs) in enumerate(itertools.groupby(group, lambda task: task.problem)):
                running.update(_submit(client, batch_of(problem), list(runs), priority=-place))
            for future in as_completed(running, loop=client.loop):
                task = running.pop(future)
                error = future.exception()
                if isinstance(error, KilledWorker) and number == 0:
                    rounds.append([task])
                elif error is not None:
                    yield task, died(task, error) if isinstance(error, KilledWorker) else failed(task, error)
                else:
                    yield task, future.result()
                future.release()
        finally:
            for future in running:
                future.release()


def _submit(client: Client, batch: Batch, tasks: list[Task], priority: int) -> dict[Future, Task]:
    """Send a batch once. Dask drops it from the workers, matrix and all, after the last of its runs."""
    token = uuid.uuid4().hex
    with warnings.catch_warnings():
        # Unlike scattered data, a task's value outlives its worker, and can wait for the first one.
        warnings.filterwarnings("ignore", "Sending large graph")
        sent = client.submit(_hold, [batch], key=f"permclust-problem-{token}", priority=priority)
    keys: list[Any] = [(f"permclust-run-{token}", number) for number in range(len(tasks))]
    futures = client.map(_perform, [_Sealed(task) for task in tasks], key=keys, priority=priority, batch=sent)
    return dict(zip(futures, tasks, strict=True))


class _Sealed:
    """Keeps Dask from searching a task's names and settings for its own keys."""

    def __init__(self, task: Task) -> None:
        self.task = task


def _hold(batches: list[Batch]) -> Batch:
    return batches[0]


def _perform(sealed: _Sealed, batch: Batch) -> bytes:
    return batch.perform(sealed.task, n_threads=1)
