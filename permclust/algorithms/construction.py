"""A construction on its own."""

from dataclasses import dataclass

import numpy as np

from permclust.algorithms.search import Search
from permclust.algorithms.variation import Operators, as_setting
from permclust.search.evaluator import Evaluator
from permclust_operators import nearest_neighbour


@dataclass(frozen=True)
class Construction:
    """Builds one permutation with ``construction``, and decodes it."""

    construction: Operators = nearest_neighbour

    def __post_init__(self) -> None:
        object.__setattr__(self, "construction", as_setting("construction", self.construction))

    def run(self, evaluator: Evaluator, rng: np.random.Generator) -> None:
        """Build and score, after any starts that the user gave."""
        search = Search(construction=self.construction, local_search=None)
        search.begin(evaluator, rng).starts(len(evaluator.starts) + 1)
