"""What a callback sees."""

from collections.abc import Callable, Sequence
from dataclasses import InitVar, dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from permclust._support.arrays import Floats, Ints
from permclust.search.solution import Solution
from permclust_operators.protocols import Permutation


class Scene(NamedTuple):
    """The solutions of one moment, and how to ``write`` one as a permutation of the user's problem."""

    best: Solution
    population: Sequence[Solution]
    write: Callable[[Solution], Permutation]


@dataclass(frozen=True)
class Progress:
    """Where a run stands after an iteration. ``score`` and ``n_clusters`` are those of the best so far.

    Permutations are written only when they are read, and changing them does not change the search.
    """

    iteration: int
    evaluations: int
    seconds: float
    score: float
    n_clusters: int
    scene: InitVar[Scene | None] = None

    def __post_init__(self, scene: Scene | None) -> None:
        vars(self)["scene"] = scene

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"scene": None}

    @cached_property
    def permutation(self) -> Permutation:
        """The best so far."""
        return self._scene.write(self._scene.best)

    @cached_property
    def population(self) -> Ints:
        """A permutation a row: the individuals, the particles, or tabu search's solution and neighbours."""
        return np.array([self._scene.write(member) for member in self._scene.population], dtype=np.int64)

    @cached_property
    def scores(self) -> Floats:
        """The score of each member of the `population`."""
        return np.array([member.score for member in self._scene.population])

    @property
    def _scene(self) -> Scene:
        if (scene := vars(self).get("scene")) is None:
            raise ValueError("a copied or pickled Progress has only the permutations that were read before")
        return scene
