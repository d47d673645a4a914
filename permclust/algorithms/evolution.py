"""What the evolutionary searches share: a population, and how it breeds."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from deap import base

from permclust._support import checks
from permclust.algorithms.search import CLUSTER_MOVES, Search
from permclust.algorithms.variation import Operators, Variation
from permclust.search.evaluator import Evaluator
from permclust.search.run import Run
from permclust.search.solution import Solution
from permclust_operators import inherit_clusters


@dataclass(frozen=True, kw_only=True)
class Evolution(Search):
    """The settings of `GeneticAlgorithm` and `NSGA2` that make children."""

    population_size: int = 10
    crossover: Operators = inherit_clusters
    mutation: Operators = CLUSTER_MOVES
    crossover_rate: float = 0.5
    mutation_rate: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self._freeze("crossover")
        self._freeze("mutation")
        checks.whole("population_size", self.population_size, 2)
        checks.number("crossover_rate", self.crossover_rate, 0, 1)
        checks.number("mutation_rate", self.mutation_rate, 0, 1, optional=True)

    def _toolbox(self, run: Run, evaluator: Evaluator, rng: np.random.Generator) -> base.Toolbox:
        toolbox = base.Toolbox()
        toolbox.register("population", run.starts, self.population_size)
        toolbox.register("evaluate", run.finish)
        toolbox.register("select", self._select, rng=rng)
        toolbox.register("mate", Variation(self.crossover, evaluator, rng).__call__)
        toolbox.register("mutate", Variation(self.mutation, evaluator, rng).__call__)
        toolbox.register("clone", Solution.clone)
        return toolbox

    def _select(self, population: list[Solution], count: int, rng: np.random.Generator) -> list[Solution]:
        """``count`` parents."""
        raise NotImplementedError

    def _vary(
        self, parents: list[Solution], toolbox: base.Toolbox, rng: np.random.Generator
    ) -> Iterator[Solution]:
        """DEAP's ``varAnd``, but drawing from the run's generator, and yielding each child as it is made."""
        crossover_draws, mutation_draws = rng.random((2, len(parents))).tolist()
        for i in range(0, len(parents), 2):
            pair = parents[i], parents[(i + 1) % len(parents)]
            is_crossed = crossover_draws[i] < self.crossover_rate
            children = toolbox.mate(*pair) if is_crossed else map(toolbox.clone, pair)
            for child, draw in zip(children, mutation_draws[i : i + 2], strict=False):
                is_mutated = child.is_unchanged if self.mutation_rate is None else draw < self.mutation_rate
                yield toolbox.mutate(child)[0] if is_mutated else child
