"""A genetic algorithm on DEAP's toolbox, fitness and logbook."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from permclust._support import checks
from permclust.algorithms.evolution import Evolution
from permclust.algorithms.search import AS_PUBLISHED, NEIGHBOUR_MOVES, PURE
from permclust.deap_adapter import Fitness, Logbook
from permclust.search.evaluator import Evaluator
from permclust.search.solution import Solution, by_rank
from permclust.selection import Selection, Tournament
from permclust_operators import cx, graft, ox, pmx, two_opt


@dataclass(frozen=True, kw_only=True)
class GeneticAlgorithm(Evolution):
    """Evolves a population of permutations (Whitley, 1994). It also takes the settings of `Search`.

    ``result.details["logbook"]`` is a DEAP logbook with a record for each generation.

    Parameters
    ----------
    population_size
        The number of individuals.
    crossover, mutation
        One operator, a list to choose from evenly, or an `Adaptive`.
    crossover_rate, mutation_rate
        The share of pairs that are crossed, and of children that are mutated. A ``mutation_rate``
        of None mutates just the children that are copies of a parent, so as not to undo a good cross.
    selection
        Chooses the parents: `Tournament`, `Roulette`, a function, or one of DEAP's through `from_deap`.
    elites
        How many of the best pass unchanged into a generation of children. With None, parents and children
        compete, and the best distinct partitions survive.
    restart_after
        Start afresh after this many iterations in a row without a gain; None never does.
    """

    selection: Selection = Tournament(3)
    elites: int | None = None
    restart_after: int | None = 20

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.whole("restart_after", self.restart_after, 1, optional=True)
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

    @classmethod
    def pure(cls, **changes: Any) -> "GeneticAlgorithm":
        """On permutations alone: short tours to start from, `graft`, and neighbour moves. It suits `Split`.

        Every child is mutated, so that no evaluation goes on a copy even with `no_crossover`.
        """
        settings: dict[str, Any] = {
            "population_size": 30,
            "crossover": graft,
            "crossover_rate": 0.9,
            "mutation": NEIGHBOUR_MOVES,
            "mutation_rate": 1.0,
        }
        return cls(**PURE | settings | changes)

    def run(self, evaluator: Evaluator, rng: np.random.Generator) -> None:
        """Evolve until the evaluator ends the run."""
        run = self.begin(evaluator, rng, self.restart_after)
        toolbox = self._toolbox(run, evaluator, rng)
        logbook = evaluator.details["logbook"] = Logbook()
        population = toolbox.population()
        for generation in evaluator.iterations():
            parents = toolbox.select(population, self.population_size - (self.elites or 0))
            children = toolbox.evaluate(self._vary(parents, toolbox, rng))
            population = evaluator.population = self._survivors(population, children)
            best_rank = max(map(by_rank, population))
            logbook.record(
                generation=generation,
                evaluations=evaluator.budget.evaluations,
                max=best_rank[1],
                mean=sum(member.score for member in population) / len(population),
            )
            if run.stuck(best_rank):
                population = toolbox.population()

    def _select(self, population: list[Solution], count: int, rng: np.random.Generator) -> list[Solution]:
        _assign_fitness(population)
        chosen = self.selection(list(population), count, rng)
        is_list = isinstance(chosen, list | tuple)
        if not is_list or len(chosen) != count or set(map(type, chosen)) != {Solution}:
            name = checks.name_of(self.selection)
            raise ValueError(f"the selection {name} must return a list of {count} members of the population")
        return list(chosen)

    def _survivors(self, population: list[Solution], children: list[Solution]) -> list[Solution]:
        if self.elites is None:
            return _best_distinct(population + children, self.population_size)
        return _best_distinct(population, self.elites) + children


def _best_distinct(solutions: list[Solution], count: int) -> list[Solution]:
    """Up to ``count`` of the best solutions, each with another partition."""
    best: dict[int | None, Solution] = {}
    for solution in sorted(solutions, key=by_rank, reverse=True):
        if len(best) == count:
            break
        best.setdefault(solution.partition, solution)
    return list(best.values())


def _assign_fitness(population: list[Solution]) -> None:
    """A feasible member's fitness is its score. The others follow below them all, evenly spaced by rank."""
    best_first = sorted(population, key=by_rank, reverse=True)
    scores = [member.rank[1] for member in best_first]
    step = (max(scores) - min(scores) or 1.0) / len(scores)
    fitness, last_rank = scores[0], best_first[0].rank
    for member in best_first:
        feasibility, score = member.rank
        if feasibility == 0:
            fitness = score
        elif member.rank != last_rank:
            fitness -= step
        member.fitness = Fitness(fitness)
        last_rank = member.rank
