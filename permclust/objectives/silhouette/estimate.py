"""The silhouette of very many rows, estimated from independent rounds of random rows.

A round measures a few probes against some members of each cluster. Rounds are added until their mean is
precise enough, and their spread gives its standard error. The draws are fixed, so the estimate depends on
the labels alone.

The least of several noisy means is too low. So a round also scores with each half of its members alone. What
that loses shows the bias, which is then taken off, as in Richardson's extrapolation.
"""

import math
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from permclust import progress, threads
from permclust._support import partitions
from permclust._support.arrays import Floats, Ints, blocks
from permclust.clusters.streaming import sum_by_cluster
from permclust.clusters.updates import Sums
from permclust.objectives.silhouette.scoring import MACRO, PLAIN, Fit, measure
from permclust_operators.protocols import Labels

if TYPE_CHECKING:
    from permclust.metrics.base import Metric

#: The most that chance, and the doubt about the bias, may each add to the error.
ERROR = 0.001
_FEWEST_ROUNDS = 16  # Fewer would say little about their own spread.
_PROBES = 256
_MEMBERS, _FEWEST_MEMBERS = 1000, 200  # For half of a round at first: in all, and for each cluster.
# The bias is from 1 to 2.4 times what halving loses: least where one other cluster is plainly the nearest,
# and most where all are alike. The middle is taken off, and the doubt counts towards the error.
_BIAS, _DOUBT = 1.7, 0.7
_CENTRE_CANDIDATES = 64
_CELLS_PER_ROW = 32  # About, to size the blocks of rows that are measured at once.


def estimate(metric: "Metric", labels: Labels, variant: int) -> tuple[float, float]:
    """The score of a label from 0 to k-1 for each of the metric's rows, and its standard error."""
    rounds = _Rounds(metric, labels, variant)
    members = max(_FEWEST_MEMBERS, _MEMBERS // (int(labels.max()) + 1))
    scores: list[float] = []
    losses: list[float] = []
    needed = _FEWEST_ROUNDS
    with progress.bar("Estimating the score") as advance:
        while len(scores) < needed:
            seeds = range(len(scores), needed)
            for score, loss in threads.in_order(
                partial(rounds.score, members), seeds, threaded=metric.threaded
            ):
                scores.append(score + _BIAS * loss)
                losses.append(loss)
                advance(1)
            doubt = _DOUBT * abs(float(np.mean(losses)))
            if doubt > ERROR:  # Four times the members halve it at least.
                members, needed, scores, losses = 4 * members, _FEWEST_ROUNDS, [], []
            else:
                needed = min(2 * needed, math.ceil(np.var(scores, ddof=1) / ERROR**2))
    return float(np.mean(scores)), math.hypot(np.std(scores, ddof=1) / math.sqrt(len(scores)), doubt)


class _Rounds:
    """Each cluster's exact mean distance to a central member is a control variate (Indyk, 1999).

    A far-off member adds as much to that as to a probe's mean, so it matters little whether it is drawn.
    """

    def __init__(self, metric: "Metric", labels: Labels, variant: int) -> None:
        self._metric, self._variant = metric, variant
        self._sizes = partitions.sizes(labels)
        self._clusters = list(threads.in_order(partial(_rows_of, labels), range(len(self._sizes))))
        if not metric.is_bounded:
            self._centres = np.array([_central(metric, rows) for rows in self._clusters])
            self._radii = self._means_from_centres(self._clusters)

    def score(self, members: int, seed: int) -> tuple[float, float]:
        """One round with twice these ``members`` of each cluster: its score, and what halving them loses."""
        rng = np.random.default_rng(seed)
        probes, labels = self._probes(rng)
        first, second = (self._mean_distances(probes, members, rng) for _ in range(2))
        score = self._score_of((first + second) / 2, labels)
        return score, score - (self._score_of(first, labels) + self._score_of(second, labels)) / 2

    def _score_of(self, means: Floats, labels: Labels) -> float:
        sums, fit = means * self._sizes[:, None], Fit.empty(len(labels))
        variant = PLAIN if self._variant == MACRO else self._variant  # The draws have weighed the clusters.
        measure(Sums(sums.sum(axis=0), sums, self._sizes, labels), fit, variant)
        return float(fit.shares.mean())

    def _probes(self, rng: np.random.Generator) -> tuple[Ints, Labels]:
        """Random rows and their labels. Each cluster gives about its share of them."""
        weights = np.ones(len(self._sizes)) if self._variant == MACRO else self._sizes
        places = (np.arange(_PROBES) + rng.random()) / _PROBES * weights.sum()
        labels = weights.cumsum().searchsorted(places, side="right").clip(max=len(weights) - 1)
        positions = rng.integers(self._sizes[labels])
        return np.array([int(self._clusters[c][at]) for c, at in zip(labels, positions, strict=True)]), labels

    def _mean_distances(self, probes: Ints, most: int, rng: np.random.Generator) -> Floats:
        """k by m: about the mean distance from each probe to each cluster, from ``most`` members."""
        drawn = [rows if len(rows) <= most else rng.choice(rows, most) for rows in self._clusters]
        counts = np.minimum(self._sizes, most)
        excess = 0.0 if self._metric.is_bounded else (self._means_from_centres(drawn) - self._radii)[:, None]
        means = np.empty((len(drawn), len(probes)))

        def store(part: slice, sums: Floats) -> None:
            means[:, part] = sums / counts[:, None] - excess

        labels = np.repeat(np.arange(len(drawn)), counts)
        sum_by_cluster(self._metric, probes, np.concatenate(drawn, dtype=np.int64), labels, store, task=None)
        return means

    def _means_from_centres(self, clusters: list[Ints]) -> Floats:
        """The mean distance from each centre to some rows of its cluster."""

        def mean(c: int) -> float:
            rows, centre = clusters[c], self._centres[c : c + 1]
            parts = blocks(len(rows), _CELLS_PER_ROW)
            return sum(
                self._metric.between(centre, rows[part].astype(np.int64)).sum(dtype=np.float64)
                for part in parts
            ) / len(rows)

        return np.array(list(threads.in_order(mean, range(len(clusters)), threaded=self._metric.threaded)))


def _rows_of(labels: Labels, cluster: int) -> Ints:
    """In the smallest type that holds them, since all rows are listed."""
    return np.flatnonzero(labels == cluster).astype(np.min_scalar_type(-len(labels)))


def _central(metric: "Metric", rows: Ints) -> int:
    candidates = rows[:: 1 + len(rows) // _CENTRE_CANDIDATES].astype(np.int64)
    return int(candidates[metric.between(candidates, candidates).sum(axis=1).argmin()])
