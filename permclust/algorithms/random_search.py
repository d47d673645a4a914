"""Random search, and random restarts of local search."""

from dataclasses import dataclass

import numpy as np

from permclust.algorithms.search import Search
from permclust.algorithms.variation import Operators
from permclust.search.evaluator import Evaluator
from permclust.search.improver import LocalSearchSetting
from permclust_operators import random_permutation


@dataclass(frozen=True, kw_only=True)
class RandomSearch(Search):
    """Makes one new start in each iteration, and keeps the best.

    ``RandomSearch(construction=MergedCells(), local_search=LocalSearch())`` is random restarts of the
    local search that the other searches use.
    """

    construction: Operators = random_permutation
    local_search: LocalSearchSetting | None = None

    def run(self, evaluator: Evaluator, rng: np.random.Generator) -> None:
        """Sample until the evaluator ends the run."""
        run = self.begin(evaluator, rng)
        for _ in evaluator.iterations():
            run.starts(1)
