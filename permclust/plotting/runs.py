"""Reads a table of traces, which has a row for each improvement and one for each run's end."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pandas as pd

Cost = Literal["evaluations", "seconds"]
Floats = NDArray[np.float64]

#: The columns that a table from other software may leave out.
_DEFAULTS = {"objective": "score", "minimised": False, "feasible": True}


@dataclass(frozen=True)
class Run:
    """A run's rising costs, and its best score at each. If it became feasible, it starts there."""

    problem: Hashable
    costs: Floats
    scores: Floats
    feasible: bool

    def best_at(self, costs: Floats) -> Floats:
        """The best score at each of ``costs``, none of which is before the start."""
        return self.scores[self.costs.searchsorted(costs, side="right") - 1]

    def costs_to_reach(self, targets: Floats) -> Floats:
        """When each target score was first reached by something feasible; infinite if never."""
        if not self.feasible:
            return np.full(len(targets), np.inf)
        return np.append(self.costs, np.inf)[self.scores.searchsorted(targets)]


def checked(traces: "pd.DataFrame", by: str) -> "pd.DataFrame":
    """``traces`` with every optional column, if they can be drawn against ``by``."""
    if by not in ("evaluations", "seconds"):
        raise ValueError(f"by must be 'evaluations' or 'seconds', not {by!r}")
    missing = [column for column in ("problem", "method", "repeat", by, "score") if column not in traces]
    if missing:
        raise ValueError(f"traces lack the columns {missing}")
    if traces.empty:
        raise ValueError("traces hold no run to draw")
    if not np.isfinite(traces[[by, "score"]].to_numpy(np.float64)).all():
        raise ValueError(f"traces hold a score or a number of {by} that is not finite")
    return traces.assign(**{name: value for name, value in _DEFAULTS.items() if name not in traces})


def as_gaps(traces: "pd.DataFrame") -> "pd.DataFrame":
    """Checked ``traces`` in which the objective is the gap, in per cent.

    On a problem that has no gaps, they are measured to the best feasible score in ``traces``.
    """
    gaps = traces["gap"].to_numpy(np.float64, copy=True) if "gap" in traces else np.full(len(traces), np.nan)
    is_known = ~np.isnan(gaps)
    scores, feasible = traces["score"].to_numpy(np.float64), traces["feasible"].to_numpy(bool)
    for problem, rows in traces.groupby("problem", observed=True).indices.items():
        if is_known[rows].all():
            continue
        best = scores[rows[feasible[rows]] if feasible[rows].any() else rows].max()
        if best == 0:
            raise ValueError(f"the best value on {problem!r} is 0, and a gap cannot be a percentage of 0")
        gaps[rows] = 100 * (best - scores[rows]) / abs(best)
    source = "known" if is_known.all() else "known or found" if is_known.any() else "found"
    return traces.assign(score=-gaps, minimised=True, objective=f"gap to the best {source}, %")


def chosen(traces: "pd.DataFrame", methods: Iterable[Any] | None) -> list[Any]:
    """The checked names of the methods to draw; by default all, in their order of appearance."""
    known = list(traces["method"].unique())
    if methods is None:
        return known
    names = [methods] if isinstance(methods, str) else list(dict.fromkeys(methods))
    if not names or any(name not in known for name in names):
        raise ValueError(f"methods must be one or more of those with finished runs, {known}, not {names}")
    return names


def by_method(traces: "pd.DataFrame", by: str) -> dict[Any, list[Run]]:
    """The runs in checked ``traces``, with the methods in their order of appearance."""
    scores = traces["score"].to_numpy(np.float64)
    feasible = traces["feasible"].to_numpy(bool)
    costs = traces[by].to_numpy(np.float64)
    costs = np.maximum(costs, costs[costs > 0].min(initial=1))  # A logarithmic axis has no 0.
    methods: dict[Any, list[Run]] = {method: [] for method in traces["method"].unique()}
    runs = traces.groupby(["problem", "method", "repeat"], observed=True)
    for (problem, method, _), rows in runs.indices.items():
        rows = rows[costs[rows].argsort(kind="stable")]
        became_feasible = bool(feasible[rows].any())
        if became_feasible:
            rows = rows[feasible[rows]]
        best_so_far = np.maximum.accumulate(scores[rows])
        methods[method].append(Run(problem, costs[rows], best_so_far, became_feasible))
    return methods
