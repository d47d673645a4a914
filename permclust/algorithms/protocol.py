"""What an algorithm is."""

from typing import Protocol

import numpy as np

from permclust.search.evaluator import Evaluator


class Algorithm(Protocol):
    """Looks for good solutions. It keeps no state between runs.

    It may also have a ``default_stop``, and ``incremental = False`` to have each score computed afresh.
    With ``takes_several_objectives = True`` it is given lists of them, and the evaluator keeps its front.
    """

    def run(self, evaluator: Evaluator, rng: np.random.Generator) -> None:
        """Score permutations with ``evaluator`` until done, or until the evaluator ends the run."""
