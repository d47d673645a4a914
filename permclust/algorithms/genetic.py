"""A genetic algorithm on DEAP's toolbox, fitness, hall of fame and logbook."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from deap import base, tools

from permclust._support import checks
from permclust.algorithms.search import AS_PUBLISHED, CLUSTER_MOVES, Run, Search
from permclust.algorithms.variation import Operators
from permclust.deap_adapter import Fitness
from permclust.search.evaluator import Evaluator
from permclust.search.solution import Solution, merit
from permclust.selection import Selection, Tournament
from permclust_operators import cx, inherit_clusters, ox, pmx, two_opt


@dataclass(frozen=True, kw_only=True)
class GeneticAlgorithm(Search):
    """Evolves a population of permutations (Whitley, 1994). It also takes the settings of `Search`.

    ``result.details["logbook"]`` is a DEAP logbook with a record for each generation.

    Parameters
    ----------
    population_size
        The number of individuals.
    crossover, mutation
        One operator, a list to choose from evenly, or an `Adaptive`.
    crossover_rate, mutation_rate
        The share of pairs that are crossed, and of children that are mutated.
    selection
        Chooses the parents: `Tournament`, `Roulette`, a function, or one of DEAP's through `from_deap`.
    elites
        How many of the best pass unchanged into a generation of children. With None, parents and children
        compete, and the best distinct partitions survive.
    restart_after
        Start afresh after this many iterations in a row without a gain; None never does.
    """

    population_size: int = 10
    crossover: Operators = inherit_clusters
    mutation: Operators = CLUSTER_MOVES
    crossover_rate: float = 0.5
    mutation_rate: float = 1.0
    selection: Selection = Tournament(3)
    elites: int | None = None
    restart_after: int | None = 20

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.whole("restart_after", self.restart_after, 1, optional=True)
        self._freeze("crossover")
        self._freeze("mutation")
        checks.whole("population_size", self.population_size, 2)
        checks.number("crossover_rate", self.crossover_rate, 0, 1)
        checks.number("mutation_rate", self.mutation_rate, 0, 1)
        checks.function("selection", self.selection)
        checks.whole("elites", self.elites, 0, optional=True)
        if (self.elites or 0) >= self.population_size:
            raise ValueError(
                f"elites={self.elites} leaves no children in population_size={self.population_size}"
            )

    @classmethod
    def paper(cls, population_size: int = 50, **changes: Any) -> "GeneticAlgorithm":
        """As published: a random start, elitism, PMX, OX and CX, and 2-opt. The numbers are our choice."""
        checks.whole("population_size", population_size, 2)
        published: dict[str, Any] = {
            "population_size": population_size,
            "crossover": (pmx, ox, cx),
            "mutation": two_opt,
            "crossover_rate": 0.9,
            "mutation_rate": 0.2,
            "elites": min(2, population_size - 1),
        }
        return cls(**AS_PUBLISHED | published | changes)

    def run(self, evaluator: Evaluator, rng: np.random.Generator) -> None:
        """Evolve until the evaluator ends the run."""
        run = Run(self, evaluator, rng, self.restart_after)
        toolbox, logbook = self._toolbox(run, rng), tools.Logbook()
        evaluator.details["logbook"] = logbook
        population, hall = toolbox.population(), self._hall_of_fame()
        for generation in evaluator.iterations():
            hall.update(sorted(population, key=merit, reverse=True)[: hall.maxsize])
            parents = toolbox.select(population, self.population_size - (self.elites or 0))
            children = toolbox.evaluate(self._vary(parents, toolbox, rng))
            if self.elites is None:
                hall.update(children)
            population = list(hall) + (children if self.elites is not None else [])
            scores = [member.score for member in population]
            logbook.record(
                generation=generation,
                evaluations=evaluator.budget.evaluations,
                max=max(scores),
                mean=sum(scores) / len(scores),
            )
            if run.stuck(max(map(merit, population))):
                population, hall = toolbox.population(), self._hall_of_fame()

    def _toolbox(self, run: Run, rng: np.random.Generator) -> base.Toolbox:
        toolbox = base.Toolbox()
        toolbox.register("population", lambda: _with_fitness(run.starts(self.population_size)))
        toolbox.register("evaluate", lambda children: _with_fitness(run.finish(children)))
        toolbox.register("select", self._select, rng=rng)
        toolbox.register("mate", run.variation(self.crossover).__call__)
        toolbox.register("mutate", run.variation(self.mutation).__call__)
        toolbox.register("clone", Solution.clone)
        return toolbox

    def _hall_of_fame(self) -> tools.HallOfFame:
        size = self.population_size if self.elites is None else self.elites
        return tools.HallOfFame(size, similar=lambda a, b: a.partition == b.partition)

    def _select(self, population: list[Solution], count: int, rng: np.random.Generator) -> list[Solution]:
        chosen = self.selection(list(population), count, rng)
        if (
            not isinstance(chosen, list | tuple)
            or len(chosen) != count
            or set(map(type, chosen)) != {Solution}
        ):
            name = checks.name_of(self.selection)
            raise ValueError(f"the selection {name} must return a list of {count} members of the population")
        return list(chosen)

    def _vary(
        self, parents: list[Solution], toolbox: base.Toolbox, rng: np.random.Generator
    ) -> list[Solution]:
        """DEAP's ``varAnd``, but drawing from the run's generator."""
        children: list[Solution] = []
        crossings, mutations = rng.random((2, len(parents))).tolist()
        for i in range(0, len(parents), 2):
            pair = parents[i], parents[(i + 1) % len(parents)]
            children += (
                toolbox.mate(*pair) if crossings[i] < self.crossover_rate else map(toolbox.clone, pair)
            )
        return [
            toolbox.mutate(child)[0] if draw < self.mutation_rate else child
            for child, draw in zip(children, mutations, strict=False)
        ]


def _with_fitness(solutions: list[Solution]) -> list[Solution]:
    for solution in solutions:
        solution.fitness = Fitness(merit(solution))
    return solutions
