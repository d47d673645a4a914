"""The silhouette of very many rows, estimated from independent rounds of random rows.

A round measures a few probes against some members of each cluster. Rounds are added until their mean is
precise enough, and their spread gives its standard error. The draws are fixed, so the estimate depends on
the labels alone.
"""

import math
from typing import TYPE_CHECKING

import numpy as np

from permclust import progress, threads
from permclust._support.arrays import Floats, Ints
from permclust.clusters.streaming import sum_by_cluster
from permclust.clusters.updates import Sums
from permclust.objectives.silhouette.scoring import MACRO, PLAIN, Fit, measure
from permclust_operators.protocols import Labels

if TYPE_CHECKING:
    from permclust.metrics.base import Metric

#: The standard error at which rounds end. Two of them are then within 0.002.
ERROR = 0.001
_FEWEST_ROUNDS = 16  # Fewer would say little about their own spread.
_PROBES = 256
# The nearest of several noisy means is too near. With this many members, that bias is well below `ERROR`.
_MEMBERS, _FEWEST_MEMBERS = 6000, 400  # In all, and for each cluster.
_CENTRE_CANDIDATES = 64
_ROWS_AT_ONCE = 2**16


def estimate(metric: "Metric", labels: Labels, variant: int) -> tuple[float, float]:
    """The score of a label from 0 to k-1 for each of the metric's rows, and its standard error."""
    rounds = _Rounds(metric, labels, variant)
    scores: list[float] = []
    needed = _FEWEST_ROUNDS
    with progress.bar("Estimating the score") as advance:
        while len(scores) < needed:
            for score in threads.in_order(rounds.score, range(len(scores), needed), threaded=metric.threaded):
                scores.append(score)
                advance(1)
            needed = min(2 * needed, math.ceil(np.var(scores, ddof=1) / ERROR**2))
    return float(np.mean(scores)), float(np.std(scores, ddof=1) / math.sqrt(len(scores)))


class _Rounds:
    """Each cluster's exact mean distance to a central member is a control variate (Indyk, 1999).

    A far-off member adds as much to that as to a probe's mean, so it matters little whether it is drawn.
    """

    def __init__(self, metric: "Metric", labels: Labels, variant: int) -> None:
        self._metric, self._variant = metric, variant
        self._sizes = np.bincount(labels)
        self._clusters = [np.flatnonzero(labels == c) for c in range(len(self._sizes))]
        self._centres = np.array([_central(metric, rows) for rows in self._clusters])
        self._radii = np.array(list(map(self._mean_from_centre, range(len(self._sizes)), self._clusters)))

    def score(self, seed: int) -> float:
        rng = np.random.default_rng(seed)
        probes, labels = self._probes(rng)
        sums = self._mean_distances(probes, rng) * self._sizes[:, None]
        fit = Fit.empty(len(probes))
        variant = PLAIN if self._variant == MACRO else self._variant  # The draws have weighed the clusters.
        measure(Sums(sums.sum(axis=0), sums, self._sizes, labels), fit, variant)
        return float(fit.shares.mean())

    def _probes(self, rng: np.random.Generator) -> tuple[Ints, Labels]:
        """Random rows and their labels. Each cluster gives about its share of them."""
        weights = np.ones(len(self._sizes)) if self._variant == MACRO else self._sizes
        places = (np.arange(_PROBES) + rng.random()) / _PROBES * weights.sum()
        labels = weights.cumsum().searchsorted(places, side="right").clip(max=len(weights) - 1)
        positions = rng.integers(self._sizes[labels])
        return np.array([self._clusters[c][at] for c, at in zip(labels, positions, strict=True)]), labels

    def _mean_distances(self, probes: Ints, rng: np.random.Generator) -> Floats:
        """k by m: about the mean distance from each probe to each cluster."""
        most = max(_FEWEST_MEMBERS, _MEMBERS // len(self._sizes))
        drawn = [rows if len(rows) <= most else rng.choice(rows, most) for rows in self._clusters]
        counts = np.minimum(self._sizes, most)
        excess = np.array(list(map(self._mean_from_centre, range(len(drawn)), drawn))) - self._radii
        means = np.empty((len(drawn), len(probes)))

        def store(part: slice, sums: Floats) -> None:
            means[:, part] = sums / counts[:, None] - excess[:, None]

        labels = np.repeat(np.arange(len(drawn)), counts)
        sum_by_cluster(self._metric, probes, np.concatenate(drawn), labels, store, task=None)
        return means

    def _mean_from_centre(self, cluster: int, rows: Ints) -> float:
        centre = self._centres[cluster : cluster + 1]
        parts = np.array_split(rows, 1 + len(rows) // _ROWS_AT_ONCE)
        return sum(self._metric.between(centre, part).sum(dtype=np.float64) for part in parts) / len(rows)


def _central(metric: "Metric", rows: Ints) -> int:
    candidates = rows[:: 1 + len(rows) // _CENTRE_CANDIDATES]
    return int(candidates[metric.between(candidates, candidates).sum(axis=1).argmin()])
