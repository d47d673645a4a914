"""Ways to choose the parents of a generation."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from permclust._support import checks


class Selection(Protocol):
    """Returns ``count`` members of a population, each of which has a DEAP ``fitness``."""

    def __call__(self, population: list[Any], count: int, rng: np.random.Generator, /) -> list[Any]: ...


@dataclass(frozen=True)
class Tournament:
    """Each parent is the best of ``size`` members drawn at random."""

    size: int = 3

    def __post_init__(self) -> None:
        checks.whole("size", self.size, 1)

    def __call__(self, population: list[Any], count: int, rng: np.random.Generator) -> list[Any]:
        drawn = (rng.random((count, self.size)) * len(population)).astype(np.int64)
        return [
            population[i]
            for i in drawn[np.arange(count), _fitnesses(population)[drawn].argmax(axis=1)].tolist()
        ]


@dataclass(frozen=True)
class Roulette:
    """Each member is drawn in proportion to its fitness, measured from the worst if any is not positive."""

    def __call__(self, population: list[Any], count: int, rng: np.random.Generator) -> list[Any]:
        weights = positive(_fitnesses(population))
        return [population[i] for i in rng.choice(len(population), count, p=weights / weights.sum())]


def positive(fitnesses: np.ndarray) -> np.ndarray:
    """``fitnesses``, shifted if need be so that all are above zero."""
    if fitnesses.min() > 0:
        return fitnesses
    return fitnesses - fitnesses.min() + (np.ptp(fitnesses) or 1.0) / len(fitnesses)


def _fitnesses(population: list[Any]) -> np.ndarray:
    return np.array([member.fitness.wvalues[0] for member in population])
