"""Lets DEAP's own crossovers, mutations and selections serve in a search."""

import random
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from deap import base, tools

from permclust._support import checks
from permclust.selection import positive

_global_generators = threading.RLock()


class Fitness(base.Fitness):
    """One score or several, to be maximised. Made here and not by ``deap.creator``, which is global state."""

    weights: tuple[float, ...] = (1.0,)

    def __init__(self, score: float | None = None, *others: float) -> None:
        if score is not None:
            self.wvalues = (score, *others)
        if others:
            self.weights = (1.0,) * len(self.wvalues)


class Individual(list[int]):
    """A permutation as DEAP likes it: a list with a fitness."""

    def __init__(self, genes: Any = (), score: float | None = None) -> None:
        super().__init__(genes)
        self.fitness = Fitness(score)

    def clone(self) -> "Individual":
        """A copy with the same fitness, made far faster than by ``deepcopy``."""
        return Individual(self, *self.fitness.wvalues)


class Logbook(tools.Logbook):
    """DEAP's logbook, which can also be built from its records, as ``dataclasses.asdict`` does."""

    def __init__(self, records: Iterable[dict[str, Any]] = ()) -> None:
        super().__init__()
        self.extend(records)

    def pop(self, index: int = 0) -> Any:
        """Remove a record. DEAP's own version recurses in a subclass."""
        if index < self.buffindex:
            self.buffindex: int = self.buffindex - 1
        return list.pop(self, index)


class from_deap:
    """Adapt a DEAP crossover, mutation or selection: ``from_deap(tools.selTournament, tournsize=3)``.

    DEAP draws from the global generators. They are seeded from the run's generator for each call, and put
    back afterwards. A selection sees fitnesses shifted above zero, as DEAP's roulette needs.
    """

    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        checks.function("from_deap's first argument", function)
        self.function, self.options, self.__name__ = function, options, checks.name_of(function)

    def __call__(self, *arguments: Any) -> Any:
        *inputs, third, rng = arguments
        with _seeded(rng):
            if isinstance(third, int):
                return self._select(inputs[0], third)
            made = self.function(
                *(Individual(np.asarray(genes).tolist()) for genes in inputs), **self.options
            )
        if not isinstance(made, tuple) or len(made) != len(inputs):
            raise ValueError(
                f"{self.__name__} returned {repr(made)[:60]}, not a tuple of {len(inputs)} as DEAP's do"
            )
        return tuple(map(np.array, made)) if len(made) == 2 else np.array(made[0])

    def _select(self, population: list[Any], count: int) -> list[Any]:
        scores = positive(np.array([member.fitness.wvalues[0] for member in population]))
        stand_ins = [Individual([place], score) for place, score in enumerate(scores.tolist())]
        chosen: list[Any] = []
        # Some selections, such as selBest, never return more members than there are.
        while len(chosen) < count and (more := self.function(stand_ins, count - len(chosen), **self.options)):
            chosen += more
        return [population[member[0]] for member in chosen]

    def __repr__(self) -> str:
        return f"from_deap({', '.join([self.__name__, *(f'{k}={v!r}' for k, v in self.options.items())])})"


@contextmanager
def _seeded(rng: np.random.Generator) -> Iterator[None]:
    with _global_generators:
        states, seed = (random.getstate(), np.random.get_state()), int(rng.random() * 2**32)  # noqa: NPY002
        random.seed(seed)
        np.random.seed(seed)  # noqa: NPY002
        try:
            yield
        finally:
            random.setstate(states[0])
            np.random.set_state(states[1])  # noqa: NPY002
