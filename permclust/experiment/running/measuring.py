"""Takes the user's measures of finished runs."""

import numbers
import warnings
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import lru_cache

import numpy as np

from permclust.experiment.plan import Task
from permclust.experiment.record import Measured
from permclust.experiment.running.afresh import measured_afresh, refresh_memoised
from permclust.problem import Problem
from permclust.result import Result

Measure = Callable[[Problem, Result], float]


class Measurer:
    """Measures runs in the calling process, so a stored run and a worker's are measured alike."""

    def __init__(
        self, measures: Mapping[str, Measure], identities: Mapping[str, str], problems: Mapping[str, Problem]
    ) -> None:
        refresh_memoised(list(measures.values()))
        self._measures, self._identities = measures, identities
        # Runs arrive by problem, and overlap only where one problem gives way to the next.
        self._problem = lru_cache(maxsize=2)(lambda name: measured_afresh(problems[name]))
        self._warned_of: set[str] = set()

    def missing(self, task: Task, result: Result, known: Measured) -> Measured:
        """The measures of a run that are not yet ``known``. One that fails is left out, with a warning."""
        taken = {}
        for name, identity in self._identities.items():
            if identity in known:
                continue
            try:
                problem = self._problem(task.problem)
                with_data = replace(result, measured=problem.space.kept)  # So that it has an order.
                taken[identity] = _number(self._measures[name](problem, with_data))
            except Exception as error:
                self._warn(name, task, error)
        return taken

    def _warn(self, name: str, task: Task, error: Exception) -> None:
        if name not in self._warned_of:
            self._warned_of.add(name)
            warnings.warn(
                f"The measure {name!r} is missing wherever it fails, as on repeat {task.repeat} of "
                f"{task.method!r} on {task.problem!r}: {type(error).__name__}: {error}",
                stacklevel=2,
            )


def _number(value: object) -> float:
    if isinstance(value, np.generic | np.ndarray) and value.ndim == 0:
        value = value.item()
    if not isinstance(value, numbers.Real):
        raise TypeError(f"a measure must return one number, not {type(value).__name__}")
    return float(value)
