"""A genetic algorithm for several objectives, on DEAP's selection."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from deap import tools

from permclust.algorithms.evolution import Evolution
from permclust.algorithms.variation import Operators
from permclust.deap_adapter import Fitness
from permclust.search.evaluator import Evaluator
from permclust.search.solution import Solution, by_rank
from permclust.stop import Stop
from permclust_operators import linked_clusters, regroup_links

#: A front has room for small gains without end, so patience would not end a run.
_GENERATIONS, _BUDGET = 20, 50_000


@dataclass(frozen=True, kw_only=True)
class NSGA2(Evolution):
    """Evolves a front of trade-offs between a list of objectives (Deb, Pratap, Agarwal and Meyarivan, 2002).

    It takes the settings of `GeneticAlgorithm`, but for ``selection``, ``elites`` and ``restart_after``.
    Local search climbs in each objective in turn, and the end of every climb may join the front.
    """

    takes_several_objectives: ClassVar[bool] = True

    population_size: int = 50
    construction: Operators = linked_clusters
    mutation: Operators = regroup_links
    crossover_rate: float = 0.2

    @property
    def default_stop(self) -> Stop:
        """The `Stop` of a run that is given none."""
        return Stop(iterations=_GENERATIONS, evaluations=_BUDGET)

    def run(self, evaluator: Evaluator, rng: np.random.Generator) -> None:
        """Evolve until the evaluator ends the run."""
        if evaluator.front is None:
            only = evaluator.problem.objective_name
            raise ValueError(f"NSGA2 needs a list of objectives, but the problem has only {only}")
        toolbox = self._toolbox(self.begin(evaluator, rng), evaluator, rng)
        population = self._survivors(toolbox.population() + evaluator.front.members)
        for _ in evaluator.iterations():
            parents = toolbox.select(population, self.population_size)
            children = toolbox.evaluate(self._vary(parents, toolbox, rng))
            population = self._survivors(population + children + evaluator.front.members)
            evaluator.population = population

    def _select(self, population: list[Solution], count: int, rng: np.random.Generator) -> list[Solution]:
        """Tournaments of two, in a population that is in order of merit."""
        return [population[place] for place in rng.integers(len(population), size=(count, 2)).min(axis=1)]

    def _survivors(self, solutions: list[Solution]) -> list[Solution]:
        """The best distinct partitions, by front and then by crowding. Infeasible ones come last."""
        distinct = {solution.partition: solution for solution in solutions}.values()
        feasible = [solution for solution in distinct if solution.feasible]
        infeasible = sorted((solution for solution in distinct if not solution.feasible), key=by_rank)
        for solution in feasible:
            solution.fitness = Fitness(*solution.scores)
        chosen = tools.selNSGA2(feasible, self.population_size, nd="log") if feasible else []
        return [*chosen, *reversed(infeasible)][: self.population_size]
