"""The runs on one problem. Every run goes through `Batch.perform`, wherever it is made."""

import copy
import pickle
import threading
import traceback
from dataclasses import dataclass
from typing import Any

from permclust import threads
from permclust.experiment import record
from permclust.experiment.plan import Task
from permclust.experiment.running.afresh import measured_afresh
from permclust.experiment.running.compiling import without_compiling
from permclust.experiment.storage.libraries import versions
from permclust.problem import Problem
from permclust.solver import solve
from permclust.stop import Stop

_opening = threading.Lock()


@dataclass(repr=False, eq=False)
class Batch:
    """A problem and the methods to run on it. They are pickled where they have to travel.

    The problem's matrix is built for the first run, and lives as long as the batch.
    """

    problem: Problem | bytes
    methods: dict[str, Any]
    stop: Stop | None
    version: str

    def __post_init__(self) -> None:
        self._opened: Problem | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        # The opened problem stays behind: a worker builds its own.
        return Batch, (self.problem, self.methods, self.stop, self.version)

    def perform(self, task: Task, n_threads: int) -> bytes:
        """Make one run and return its record, which holds the traceback if it raised."""
        try:
            with threads.limit(n_threads):
                problem = self._open()
                result = without_compiling(
                    lambda: solve(
                        problem, self._fresh(task.method), stop=self.stop, seed=task.seed, progress=False
                    )
                )
            return record.encode(task, result)
        except (Exception, SystemExit) as error:
            return failed(task, error)

    def _open(self) -> Problem:
        with _opening:
            if self._opened is None:
                self._check_version()
                given = pickle.loads(self.problem) if isinstance(self.problem, bytes) else self.problem
                problem = measured_afresh(given)
                problem.prepare()
                self._opened = problem
            return self._opened

    def _check_version(self) -> None:
        here = versions()["permclust"]
        if here != self.version:
            raise RuntimeError(f"the worker has permclust {here}, and the experiment {self.version}")

    def _fresh(self, name: str) -> Any:
        """A copy of a method, so that no run sees the state that another left in it."""
        method = self.methods[name]
        return pickle.loads(method) if isinstance(method, bytes) else copy.deepcopy(method)


def failed(task: Task, error: BaseException, summary: str | None = None) -> bytes:
    """The record of a run that ended in ``error``."""
    summary = summary or "".join(traceback.format_exception_only(error)).strip()
    whole_traceback = "".join(traceback.format_exception(error))
    return record.encode(task, record.Failure(summary, whole_traceback))


def died(task: Task, error: BaseException) -> bytes:
    """The record of a run that took its worker down each time that it was tried."""
    return failed(task, error, "the worker died during this run: it crashed, exited or ran out of memory")
