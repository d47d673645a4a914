"""What a run has used, and whether it must stop."""

import math
import time

from permclust.result import Counts
from permclust.stop import Stop


class Stopped(BaseException):
    """Ends a run. It is no `Exception`, so that an algorithm's own error handling lets it through."""


class Budget:
    """Counts evaluations, iterations and time against a `Stop`."""

    def __init__(self, stop: Stop, n_points: int) -> None:
        self.stop, self._n = stop, n_points
        self.computed = self.cached = self.trial_moves = self.iterations = self._last_gain = 0
        self._level = -math.inf
        self._start = time.perf_counter()

    @property
    def evaluations(self) -> int:
        """Evaluations used, with the trial moves rounded up."""
        return self.computed + self.cached - (-self.trial_moves // self._n)

    @property
    def remaining(self) -> float:
        """Whole evaluations left."""
        return (self.stop.evaluations or math.inf) - self.evaluations

    @property
    def seconds(self) -> float:
        """Time since the run began."""
        return time.perf_counter() - self._start

    @property
    def out_of_time(self) -> bool:
        """Whether the time limit has passed."""
        return self.stop.seconds is not None and self.seconds >= self.stop.seconds

    @property
    def counts(self) -> Counts:
        """The evaluations by kind."""
        return Counts(self.computed, self.cached, self.trial_moves)

    def note_best(self, merit: float) -> None:
        """Renew the patience if a new best is enough of a gain."""
        if merit > self._level + self.stop.tolerance:
            self._level, self._last_gain = merit, self.iterations

    def reaches_target(self, score: float) -> bool:
        """Whether ``score`` is good enough to stop."""
        return self.stop.target is not None and score >= self.stop.target

    def check(self) -> None:
        """Stop if no evaluation or no time is left."""
        if self.remaining < 1:
            raise Stopped("evaluations")
        if self.out_of_time:
            raise Stopped("seconds")

    def check_iterations(self) -> None:
        """Stop if there have been enough iterations, in all or since the last improvement."""
        if self.iterations >= (self.stop.iterations or math.inf):
            raise Stopped("iterations")
        if self.iterations - self._last_gain >= (self.stop.patience or math.inf):
            raise Stopped("patience")
