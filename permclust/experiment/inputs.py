"""Checks what an experiment is given, before any run is made."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from permclust._support import checks
from permclust._support.points import as_labels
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
        if method is not None and (isinstance(method, type) or not callable(getattr(method, "run", None))):
            raise TypeError(f"methods[{name!r}] must be an algorithm, such as TabuSearch(), not {method!r}")
    return dict(given)


def references(given: Mapping[str, Any] | None, known: dict[str, Problem]) -> dict[str, list[list[int]]]:
    """For each problem that has any, its labelings numbered from 0, with -1 for noise."""
    if given is not None and not isinstance(given, Mapping):
        raise TypeError(f"references must be a dict from problem names to labels, not {type(given).__name__}")
    checked = {}
    for name, labels in (given or {}).items():
        if name not in known:
            raise ValueError(f"references has labels for {name!r}, which is not one of the problems")
        try:
            labelings = labels if np.ndim(next(iter(labels), 0)) else [labels]
            checked[name] = [as_labels(labeling, known[name].n_rows)[0].tolist() for labeling in labelings]
        except (TypeError, ValueError) as error:
            raise ValueError(f"references[{name!r}]: {error}") from None
    return checked


def place(workers: int, client: object) -> None:
    """Refuse anything but a number of workers or a Dask client."""
    checks.whole("workers", workers, 1)
    if client is not None and not hasattr(client, "scheduler_info"):
        raise TypeError(f"client must be a dask.distributed.Client, not {client!r}")
    if client is not None and workers != 1:
        raise ValueError("give workers or client, not both: a cluster has its own workers")


def _named(what: str, given: Mapping[str, Any]) -> Mapping[str, Any]:
    if not isinstance(given, Mapping):
        raise TypeError(f"{what} must be a dict with names as keys, not {type(given).__name__}")
    if not given:
        raise ValueError(f"{what} is empty")
    for name in given:
        if not isinstance(name, str):
            raise TypeError(f"the names of {what} must be text, not {name!r}")
    return given
