"""What a decoder or a search needs from an objective, and the wrapper that gives it for a user's function."""

import math
from collections.abc import Callable
from numbers import Real
from typing import Any, Protocol, TypeAlias

from permclust._support import checks, partitions
from permclust.objectives.table_kernels import GAIN, Ints
from permclust_operators.protocols import Labels

#: ``objective(labels, problem)``: a label for each point in the search, to a score. Higher is better.
Objective: TypeAlias = Callable[[Labels, Any], float]


class Scorer(Protocol):
    """Scores partitions of a problem's points. It may keep state, so it serves one thread."""

    def score_each(self, partitions: Ints, chosen: list[int]) -> list[float]:
        """The scores of the ``chosen`` rows of ``partitions``."""

    def score_levels(self, labels: Labels, merges: Ints | None) -> list[float]:
        """The score of ``labels``, then the score after each of ``merges``, which are pairs of points."""


class FunctionScorer:
    """Scores each partition in full with a user's objective."""

    def __init__(self, objective: Objective, problem: Any) -> None:
        self._objective, self._problem = objective, problem

    def score_each(self, partitions: Ints, chosen: list[int]) -> list[float]:
        return [self._score(partitions[row]) for row in chosen]

    def score_levels(self, labels: Labels, merges: Ints | None) -> list[float]:
        scores = [self._score(labels)]
        for merge in () if merges is None else merges:
            labels = partitions.merged(labels, merge[None])[0]
            scores.append(self._score(labels))
        return scores

    def _score(self, labels: Labels) -> float:
        score = self._objective(labels.copy(), self._problem)
        if not isinstance(score, Real) or not math.isfinite(score):
            name = checks.name_of(self._objective)
            raise ValueError(f"the objective {name} returned {score!r}, not a finite number")
        return float(score)


def best_level(scores: list[float]) -> int:
    """The position of the highest score: the last, so the coarsest, of those equal but for rounding."""
    top = max(scores)
    good = top - GAIN * abs(top)
    return next(level for level in reversed(range(len(scores))) if scores[level] >= good)
