"""What an experiment returns: its runs, and the tables, tests and plots made from them."""

import os
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import pandas as pd

from permclust._support import atomic
from permclust.experiment.analysis import export, frames, iohanalyzer, pairwise, ranking, samples
from permclust.experiment.analysis.pairwise import ALPHA
from permclust.experiment.analysis.paper_table import PaperTable, paper_table
from permclust.experiment.analysis.report import Report
from permclust.experiment.analysis.samples import Better
from permclust.experiment.plan import Plan
from permclust.experiment.record import Failure, Measured, Outcome
from permclust.experiment.storage.store import Store
from permclust.result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes

File = str | os.PathLike[str]
Cost = Literal["evaluations", "seconds"]


class Results:
    """The runs of an experiment. `Experiment.run` and `load_results` make these.

    Attributes
    ----------
    seed
        The experiment's seed.
    missing
        How many runs have not been made yet.
    plan
        The names and settings of the problems, the methods and the stop.
    """

    def __init__(
        self, plan: Plan, outcomes: dict[str, Outcome], measured: dict[str, Measured] | None = None
    ) -> None:
        tasks = plan.tasks()
        self._runs = [(task, outcomes[task.key]) for task in tasks if task.key in outcomes]
        self._named = {(task.problem, task.method, task.repeat): outcome for task, outcome in self._runs}
        self._measured = measured or {}
        self.plan = plan
        self.seed = plan.seed
        self.missing = len(tasks) - len(self._runs)

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Tables that were pickled with the runs may lack today's columns, so they are made again.
        outcomes = {task.key: outcome for task, outcome in state["_runs"]}
        Results.__init__(self, state["plan"], outcomes, state.get("_measured"))

    @cached_property
    def table(self) -> pd.DataFrame:
        """One row a run, by problem and method as they were given, and then by repeat."""
        return frames.table(self.plan, self._runs, self._measured)

    @cached_property
    def traces(self) -> pd.DataFrame:
        """One row for each new best score, and one for each run's end."""
        return frames.traces(self.plan, self._runs)

    @cached_property
    def operators(self) -> pd.DataFrame:
        """Each operator's calls and improvements, summed over the repeats."""
        return frames.operators(self._runs)

    @cached_property
    def failures(self) -> pd.DataFrame:
        """One row for each failed run, with its traceback."""
        return frames.failures(self._runs)

    def result(self, problem: str, method: str, repeat: int = 0) -> Result:
        """The whole result of one run, with its labels and permutation."""
        outcome = self._named.get((problem, method, repeat))
        if not isinstance(outcome, Result):
            why = f"failed: {outcome.error}" if isinstance(outcome, Failure) else "is not among the runs"
            raise ValueError(f"repeat {repeat} of {method!r} on {problem!r} {why}")
        return outcome

    def summary(self) -> pd.DataFrame:
        """For each problem and method: the spread of the values, and the means of the other columns."""
        return frames.summary(self.plan, self.table)

    def compare(
        self,
        value: str | None = None,
        baseline: str | None = None,
        by: Literal["repeat", "problem"] = "repeat",
        alpha: float = ALPHA,
        *,
        better: Better | None = None,
    ) -> pd.DataFrame:
        """Two-sided Wilcoxon tests, exact for up to 100 repeats, with Holm's correction over the whole table.

        Parameters
        ----------
        value
            The column to compare. By default "hypervolume" for a problem with several objectives, and
            otherwise "value", the objective in its own direction. Higher is better for "score", "ari" and
            "right_k", and lower for "gap", "evaluations" and "seconds". For the value, the score, the gap
            and the hypervolume, a feasible run beats an infeasible one.
        baseline
            A method to test each of the others against. By default, every pair is tested.
        by
            "repeat" tests the runs on each problem, by the rank-sum test. "problem" pairs the problems'
            means, by the signed-rank test.
        alpha
            The level of the verdicts.
        better
            Which end of a measure is better: by default "higher", or else "lower".

        Returns
        -------
        DataFrame
            One row a test of ``method`` and ``against``. ``difference`` is the first's mean less the
            second's. ``rank_biserial`` is above 0, and ``a12`` above 0.5, where the first is better.
        """
        return pairwise.compare(self._samples(value, better), baseline, by, alpha)

    def ranks(
        self, value: str | None = None, alpha: float = ALPHA, *, better: Better | None = None
    ) -> ranking.Ranking:
        """Friedman ranks of the methods' means on each problem; with one problem, within each repeat.

        A greater share of feasible runs counts before the mean. A method with no finished run is left
        out, and then any problem that some method lacks. The arguments are those of `compare`.
        """
        return ranking.rank(self._samples(value, better), alpha)

    def to_csv(self, path: File | None = None, table: pd.DataFrame | None = None) -> str:
        """``table``, by default that of the runs, as CSV. It is also written to ``path``, if given."""
        return _written(path, export.csv(self.table if table is None else table))

    def to_markdown(
        self,
        path: File | None = None,
        table: pd.DataFrame | None = None,
        *,
        value: str | None = None,
        baseline: str | None = None,
        alpha: float = ALPHA,
        better: Better | None = None,
    ) -> str:
        """A table as Markdown, with the arguments of `to_latex`."""
        return _written(path, export.markdown(self._to_print(table, value, better, baseline, alpha)))

    def to_latex(
        self,
        path: File | None = None,
        table: pd.DataFrame | None = None,
        *,
        value: str | None = None,
        baseline: str | None = None,
        alpha: float = ALPHA,
        better: Better | None = None,
    ) -> str:
        """A table as LaTeX, for the booktabs package.

        Parameters
        ----------
        path
            A file to write it to as well.
        table
            Any table. By default the one that papers print: problems by methods, mean ± standard
            deviation, the best in bold and significance marked.
        value, baseline, alpha, better
            For the default table, as for `compare`. With a baseline, + and − mark what is significantly
            better and worse than it. Without one, * marks what is significantly worse than the best.
        """
        return _written(path, export.latex(self._to_print(table, value, better, baseline, alpha)))

    def to_iohanalyzer(self, path: File | None = None) -> str:
        """The traces as a CSV that IOHanalyzer imports. It is also written to ``path``, if given."""
        sizes = {name: problem["shape"][0] for name, problem in self.plan.problems.items()}
        return self.to_csv(path, iohanalyzer.table(self.traces, sizes))

    def plot_convergence(
        self,
        problem: str | None = None,
        by: Cost = "evaluations",
        ax: "Axes | None" = None,
        *,
        value: Literal["value", "gap"] = "value",
        methods: Iterable[str] | None = None,
    ) -> "Axes":
        """Each method's best value or gap as the budget is spent, on one problem or by default on all.

        The other arguments are those of `plotting.convergence`.
        """
        from permclust import plotting

        names = list(self.plan.problems)
        if problem is not None and problem not in names:
            raise ValueError(f"problem must be one of {names}, not {problem!r}")
        traces = self.traces if problem is None else self.traces[self.traces["problem"] == problem]
        return plotting.convergence(traces, by=by, ax=ax, value=value, methods=methods)

    def plot_ecdf(self, targets: Any = None, by: Cost = "evaluations", ax: "Axes | None" = None) -> "Axes":
        """The share of target values that each method has reached as the budget is spent."""
        from permclust import plotting

        return plotting.ecdf(self.traces, targets=targets, by=by, ax=ax)

    def plot_ranks(
        self,
        value: str | None = None,
        alpha: float = ALPHA,
        ax: "Axes | None" = None,
        *,
        better: Better | None = None,
    ) -> "Axes":
        """The critical-difference diagram of `ranks`."""
        from permclust import plotting

        found = self.ranks(value, alpha, better=better)
        if len(found.ranks) < 2:
            raise ValueError(str(found))
        return plotting.critical_difference(found.ranks, found.critical_difference, ax=ax)

    def report(self, path: File = "report.html") -> None:
        """Write the tables and plots as one HTML file that needs no other."""
        _written(path, self._report().html(self.traces))

    def _samples(self, value: str | None, better: Better | None) -> pd.DataFrame:
        return samples.of(self.table, value, better, self.plan.measures or ())

    def _report(self) -> Report:
        return Report(self.plan, self.table, self.operators, self.failures, self.missing)

    def _to_print(
        self,
        table: pd.DataFrame | None,
        value: str | None,
        better: Better | None,
        baseline: str | None,
        alpha: float,
    ) -> pd.DataFrame | PaperTable:
        if table is None:
            return paper_table(self._samples(value, better), baseline, alpha)
        if value not in (None, "value") or better is not None or baseline is not None:
            raise ValueError(
                "value, better and baseline lay out the default table; give them or table, not both"
            )
        return table

    def __str__(self) -> str:
        return self._report().text()

    def __repr__(self) -> str:
        return f"Results(runs={len(self._runs)}, failed={len(self.failures)}, missing={self.missing})"


def load_results(folder: File) -> Results:
    """The results of the latest call to `Experiment.run` on ``folder``, even one still under way.

    It reads JSON only, and needs neither the data nor the code of the methods.
    """
    store = Store(folder)
    plan = store.read_plan()
    return Results(plan, *store.read(plan.tasks()))


def _written(path: File | None, text: str) -> str:
    if path is not None:
        with atomic.replacing(path) as file:
            file.write(text.encode(errors="backslashreplace"))
    return text
