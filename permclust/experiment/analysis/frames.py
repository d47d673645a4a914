"""Turns runs into tidy tables."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from permclust.experiment.analysis.samples import ROUNDING
from permclust.experiment.plan import Plan, Task
from permclust.experiment.record import Failure, Outcome
from permclust.result import Result

Runs = list[tuple[Task, Outcome]]
_RUN = ["problem", "method", "repeat"]
_MEASURES = ["score", "n_clusters", "evaluations", "seconds", "iterations", "stop_reason"]
_OBJECTIVE = ["objective", "minimised", "value", "feasible"]


def table(plan: Plan, runs: Runs) -> pd.DataFrame:
    """One row a run."""
    from permclust.datasets import agreement

    references = {name: list(np.array(labelings)) for name, labelings in plan.references.items()}
    best_known = plan.best_known or {}

    @lru_cache(maxsize=64)  # Repeats often end in the same partition.
    def agree(problem: str, labels: bytes) -> tuple[float, bool]:
        return agreement(np.frombuffer(labels, dtype=np.int64), references[problem])

    def measured(problem: str, result: Result) -> dict[str, Any]:
        cells = {name: getattr(result, name) for name in (*_MEASURES, *_OBJECTIVE, "score_error")}
        calls = [f"{name}: {count.calls}" for name, count in result.operators.items()]
        cells["operator_calls"] = ", ".join(calls)
        if problem in references:
            ari, right_k = agree(problem, result.labels.tobytes())
            cells.update(ari=ari, right_k=float(right_k))
        if problem in best_known:
            cells["gap"] = _gap(result, best_known[problem])
        return cells

    rows = []
    for task, outcome in runs:
        row = {name: getattr(task, name) for name in (*_RUN, "seed")}
        if isinstance(outcome, Failure):
            row["error"] = outcome.error
        else:
            row |= measured(task.problem, outcome)
        rows.append(row)
    truth = ["ari", "right_k"] if references else []
    gap = ["gap"] if best_known else []
    estimated = ["score_error"] if any(row.get("score_error") for row in rows) else []
    columns = [*_RUN, "seed", *_MEASURES, *truth, *_OBJECTIVE, *estimated, *gap, "operator_calls", "error"]
    # Pandas' own booleans can be missing, as they are for a failed run, and still select rows.
    return pd.DataFrame(rows, columns=columns).astype({"minimised": "boolean", "feasible": "boolean"})


def summary(runs: pd.DataFrame) -> pd.DataFrame:
    """One row for each problem and method of the table ``runs``."""
    runs = runs.assign(
        better=runs["minimised"].astype(object).map({True: "lower", False: "higher"}),
        infeasible=~runs["feasible"].fillna(True).astype(bool),
    )
    columns = {
        "objective": ("objective", "first"),
        "better": ("better", "first"),
        "runs": ("value", "count"),
        "failed": ("error", "count"),
        "infeasible": ("infeasible", "sum"),
    }
    for statistic in ("mean", "std", "min", "median", "max"):
        columns[statistic] = ("value", statistic)
    for name in ("score_error", "gap", "n_clusters", "ari", "right_k", "evaluations", "seconds"):
        if name in runs:
            columns[name] = (name, "mean")
    return runs.groupby(["problem", "method"], sort=False).agg(**columns).reset_index()


def operators(runs: Runs) -> pd.DataFrame:
    """Each operator's calls and improvements, summed over the repeats."""
    rows = [
        (task.problem, task.method, name, count.calls, count.improvements)
        for task, result in _finished(runs)
        for name, count in result.operators.items()
    ]
    counts = pd.DataFrame(rows, columns=["problem", "method", "operator", "calls", "improvements"])
    return counts.groupby(["problem", "method", "operator"], sort=False).sum().reset_index()


def traces(runs: Runs) -> pd.DataFrame:
    """One row an improvement, and one for each run's end."""
    rows = []
    for task, result in _finished(runs):
        run = (task.problem, task.method, task.repeat)
        steps = [(step.evaluations, step.seconds, step.score) for step in result.history]
        steps.append((result.evaluations, result.seconds, result.score))
        for evaluations, seconds, score in steps:
            value = -score if result.minimised else score
            objective = (result.objective, result.minimised, value, result.feasible)
            rows.append((*run, evaluations, seconds, score, *objective))
    return pd.DataFrame(rows, columns=[*_RUN, "evaluations", "seconds", "score", *_OBJECTIVE])


def failures(runs: Runs) -> pd.DataFrame:
    """One row a failed run."""
    rows = [
        (task.problem, task.method, task.repeat, task.seed, outcome.error, outcome.traceback)
        for task, outcome in runs
        if isinstance(outcome, Failure)
    ]
    return pd.DataFrame(rows, columns=[*_RUN, "seed", "error", "traceback"])


def _gap(result: Result, best_known: float) -> float:
    """How far a result falls short of the best known value, in per cent. Below 0 it is better."""
    shortfall = result.value - best_known if result.minimised else best_known - result.value
    share = shortfall / abs(best_known)
    return 0.0 if abs(share) <= ROUNDING else 100 * share


def _finished(runs: Runs) -> Iterator[tuple[Task, Result]]:
    return ((task, outcome) for task, outcome in runs if isinstance(outcome, Result))
