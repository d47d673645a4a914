"""Problems, methods and repeats, run to one table."""

import itertools
import os
import secrets
import warnings
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any

from permclust import threads
from permclust._support import checks
from permclust.experiment import inputs, record
from permclust.experiment.analysis.pairwise import ALPHA, pairs_to_test, repeats_needed
from permclust.experiment.grids import GridName
from permclust.experiment.plan import FORMAT, Plan, Task
from permclust.experiment.results import Results
from permclust.experiment.running.afresh import refresh_memoised
from permclust.experiment.running.batch import Batch
from permclust.experiment.running.local import run_in_processes
from permclust.experiment.running.measuring import Measure, Measurer
from permclust.experiment.running.packing import pack
from permclust.experiment.running.progress import progress_bar
from permclust.experiment.storage.fingerprint import Fingerprint
from permclust.experiment.storage.identity import identity, preserving
from permclust.experiment.storage.libraries import our_code, versions
from permclust.experiment.storage.settings import describe_fields
from permclust.experiment.storage.store import Store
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
    best_known
        The best known value of the objective, by problem name. It adds the column ``gap``, in per cent.
    measures
        Functions ``f(problem, result)`` by name, each of which adds a column of numbers. They are stored
        with the runs, and adding or changing one needs no new run.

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
        best_known: Mapping[str, float] | None = None,
        measures: Mapping[str, Measure] | None = None,
    ) -> None:
        checks.whole("repeats", repeats, 1)
        checks.whole("seed", seed, 0, optional=True)
        if stop is not None and not isinstance(stop, Stop):
            raise TypeError(f"stop must be a Stop, such as Stop(evaluations=20_000), not {stop!r}")
        self.problems = inputs.problems(problems)
        self.methods = inputs.methods(methods)
        self.references = inputs.references(references, self.problems)
        self.best_known = inputs.best_known(best_known, self.problems)
        self.measures = inputs.measures(measures)
        self.repeats = repeats
        self.stop = stop
        self.seed = seed
        self.results: Results | None = None
        self._unsaved: dict[str, bytes] = {}

    def check_repeats(self, baseline: str | None = None, alpha: float = ALPHA) -> int:
        """Warn, before any run is made, if there are too few repeats for any test to reach significance.

        ``baseline`` and ``alpha`` are those that will be given to `Results.compare`. Returns the fewest
        repeats with which a method that wins every time is found better.
        """
        return self._check_repeats(baseline, alpha)

    def run(
        self,
        folder: str | os.PathLike[str] | None = None,
        workers: int = 1,
        client: "Client | None" = None,
        progress: bool | None = None,
    ) -> Results:
        """Make the runs that ``folder`` lacks or that failed, and return all of them.

        It warns first if the repeats are too few for any test, even against a baseline.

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
        tasks = plan.tasks()
        if store:
            self._save(store)
        outcomes, measured = store.read(tasks) if store else ({}, {})
        missing = [task for task in tasks if not isinstance(outcomes.get(task.key), Result)]
        if missing:  # A baseline needs the fewest tests, and any needs as many as another.
            self._check_repeats(next(iter(self.methods)), ALPHA)
        records = self._start(plan, missing, workers, client)
        if store:
            store.write_plan(plan)
        done = len(tasks) - len(missing)
        try:
            with (
                closing(records),
                self._measuring(plan, measured, store) as measure,
                progress_bar(done, len(tasks), progress) as advance,
            ):
                for task in tasks:
                    measure(task, outcomes.get(task.key))
                for task, text in records:
                    outcome, measured[task.key] = record.decode(text, task.key)
                    outcomes[task.key] = outcome
                    if store:
                        self._unsaved[task.key] = text
                        self._save(store)
                    measure(task, outcome)
                    advance(isinstance(outcome, record.Failure))
        except KeyboardInterrupt:
            if store:
                self._save(store)
            where = store.folder if store else "the experiment's .results"
            raise KeyboardInterrupt(f"{len(outcomes)} of {len(tasks)} runs are kept in {where}") from None
        finally:
            self.results = Results(plan, outcomes, measured)
        return self.results

    def _check_repeats(self, baseline: str | None, alpha: float) -> int:
        tests = len(self.problems) * len(pairs_to_test(list(self.methods), baseline))
        needed = repeats_needed(tests, alpha)
        if tests and self.repeats < needed:
            warnings.warn(
                f"Too few repeats: with {self.repeats}, no test on one problem can reach the {alpha:g} "
                f"level. Holm's correction for {tests} of them needs repeats={needed} or more.",
                stacklevel=3,
            )
        return needed

    @contextmanager
    def _measuring(
        self, plan: Plan, measured: dict[str, record.Measured], store: Store | None
    ) -> Iterator[Callable[[Task, record.Outcome | None], None]]:
        """A function that adds the measures which a run lacks to ``measured``, and to its record."""
        identities = plan.measures or {}
        measurer = Measurer(self.measures, identities, self.problems)

        def measure(task: Task, outcome: record.Outcome | None) -> None:
            if isinstance(outcome, Result) and (new := measurer.missing(task, outcome, measured[task.key])):
                measured[task.key] |= new
                if store:
                    store.write_measured(task.key, measured[task.key])

        with preserving([(self.measures[name], digest) for name, digest in identities.items()]):
            yield measure

    def _plan(self, last_seed: int | None) -> Plan:
        seed = last_seed if self.seed is None else self.seed
        if seed is None:
            seed = secrets.randbits(48)
        return Plan(
            problems={name: _problem_entry(problem) for name, problem in self.problems.items()},
            methods={str(name): _method_entry(name, method) for name, method in self.methods.items()},
            stop=_entry(self.stop),
            code=our_code(),
            repeats=int(self.repeats),
            seed=int(seed),
            references=self.references,
            best_known=self.best_known,
            format=FORMAT,
            measures={name: identity(measure) for name, measure in self.measures.items()},
        )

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
        from permclust.experiment.running.cluster import run_on_dask

        return run_on_dask(tasks, batch_of, client)

    def _run_here(self, plan: Plan, tasks: list[Task]) -> Generator[tuple[Task, bytes], None, None]:
        if not tasks:
            return
        identities: list[tuple[object, str]] = []
        for name, method in self.methods.items():
            identities.append((method, plan.methods[name]["identity"]))
        for name, problem in self.problems.items():
            identities.append((problem.settings, plan.problems[name]["identity"]))
        refresh_memoised([value for value, _ in identities])
        with preserving(identities):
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


def _problem_entry(problem: Problem) -> dict[str, Any]:
    data = Fingerprint([type(problem), problem.X]).digest
    return _entry(problem.settings, shape=problem.X.shape, data=data)


def _method_entry(name: str, method: Any) -> dict[str, Any]:
    entry = _entry(method, algorithm="default" if method is None else checks.name_of(method))
    return entry | {"grid": name.settings} if isinstance(name, GridName) else entry


def _entry(settings: object, **facts: object) -> dict[str, Any]:
    return {"identity": identity(settings), **facts, "settings": describe_fields(settings)}
