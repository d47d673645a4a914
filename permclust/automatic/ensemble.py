"""The weighted candidates taken together: which pairs they join, and what else they could have meant."""

import numpy as np
from scipy.special import softmax

from permclust._support.arrays import Floats, Matrix
from permclust.automatic import weighting
from permclust.automatic.agreement import DIFFERENT, agreements, best_matches
from permclust.automatic.families import Candidate
from permclust.automatic.views import View
from permclust_operators.jit import vector_kernel
from permclust_operators.protocols import Labels

_NEGLIGIBLE = 1e-3  # Of the greatest weight.


class Ensemble:
    """Some ``candidates``, which are judged in all the ``views``.

    Attributes
    ----------
    criteria
        A row of `weighting.Criteria` for each candidate.
    """

    def __init__(self, candidates: list[Candidate], views: list[View]) -> None:
        self.candidates = candidates
        numbers: dict[bytes, int] = {}
        self._places = np.array(
            [numbers.setdefault(one.labels.tobytes(), len(numbers)) for one in candidates]
        )
        self._partitions = np.array([np.frombuffer(labels, np.int64) for labels in numbers])
        self._agreements = agreements(self._partitions)[np.ix_(self._places, self._places)]
        self.criteria = weighting.criteria_of(
            candidates, self._partitions, self._places, self._agreements, views
        )
        self._weights = softmax(weighting.log_weights(self.criteria, views[0]))

    def joined(self) -> Matrix:
        """For each pair of points, the weight of the candidates that join them. The diagonal is 0."""
        weights, n = np.bincount(self._places, self._weights).astype(np.float32), self._partitions.shape[1]
        counts = weights > _NEGLIGIBLE * weights.max()
        joined = np.zeros((n, n), dtype=np.float32)
        _add_up(np.ascontiguousarray(self._partitions[counts].T, np.int32), weights[counts], joined)
        return joined + joined.T

    def central(self) -> Labels:
        """The candidate that agrees best with them all."""
        return self.candidates[int((self._agreements @ self._weights).argmax())].labels

    def alternatives(self, answer: Labels, count: int) -> list[Labels]:
        """Up to ``count`` plainly different candidates. Each covers most of the weight that is left."""
        covered = self._agreement_with(answer)
        found: list[Labels] = []
        while len(found) < count and (covered < DIFFERENT).any():
            gains = (self._agreements - covered).clip(0) @ self._weights
            best = int(np.where(covered < DIFFERENT, gains, -1).argmax())
            found.append(self.candidates[best].labels)
            covered = np.maximum(covered, self._agreements[best])
        return found

    def backers(self, answer: Labels) -> list[Candidate]:
        """The candidates, first those on which ``answer`` rests most: heavy ones that are like it."""
        likeness = self._agreement_with(answer)
        is_like = likeness >= min(DIFFERENT, likeness.max())
        return [self.candidates[place] for place in np.lexsort([-self._weights * likeness, ~is_like])]

    def stability(self, answer: Labels) -> Floats:
        """How well each cluster is found again by each family in each view, on a weighted average."""
        methods: dict[tuple[str, View], list[int]] = {}
        for place, one in enumerate(self.candidates):
            methods.setdefault((one.family, one.view), []).append(place)
        k = int(answer.max()) + 1
        matches = np.array([best_matches(answer, labels, k) for labels in self._partitions])[self._places]
        best = [matches[places].max(axis=0) for places in methods.values()]
        return np.average(best, axis=0, weights=[self._weights[places].max() for places in methods.values()])

    def _agreement_with(self, answer: Labels) -> Floats:
        return agreements(self._partitions, answer[None])[self._places, 0]


@vector_kernel
def _add_up(labels_by_point: np.ndarray, weights: Matrix, joined: Matrix) -> None:
    for i in range(len(joined)):
        for j in range(i):
            total = np.float32(0)
            for c in range(len(weights)):
                total += weights[c] * np.float32(labels_by_point[i, c] == labels_by_point[j, c])
            joined[i, j] = total
