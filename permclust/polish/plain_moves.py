"""Changes to a partition that assume nothing about the objective, chosen by what each kind has gained."""

import numpy as np

from permclust._support.arrays import Ints
from permclust.problem import Problem
from permclust_operators.draws import below
from permclust_operators.protocols import Labels

_MEMORY = 100  # About how many of a kind's latest trials its gain reflects.
_EXPLORATION = 0.2  # The share of trials that are made evenly, so that no kind is dropped for good.


class PlainMoves:
    """Moves a point, swaps two and, with k free, merges or halves clusters: all at random.

    Points that must share a cluster move together.
    """

    def __init__(self, problem: Problem, may_merge: bool, rng: np.random.Generator) -> None:
        self._limits, self._ceiling, self._rng = problem.limits, problem.ceiling, rng
        rules = problem.feasible_set.rules
        self._group_of = rules.links.group_of if len(rules.must_link) else np.arange(problem.n_points)
        self._kinds = [self._swap]
        sizes_are_fixed = self._limits.fewest * self._limits.floor == problem.counts.sum()
        if not sizes_are_fixed and self._limits.most * self._ceiling > problem.n_points:
            self._kinds.append(self._move)
        if self._limits.fewest < self._limits.most:
            self._kinds += [self._halve, self._merge] if may_merge else [self._halve]
        self._gains = np.zeros(len(self._kinds))
        self._kind = 0

    def propose(self, labels: Labels, k: int) -> Labels:
        """New labels, which may be the same partition or break a rule."""
        total = self._gains.sum()
        if total == 0 or self._rng.random() < _EXPLORATION:
            self._kind = below(len(self._kinds), self._rng)
        else:
            self._kind = int(self._gains.cumsum().searchsorted(self._rng.random() * total))
        changed = labels.copy()
        self._kinds[self._kind](changed, k)
        return changed

    def credit(self, gain: float) -> None:
        """Record what the last proposal gained."""
        self._gains[self._kind] += (gain - self._gains[self._kind]) / _MEMORY

    def _move(self, labels: Labels, k: int) -> None:
        point = below(len(labels), self._rng)
        may_stand_alone = k < self._limits.most and self._limits.floor == 1
        n_targets = k + may_stand_alone
        labels[self._group(point)] = (labels[point] + 1 + below(max(n_targets - 1, 1), self._rng)) % n_targets

    def _swap(self, labels: Labels, k: int) -> None:
        one = below(len(labels), self._rng)
        others = np.flatnonzero(labels != labels[one])
        if len(others):
            other = others[below(len(others), self._rng)]
            labels[self._group(one)], labels[self._group(other)] = labels[other], labels[one]

    def _halve(self, labels: Labels, k: int) -> None:
        leaves = self._rng.random(len(labels)) < 1 / 2
        labels[(labels == below(k, self._rng)) & leaves[self._group_of]] = min(k, len(labels) - 1)

    def _merge(self, labels: Labels, k: int) -> None:
        labels[labels == below(k, self._rng)] = below(k, self._rng)

    def _group(self, point: int) -> Ints:
        return np.flatnonzero(self._group_of == self._group_of[point])
