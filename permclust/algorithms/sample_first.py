"""The default run on many points: search a sample of them, and polish its answer on all."""

from dataclasses import dataclass

import numpy as np

from permclust._support import partitions
from permclust.algorithms.genetic import GeneticAlgorithm
from permclust.problem import Problem
from permclust.search.budget import Stopped
from permclust.search.evaluator import Evaluator
from permclust.search.solution import Solution


@dataclass(frozen=True)
class SampleFirst:
    """Runs ``search`` on ``coarse``, which is the run's problem with only a sample in the search.

    A search costs the square of the number of points, and a sample shows the same clusters.
    """

    search: GeneticAlgorithm
    coarse: Problem

    def run(self, evaluator: Evaluator, rng: np.random.Generator) -> None:
        """The run ends as that on the sample did, unless the answer proves infeasible for all the points."""
        on_sample = evaluator.for_problem(self.coarse)
        try:
            self.search.run(on_sample, rng)
        except (Stopped, KeyboardInterrupt) as ending:
            if on_sample.best is None:
                raise
            assert on_sample.best.labels is not None
            evaluator.take_over(on_sample)
            labels = self.coarse.row_labels(on_sample.best.labels)[evaluator.problem.rows]
            start = Solution.of_partition(partitions.numbered(labels))
            if isinstance(ending, KeyboardInterrupt):
                evaluator.evaluate_all([start])
                raise
            (polished,) = self.search.begin(evaluator, rng).finish([start])
            if polished.feasible or str(ending) == "callback":
                raise
        self.search.run(evaluator, rng)
