"""Problems, methods and repeats, run to one table."""

import itertools
import os
import secrets
from collections.abc import Generator, Mapping
from contextlib import closing
from typing import TYPE_CHECKING, Any

from permclust import threads
from permclust._support import checks
from permclust.experiment import inputs, record
from permclust.experiment.batch import Batch
from permclust.experiment.fingerprint import Fingerprint
from permclust.experiment.identity import identity, preserving
from permclust.experiment.libraries import our_code, versions
from permclust.experiment.local import run_in_processes
from permclust.experiment.packing import pack
from permclust.experiment.plan import Plan, Task
from permclust.experiment.progress import progress_bar
from permclust.experiment.results import Results
from permclust.experiment.settings import describe_fields
from permclust.experiment.store import Store
from permclust.problem import Problem
from permclust.result import Result
from permclust.stop import Stop

if TYPE_CHECKING:
    from distributed import Client


class Experiment:
    """Every method on every problem, several times.

    Parameters
    ----------
    problems
        Problems by name.
    methods
        Algorithms by name; see also `grid`. None stands for the recommended search.
    repeats
        The number of runs of each method on each problem.
    stop
        The budget of each run. None is the default of `solve`.
    seed
        Each run's seed comes from this, the two names and the repeat. None takes the seed that the
        folder was last run with, or else draws one.
    references
        True labels by problem name: one labeling or a list of them, with -1 for noise.

    Attributes
    ----------
    results
        What the latest call to `run` had finished, even if Ctrl-C or an error ended it.
    """

    def __init__(
        self,
        problems: Mapping[str, Problem],
        methods: Mapping[str, Any],
        repeats: int = 10,
        stop: Stop | None = None,
        seed: int | None = None,
        references: Mapping[str, Any] | None = None,
    ) -> None:
        checks.whole("repeats", repeats, 1)
        checks.whole("seed", seed, 0, optional=True)
        if stop is not None and not isinstance(stop, Stop):
            raise TypeError(f"stop must be a Stop, such as Stop(evaluations=20_000), not {stop!r}")
        self.problems, self.methods = inputs.problems(problems), inputs.methods(methods)
        self.references = inputs.references(references, self.problems)
        self.repeats, self.stop, self.seed = repeats, stop, seed
        self.results: Results | None = None
        self._unsaved: dict[str, bytes] = {}

    def run(
        self,
        folder: str | os.PathLike[str] | None = None,
        workers: int = 1,
        client: "Client | None" = None,
        progress: bool | None = None,
    ) -> Results:
        """Make the runs that ``folder`` lacks or that failed, and return all of them.

        Parameters
        ----------
        folder
            Where each run is stored as it finishes. None stores nothing.
        workers
            The number of local processes. With 1, runs are made in this process.
        client
            A `dask.distributed.Client` to run on instead.
        progress
            Whether to draw a bar on standard error. By default, only in a terminal or a notebook.
        """
        inputs.place(workers, client)
        store = None if folder is None else Store(folder)
        plan = self._plan(store.last_seed() if store else None)
        tasks, outcomes = plan.tasks(), {}
        if store:
            self._save(store)
            outcomes = store.read(tasks)
        missing = [task for task in tasks if not isinstance(outcomes.get(task.key), Result)]
        records = self._start(plan, missing, workers, client)
        if store:
            store.write_plan(plan)
        try:
            with closing(records), progress_bar(len(tasks) - len(missing), len(tasks), progress) as advance:
                for task, text in records:
                    outcomes[task.key] = outcome = record.decode(text, task.key)
                    if store:
                        self._unsaved[task.key] = text
                        self._save(store)
                    advance(isinstance(outcome, record.Failure))
        except KeyboardInterrupt:
            if store:
                self._save(store)
            where = store.folder if store else "the experiment's .results"
            raise KeyboardInterrupt(f"{len(outcomes)} of {len(tasks)} runs are kept in {where}") from None
        finally:
            self.results = Results(plan, outcomes)
        return self.results

    def _plan(self, last_seed: int | None) -> Plan:
        seed = next(seed for seed in (self.seed, last_seed, secrets.randbits(48)) if seed is not None)
        problems = {
            name: _entry(p.settings, shape=p.X.shape, data=Fingerprint([type(p), p.X]).digest)
            for name, p in self.problems.items()
        }
        methods = {
            name: _entry(method, algorithm="default" if method is None else checks.name_of(method))
            for name, method in self.methods.items()
        }
        stop = _entry(self.stop)
        return Plan(problems, methods, stop, our_code(), int(self.repeats), int(seed), self.references)

    def _start(
        self, plan: Plan, tasks: list[Task], workers: int, client: "Client | None"
    ) -> Generator[tuple[Task, bytes], None, None]:
        if not tasks or (workers == 1 and client is None):
            return self._run_here(plan, tasks)
        needed = dict.fromkeys(task.method for task in tasks)
        methods = {name: pack(self.methods[name], f"the method {name!r}") for name in needed}

        def batch_of(name: str) -> Batch:
            problem = pack(self.problems[name], f"the problem {name!r}")
            return Batch(problem, methods, self.stop, versions()["permclust"])

        if client is None:
            return run_in_processes(tasks, batch_of, workers)
        from permclust.experiment.cluster import run_on_dask

        return run_on_dask(tasks, batch_of, client)

    def _run_here(self, plan: Plan, tasks: list[Task]) -> Generator[tuple[Task, bytes], None, None]:
        used: list[tuple[object, str]] = [(self.methods[n], m["identity"]) for n, m in plan.methods.items()]
        used += [(self.problems[n].settings, p["identity"]) for n, p in plan.problems.items()]
        with preserving(used if tasks else []):
            for name, group in itertools.groupby(tasks, lambda task: task.problem):
                batch = Batch(self.problems[name], self.methods, self.stop, versions()["permclust"])
                for task in group:
                    yield task, batch.perform(task, threads.count())

    def _save(self, store: Store) -> None:
        """Write the records in hand. One that cannot be written waits for the next call to `run`."""
        for key in list(self._unsaved):
            try:
                store.write(key, self._unsaved[key])
            except OSError as error:
                error.add_note(f"The runs stored in {store.folder} are intact. Mend this and run again.")
                raise
            del self._unsaved[key]


def _entry(settings: object, **facts: object) -> dict[str, Any]:
    return {"identity": identity(settings), **facts, "settings": describe_fields(settings)}
