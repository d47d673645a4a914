"""The partition that has the highest expected adjusted Rand index with the weighted candidates.

That index is a ratio of two pair sums (Fritsch and Ickstadt, 2009). By Dinkelbach's method (1967) it becomes
one pair sum, with a constant that a few searches settle.
"""

from dataclasses import replace

import numpy as np

from permclust._support.arrays import Matrix
from permclust.automatic.agreement import adjusted, share_of_pairs
from permclust.automatic.ensemble import Ensemble
from permclust.automatic.views import View
from permclust.columns import Columns
from permclust.metrics import CheckedData
from permclust.problem import Problem
from permclust.problem.specification import Specification
from permclust.reduction.points import Points
from permclust.result import Interrupted
from permclust.solver import solve
from permclust.stop import Stop
from permclust.weights import Weights
from permclust_operators.protocols import Labels

_MOST_SEARCHES = 3
_SETTLED = 0.005  # A smaller gain in the index hardly changes the constant.
_STOP = Stop(iterations=1, evaluations=1500)  # Most pairs are beyond doubt, so the search is easy.
_COMPACTNESS = 0.01  # Where rules part points that every candidate joins, their distances decide how.


def consensus(ensemble: Ensemble, view: View, asked: Specification, seed: int | None) -> Labels:
    """The best partition of the sample that keeps what is ``asked``, whose objective is pair_sum."""
    joined, labels = ensemble.joined(), ensemble.central()
    by_chance = _share(joined)
    asked = replace(
        asked, max_clusters=min(asked.most or len(labels), max(asked.fewest, 2 * int(labels.max()) + 2))
    )
    squares = view.distances() ** 2
    spread = squares * (_COMPACTNESS / squares.mean())
    index = _expected_index(joined, labels)
    for _ in range(_MOST_SEARCHES):
        constant = by_chance + index * (1 / 2 - by_chance)
        problem = _as_problem(joined - spread - np.float32(constant), asked)
        try:
            labels = solve(problem, stop=_STOP, seed=seed, progress=False, start_labels=labels).labels
        except Interrupted:  # Its best so far is a sample's, and no answer.
            raise KeyboardInterrupt from None
        last, index = index, _expected_index(joined, labels)
        if index - last < _SETTLED:
            break
    return labels


def _expected_index(joined: Matrix, labels: Labels) -> float:
    in_both = _share(joined * (labels[:, None] == labels))
    return float(adjusted(in_both, share_of_pairs(labels), _share(joined)))


def _share(pairs: Matrix) -> float:
    return float(pairs.sum(dtype=np.float64)) / (len(pairs) * (len(pairs) - 1))


def _as_problem(affinity: Matrix, asked: Specification) -> Problem:
    np.fill_diagonal(affinity, 0)
    data = CheckedData(affinity, Columns(len(affinity)), "affinity")
    return Problem.of(Points.of(data, Weights.even(len(affinity))), asked)
