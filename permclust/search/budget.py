"""What a run has used, and whether it must stop."""

import math
import time

from permclust.objectives.ranks import WORST, Rank
from permclust.result import Counts
from permclust.stop import Stop


class Stopped(BaseException):
    """Ends a run. It is no `Exception`, so that an algorithm's own error handling lets it through."""


class Budget:
    """Counts evaluations, iterations and time against a `Stop`. Nothing else changes the counts."""

    def __init__(self, stop: Stop, n_points: int) -> None:
        self.stop = stop
        self._n_points = n_points
        self._limit = stop.evaluations or math.inf
        self._start = time.perf_counter()
        self._computed = 0
        self._cached = 0
        self._trial_moves = 0
        self._evaluations = 0
        self._on_loan = 0.0
        self._is_recalled = False
        self._iterations = 0
        self._last_gain = WORST
        self._iteration_of_last_gain = 0

    @property
    def evaluations(self) -> int:
        """Evaluations used, with the trial moves rounded up."""
        return self._evaluations

    @property
    def remaining(self) -> float:
        """Whole evaluations left, and not on loan."""
        return self._limit - self._evaluations - self._on_loan

    @property
    def can_step(self) -> bool:
        """Whether a climb has time, and an evaluation besides the one that it keeps for writing back."""
        return self.remaining > 1 and not self.out_of_time

    @property
    def iterations(self) -> int:
        """Iterations begun."""
        return self._iterations

    @property
    def seconds(self) -> float:
        """Time since the run began."""
        return time.perf_counter() - self._start

    @property
    def out_of_time(self) -> bool:
        """Whether the time limit has passed, or a loan was recalled."""
        return self._is_recalled or (self.stop.seconds is not None and self.seconds >= self.stop.seconds)

    @property
    def counts(self) -> Counts:
        """The evaluations by kind."""
        return Counts(self._computed, self._cached, self._trial_moves)

    def spend(self, computed: int = 0, cached: int = 0, trial_moves: int = 0) -> None:
        """Charge for scores that were computed or remembered, and for trial moves at 1/n each."""
        self._computed += computed
        self._cached += cached
        self._trial_moves += trial_moves
        self._evaluations = self._computed + self._cached + math.ceil(self._trial_moves / self._n_points)

    def lend(self, evaluations: int) -> "Budget":
        """A budget of its own, on the same clock, for work on another thread. `settle` ends the loan."""
        loan = Budget(self.stop, self._n_points)
        loan._limit, loan._start = evaluations, self._start
        self._on_loan += evaluations
        return loan

    def settle(self, loan: "Budget") -> None:
        """Charge for what was spent of a ``loan``, and take back the rest."""
        self._on_loan -= loan._limit
        self.spend(loan._computed, loan._cached, loan._trial_moves)

    def recall(self, loan: "Budget") -> None:
        """End a ``loan`` whose work is dropped. Its thread sees that as the end of its time."""
        self._on_loan -= loan._limit
        loan._is_recalled = True

    def take_over(self, stage: "Budget") -> None:
        """Charge for what an earlier stage of the run used, which may have had fewer points."""
        trial_moves = stage._trial_moves * self._n_points // stage._n_points
        self.spend(stage._computed, stage._cached, trial_moves)
        self._iterations += stage._iterations
        self.renew_patience()

    def begin_iteration(self) -> int:
        """Count one more iteration, and return its number, from 0."""
        self._iterations += 1
        return self._iterations - 1

    def note_best(self, rank: Rank, unit: float) -> None:
        """Renew the patience if a new best is enough of a gain. The tolerance is a share of ``unit``."""
        feasibility, score = self._last_gain
        if rank > (feasibility, score + self.stop.tolerance * unit):
            self._last_gain = rank
            self.renew_patience()

    def renew_patience(self) -> None:
        """Count this iteration as one with a gain."""
        self._iteration_of_last_gain = self._iterations

    def reaches_target(self, score: float) -> bool:
        """Whether ``score`` is good enough to stop."""
        return self.stop.target is not None and score >= self.stop.target

    def check(self) -> None:
        """Stop if no evaluation or no time is left."""
        if self._evaluations >= self._limit:
            raise Stopped("evaluations")
        if self.out_of_time:
            raise Stopped("seconds")

    def check_iterations(self) -> None:
        """Stop if there have been enough iterations, in all or since the last improvement."""
        if self._iterations >= (self.stop.iterations or math.inf):
            raise Stopped("iterations")
        if self._iterations - self._iteration_of_last_gain >= (self.stop.patience or math.inf):
            raise Stopped("patience")
