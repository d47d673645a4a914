"""Turns runs into tidy tables."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from permclust.experiment.plan import Plan, Task
from permclust.experiment.record import Failure, Outcome
from permclust.result import Improvement, Result

Runs = list[tuple[Task, Outcome]]
_RUN = ["problem", "method", "repeat"]
_MEASURES = ["score", "n_clusters", "evaluations", "seconds", "iterations", "stop_reason"]


def table(plan: Plan, runs: Runs) -> pd.DataFrame:
    """One row a run."""
    from permclust.datasets import agreement

    references = {name: list(np.array(labelings)) for name, labelings in plan.references.items()}

    @lru_cache(maxsize=64)  # Repeats often end in the same partition.
    def agree(problem: str, labels: bytes) -> tuple[float, bool]:
        return agreement(np.frombuffer(labels, dtype=np.int64), references[problem])

    rows = []
    for task, outcome in runs:
        row: dict[str, Any] = {name: getattr(task, name) for name in (*_RUN, "seed")}
        if isinstance(outcome, Failure):
            row["error"] = outcome.error
        else:
            row |= {name: getattr(outcome, name) for name in _MEASURES}
            row["operator_calls"] = ", ".join(f"{name}: {n.calls}" for name, n in outcome.operators.items())
            if task.problem in references:
                ari, right_k = agree(task.problem, outcome.labels.tobytes())
                row |= {"ari": ari, "right_k": float(right_k)}
        rows.append(row)
    truth = ["ari", "right_k"] if references else []
    return pd.DataFrame(rows, columns=[*_RUN, "seed", *_MEASURES, *truth, "operator_calls", "error"])


def summary(runs: pd.DataFrame) -> pd.DataFrame:
    """One row for each problem and method of the table ``runs``."""
    spread = {name: ("score", name) for name in ("mean", "std", "min", "median", "max")}
    means = ["n_clusters", "ari", "right_k", "evaluations", "seconds"]
    columns = {"runs": ("score", "count"), "failed": ("error", "count"), **spread}
    columns |= {name: (name, "mean") for name in means if name in runs}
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
    rows = [
        (task.problem, task.method, task.repeat, step.evaluations, step.seconds, step.score)
        for task, result in _finished(runs)
        for step in (*result.history, Improvement(result.evaluations, result.score, 0, result.seconds))
    ]
    return pd.DataFrame(rows, columns=[*_RUN, "evaluations", "seconds", "score"])


def failures(runs: Runs) -> pd.DataFrame:
    """One row a failed run."""
    rows = [
        (task.problem, task.method, task.repeat, task.seed, outcome.error, outcome.traceback)
        for task, outcome in runs
        if isinstance(outcome, Failure)
    ]
    return pd.DataFrame(rows, columns=[*_RUN, "seed", "error", "traceback"])


def _finished(runs: Runs) -> Iterator[tuple[Task, Result]]:
    return ((task, outcome) for task, outcome in runs if isinstance(outcome, Result))
