"""What an algorithm is."""

from typing import Protocol

import numpy as np

from permclust.search.evaluator import Evaluator


class Algorithm(Protocol):
    """Looks for good solutions. It may also have a ``default_stop``, and keeps no state between runs."""

    def run(self, evaluator: Evaluator, rng: np.random.Generator) -> None:
        """Score permutations with ``evaluator`` until done, or until the evaluator ends the run."""
