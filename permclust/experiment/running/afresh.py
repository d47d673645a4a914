"""Brings whatever was derived from the user's code up to date with that code.

A run is stored under the code as it is now, globals included. But a problem's matrix, a function that Numba
has compiled and a cache all keep what the code gave earlier, perhaps before a global was edited.
"""

from weakref import WeakKeyDictionary

from permclust.experiment.storage.fingerprint import CachedFunction, Fingerprint, without_cached
from permclust.experiment.storage.libraries import library_of
from permclust.problem import Problem

#: The digest that each memoised function had when it was last brought up to date.
_up_to_date: WeakKeyDictionary[object, str] = WeakKeyDictionary()


def refresh_memoised(value: object) -> None:
    """Recompile the user's Numba functions within ``value``, and empty their caches, if they may be stale.

    Workers need none of this, since both arrive there empty.
    """
    for function in Fingerprint(value).memoised:
        if library_of(function.__module__) is not None:
            continue
        digest = Fingerprint(function).digest
        if _up_to_date.get(function) == digest:
            continue
        if isinstance(function, CachedFunction):
            function.cache_clear()
        elif function.signatures:
            function.recompile()
        _up_to_date[function] = digest


def measured_afresh(problem: Problem) -> Problem:
    """``problem``, with the distances that its metric function gives now, and the outliers that follow."""
    if isinstance(problem.space.kept.metric_setting, str):
        return problem
    fresh = object.__new__(type(problem))
    vars(fresh).update(without_cached(type(problem), vars(problem)))  # Keeps what a user has added to it.
    Problem.__init__(fresh, problem.X, **problem.settings)
    return fresh
