"""Checks what an experiment is given, before any run is made."""

import inspect
from collections.abc import Mapping
from typing import Any

import numpy as np

from permclust._support import checks
from permclust._support.labels import as_labels
from permclust.experiment.analysis.frames import RESERVED
from permclust.experiment.running.measuring import Measure
from permclust.experiment.testbed import BEST_KNOWN
from permclust.problem import Problem


def problems(given: Mapping[str, Problem]) -> dict[str, Problem]:
    """A checked copy of the problems."""
    for name, problem in _named("problems", given).items():
        if not isinstance(problem, Problem):
            raise TypeError(f"problems[{name!r}] must be a Problem, not {type(problem).__name__}")
    return dict(given)


def methods(given: Mapping[str, Any]) -> dict[str, Any]:
    """A checked copy of the methods."""
    for name, method in _named("methods", given).items():
        runs = callable(getattr(method, "run", None)) and not isinstance(method, type)
        if method is not None and not runs:
            raise TypeError(f"methods[{name!r}] must be an algorithm, such as TabuSearch(), not {method!r}")
    return dict(given)


def references(given: Mapping[str, Any] | None, known: dict[str, Problem]) -> dict[str, list[list[int]]]:
    """For each problem that has any, its labelings numbered from 0, with -1 for noise."""
    checked = {}
    for name, labels in _by_problem("references", given, known).items():
        try:
            several = np.ndim(next(iter(labels), 0)) > 0
            labelings = labels if several else [labels]
            checked[name] = [as_labels(labeling, known[name].n_rows)[0].tolist() for labeling in labelings]
        except (TypeError, ValueError) as error:
            raise ValueError(f"references[{name!r}]: {error}") from None
    return checked


def best_known(given: Mapping[str, float] | None, known: dict[str, Problem]) -> dict[str, float]:
    """For each problem that has one, its best known value. The testbed's values serve for any part of it."""
    if isinstance(given, Mapping) and not known.keys().isdisjoint(given):
        given = {name: value for name, value in given.items() if name in known or name not in BEST_KNOWN}
    checked = {}
    for name, value in _by_problem("best_known", given, known).items():
        checks.number(f"best_known[{name!r}]", value)
        if value == 0:
            raise ValueError(f"best_known[{name!r}] is 0, and a gap cannot be a percentage of 0")
        checked[name] = float(value)
    return checked


def measures(given: Mapping[str, Measure] | None) -> dict[str, Measure]:
    """A checked copy of the measures."""
    if given is None or given == {}:
        return {}
    for name, measure in _named("measures", given).items():
        if name in RESERVED:
            raise ValueError(f"the tables already have a column {name!r}; give the measure another name")
        if not _takes_two_arguments(measure):
            raise TypeError(f"measures[{name!r}] must be a function f(problem, result), not {measure!r}")
    return dict(given)


def place(workers: int, client: object) -> None:
    """Refuse anything but a number of workers or a Dask client."""
    checks.whole("workers", workers, 1)
    if client is not None and not hasattr(client, "scheduler_info"):
        raise TypeError(f"client must be a dask.distributed.Client, not {client!r}")
    if client is not None and workers != 1:
        raise ValueError("give workers or client, not both: a cluster has its own workers")


def _takes_two_arguments(function: Any) -> bool:
    try:
        inspect.signature(function).bind(None, None)
    except TypeError:
        return False
    except ValueError:  # A compiled function may not tell.
        pass
    return True


def _by_problem(what: str, given: Mapping[str, Any] | None, known: dict[str, Problem]) -> Mapping[str, Any]:
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        raise TypeError(f"{what} must be a dict with problems' names as keys, not {type(given).__name__}")
    for name in given:
        if name not in known:
            raise ValueError(f"{what} has an entry for {name!r}, which is not one of the problems")
    return given


def _named(what: str, given: Mapping[str, Any]) -> Mapping[str, Any]:
    if not isinstance(given, Mapping):
        raise TypeError(f"{what} must be a dict with names as keys, not {type(given).__name__}")
    if not given:
        raise ValueError(f"{what} is empty")
    for name in given:
        if not isinstance(name, str):
            raise TypeError(f"the names of {what} must be text, not {name!r}")
    return given
