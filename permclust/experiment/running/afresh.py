"""Measures a problem's distances again where its metric is the user's own code."""

from permclust.experiment.storage.fingerprint import without_cached
from permclust.problem import Problem


def measured_afresh(problem: Problem) -> Problem:
    """``problem``, with the distances that its metric gives now.

    A `Problem` keeps the distances, the outliers and the limits that it found when it was made. A metric
    function may since have come to give other distances, as when a global that it reads was edited. A run
    is stored under the function as it is now, so it must be made with that, here and on workers alike.
    """
    if isinstance(problem.settings["metric"], str):
        return problem
    fresh = object.__new__(type(problem))
    vars(fresh).update(without_cached(type(problem), vars(problem)))  # Keeps what a user has added to it.
    Problem.__init__(fresh, problem.X, **problem.settings)
    return fresh
