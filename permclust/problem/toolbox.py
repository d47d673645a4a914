"""A DEAP toolbox on a problem's fitness, for DEAP's own algorithms."""

from collections.abc import Callable
from typing import Any

import numpy as np
from deap import base, tools

from permclust.deap_adapter import Individual
from permclust.selection import Tournament
from permclust.view import ProblemView
from permclust_operators import ox, two_opt


def problem_toolbox(
    problem: ProblemView, evaluate: Callable[[Any], float], rng: np.random.Generator
) -> base.Toolbox:
    """See `Problem.toolbox`. Its operators draw from ``rng``."""

    def in_place(operator: Callable[..., Any], *individuals: Individual) -> tuple[Individual, ...]:
        children = np.reshape(operator(*individuals, problem, rng), (len(individuals), -1))
        for individual, child in zip(individuals, children.tolist(), strict=True):
            individual[:] = child
        return individuals

    toolbox = base.Toolbox()
    toolbox.register("individual", lambda: Individual(rng.permutation(problem.n_genes).tolist()))
    toolbox.register("population", tools.initRepeat, list, toolbox.individual)
    toolbox.register("evaluate", lambda individual: (evaluate(individual),))
    toolbox.register("mate", in_place, ox)
    toolbox.register("mutate", in_place, two_opt)
    toolbox.register("select", lambda population, k: Tournament()(population, k, rng))
    toolbox.register("clone", Individual.clone)
    return toolbox
