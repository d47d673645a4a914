"""Lays out traces for IOHanalyzer's ``read_pure_csv``."""

import pandas as pd

_COLUMNS = ["neval", "fval", "fname", "algname", "dim", "run"]


def table(traces: pd.DataFrame, sizes: dict[str, int]) -> pd.DataFrame:
    """``traces`` in that reader's columns, and a column ``feasible`` if some runs never were.

    The reader takes a run to have ended at the first evaluation count that another run has and it
    lacks. So all repeats of a method on a problem are written at the same counts.
    """
    parts = []
    for (problem, method), steps in traces.groupby(["problem", "method"], sort=False):
        part = _at_the_same_counts(steps)
        parts.append(part.assign(fname=problem, algname=method, dim=sizes[problem]))
    if not parts:
        return pd.DataFrame(columns=_COLUMNS)
    whole = pd.concat(parts)
    return whole[_COLUMNS] if whole["feasible"].all() else whole[[*_COLUMNS, "feasible"]]


def _at_the_same_counts(steps: pd.DataFrame) -> pd.DataFrame:
    ends_feasible = steps.groupby("repeat")["feasible"].any()
    # The reader keeps a run's best value, so it must not see those that a feasible one replaced.
    steps = steps[steps["feasible"] == steps["repeat"].map(ends_feasible)]
    best = steps.pivot_table("value", "evaluations", "repeat", aggfunc="last").ffill().dropna()
    long = best.melt(value_name="fval", ignore_index=False).reset_index()
    long["neval"] = long["evaluations"].clip(lower=1)
    long["run"] = long["repeat"] + 1
    long["feasible"] = long["repeat"].map(ends_feasible)
    return long.drop_duplicates(["neval", "run"], keep="last")
