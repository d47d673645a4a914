"""Turns runs into tidy tables."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import compress, groupby
from typing import Any

import numpy as np
import pandas as pd

from permclust.experiment.analysis.hypervolume import hypervolumes
from permclust.experiment.analysis.samples import ROUNDING
from permclust.experiment.plan import Plan, Task
from permclust.experiment.record import Failure, Measured, Outcome
from permclust.result import Result

Runs = list[tuple[Task, Outcome]]
_RUN = ["problem", "method", "repeat"]
_FROM_RESULT = ["score", "n_clusters", "evaluations", "seconds", "iterations", "stop_reason"]
_OBJECTIVE = ["objective", "minimised", "value", "feasible"]
_COUNTS = {"runs": ("value", "count"), "failed": ("error", "count"), "infeasible": ("infeasible", "sum")}
_STATISTICS = ["mean", "std", "min", "median", "max"]
#: The columns that the table has only if some run has them.
_OF_TRUTH, _OF_VALUE = ["ari", "right_k"], ["score_error", "gap", "hypervolume"]
_LAST = ["operator_calls", "error"]
#: The names that the table and the summary may use, and that a measure or a grid's setting therefore cannot.
RESERVED = frozenset(
    [
        *_RUN,
        "seed",
        *_FROM_RESULT,
        *_OF_TRUTH,
        *_OBJECTIVE,
        *_OF_VALUE,
        *_LAST,
        "better",
        *_COUNTS,
        *_STATISTICS,
    ]
)


def table(plan: Plan, runs: Runs, measured: dict[str, Measured]) -> pd.DataFrame:
    """One row a run."""
    from permclust.datasets import agreement

    references = {name: list(np.array(labelings)) for name, labelings in plan.references.items()}
    best_known = plan.best_known or {}

    @lru_cache(maxsize=64)  # Repeats often end in the same partition.
    def agree(problem: str, labels: bytes) -> tuple[float, bool]:
        return agreement(np.frombuffer(labels, dtype=np.int64), references[problem])

    def cells_of(problem: str, result: Result) -> dict[str, Any]:
        cells = {name: getattr(result, name) for name in (*_FROM_RESULT, *_OBJECTIVE, "score_error")}
        calls = [f"{name}: {count.calls}" for name, count in result.operators.items()]
        cells["operator_calls"] = ", ".join(calls)
        if problem in references:
            ari, right_k = agree(problem, result.labels.tobytes())
            cells.update(ari=ari, right_k=float(right_k))
        if problem in best_known:
            cells["gap"] = _gap(result.score, result, best_known[problem])
        return cells

    measures, settings, volumes = plan.measures or {}, _grid_settings(plan), _hypervolumes(runs)
    rows = []
    for task, outcome in runs:
        row = {name: getattr(task, name) for name in (*_RUN, "seed")}
        row |= {column: values.get(task.method, np.nan) for column, values in settings.items()}
        if isinstance(outcome, Failure):
            row["error"] = outcome.error
        else:
            row |= cells_of(task.problem, outcome)
            row["hypervolume"] = volumes.get(task.key, np.nan)
            own = measured.get(task.key, {})
            row |= {name: own.get(identity, np.nan) for name, identity in measures.items()}
        rows.append(row)
    truth = _OF_TRUTH if references else []
    is_estimated = any(row.get("score_error") for row in rows)
    of_value = compress(_OF_VALUE, [is_estimated, best_known, volumes])
    columns = [*_RUN, "seed", *settings, *_FROM_RESULT, *truth, *_OBJECTIVE, *of_value, *measures, *_LAST]
    # Pandas' own booleans can be missing, as they are for a failed run, and still select rows.
    return pd.DataFrame(rows, columns=columns).astype({"minimised": "boolean", "feasible": "boolean"})


def summary(plan: Plan, runs: pd.DataFrame) -> pd.DataFrame:
    """One row for each problem and method of the table ``runs``."""
    runs = runs.assign(
        better=runs["minimised"].astype(object).map({True: "lower", False: "higher"}),
        infeasible=~runs["feasible"].fillna(True).astype(bool),
    )
    columns = {name: (name, "first") for name in (*_grid_settings(plan), "objective", "better")}
    columns |= _COUNTS | {statistic: ("value", statistic) for statistic in _STATISTICS}
    for name in (*_OF_VALUE, "n_clusters", *_OF_TRUTH, *(plan.measures or {}), "evaluations", "seconds"):
        if name in runs:
            columns[name] = (name, "mean")
    groups = runs.groupby(["problem", "method"], sort=False)
    return pd.DataFrame(
        {name: groups[source].agg(how) for name, (source, how) in columns.items()}
    ).reset_index()


def operators(runs: Runs) -> pd.DataFrame:
    """Each operator's calls and improvements, summed over the repeats."""
    rows = [
        (task.problem, task.method, name, count.calls, count.improvements)
        for task, result in _finished(runs)
        for name, count in result.operators.items()
    ]
    counts = pd.DataFrame(rows, columns=["problem", "method", "operator", "calls", "improvements"])
    return counts.groupby(["problem", "method", "operator"], sort=False).sum().reset_index()


def traces(plan: Plan, runs: Runs) -> pd.DataFrame:
    """One row an improvement, and one for each run's end."""
    best_known = plan.best_known or {}
    rows = []
    for task, result in _finished(runs):
        run = (task.problem, task.method, task.repeat)
        steps = [(step.evaluations, step.seconds, step.score) for step in result.history]
        steps.append((result.evaluations, result.seconds, result.score))
        for evaluations, seconds, score in steps:
            value = -score if result.minimised else score
            objective = (result.objective, result.minimised, value, result.feasible)
            gap = _gap(score, result, best_known[task.problem]) if task.problem in best_known else np.nan
            rows.append((*run, evaluations, seconds, score, *objective, gap))
    steps_table = pd.DataFrame(rows, columns=[*_RUN, "evaluations", "seconds", "score", *_OBJECTIVE, "gap"])
    return steps_table if best_known else steps_table.drop(columns="gap")


def failures(runs: Runs) -> pd.DataFrame:
    """One row a failed run."""
    rows = [
        (task.problem, task.method, task.repeat, task.seed, outcome.error, outcome.traceback)
        for task, outcome in runs
        if isinstance(outcome, Failure)
    ]
    return pd.DataFrame(rows, columns=[*_RUN, "seed", "error", "traceback"])


def _grid_settings(plan: Plan) -> dict[str, dict[str, Any]]:
    """For each column that a grid adds, the value of each method that has one."""
    columns: dict[str, dict[str, Any]] = {}
    for method, entry in plan.methods.items():
        for setting, value in entry.get("grid", {}).items():
            is_taken = setting in RESERVED or setting in (plan.measures or {})
            columns.setdefault(f"grid_{setting}" if is_taken else setting, {})[method] = value
    return columns


def _hypervolumes(runs: Runs) -> dict[str, float]:
    """By key, for the runs on problems with several objectives."""
    volumes: dict[str, float] = {}
    for _, own in groupby(_finished(runs), lambda run: run[0].problem):
        fronts = {
            task.key: np.array([member.scores for member in result.front])
            for task, result in own
            if result.front
        }
        if fronts:
            volumes.update(zip(fronts, hypervolumes(list(fronts.values())), strict=True))
    return volumes


def _gap(score: float, result: Result, best_known: float) -> float:
    """How far a score of ``result`` falls short of the best known value, in per cent; below 0 if better."""
    shortfall = (-best_known if result.minimised else best_known) - score
    share = shortfall / abs(best_known)
    return 0.0 if abs(share) <= ROUNDING else 100 * share


def _finished(runs: Runs) -> Iterator[tuple[Task, Result]]:
    return ((task, outcome) for task, outcome in runs if isinstance(outcome, Result))
