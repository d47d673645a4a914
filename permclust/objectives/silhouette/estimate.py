"""The silhouette of very many rows, estimated from independent rounds of random rows.

A round measures a few probes against some members of each cluster. Rounds are added until their mean is
precise enough, and their spread gives its standard error. The draws are fixed, so the estimate depends on
the labels alone.

The least of several noisy means is too low. So a round also scores with each half of its members alone. What
that loses shows the bias, which is then taken off, as in Richardson's extrapolation.
"""

import math
from functools import partial

import numpy as np

from permclust import progress, threads
from permclust._support.arrays import Floats, Ints, blocks
from permclust.clusters.silhouettes import MACRO, PLAIN
from permclust.metrics.base import Metric
from permclust.metrics.sums import sum_by_cluster
from permclust.objectives.silhouette.streaming import shares_from_sums
from permclust.weights import Weights
from permclust_operators.protocols import Labels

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


def estimate(metric: Metric, weights: Weights, labels: Labels, variant: int) -> tuple[float, float]:
    """The score of a label from 0 to k-1 for each of the metric's rows, and its standard error."""
    rounds = _Rounds(metric, weights, labels, variant)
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


class _Members:
    """Some ``rows`` of one cluster, and their ``weights``."""

    def __init__(self, rows: Ints, weights: Weights) -> None:
        self.rows, self.weights = rows, weights
        self._running = None if weights.is_even else weights.frequencies.cumsum()
        self.mass = float(len(rows) if self._running is None else self._running[-1])

    def draw(self, count: int, rng: np.random.Generator) -> Ints:
        """Random rows, in proportion to their weights, with replacement."""
        places = rng.random(count) * self.mass
        if self._running is None:
            return self.rows[places.astype(np.int64)]
        return self.rows[self._running.searchsorted(places, side="right")]

    def at_most(self, count: int, rng: np.random.Generator) -> "_Members":
        """These, or ``count`` random ones that stand for them."""
        return self if len(self.rows) <= count else _Members(self.draw(count, rng), Weights.even(count))


class _Rounds:
    """Each cluster's exact mean distance to a central member is a control variate (Indyk, 1999).

    A far-off member adds as much to that as to a probe's mean, so it matters little whether it is drawn.
    """

    def __init__(self, metric: Metric, weights: Weights, labels: Labels, variant: int) -> None:
        self._metric, self._variant = metric, variant
        members = threads.in_order(partial(_rows_of, labels), range(int(labels.max()) + 1))
        self._clusters = [_Members(rows, weights[rows]) for rows in members]
        self._masses = np.array([cluster.mass for cluster in self._clusters])
        if not metric.is_bounded:
            self._centres = np.array([_central(metric, cluster.rows) for cluster in self._clusters])
            self._radii = self._means_from_centres(self._clusters)

    def score(self, members: int, seed: int) -> tuple[float, float]:
        """One round with twice these ``members`` of each cluster: its score, and what halving them loses."""
        rng = np.random.default_rng(seed)
        probes, labels = self._probes(rng)
        first, second = (self._mean_distances(probes, members, rng) for _ in range(2))
        score = self._score_of((first + second) / 2, labels)
        return score, score - (self._score_of(first, labels) + self._score_of(second, labels)) / 2

    def _score_of(self, means: Floats, labels: Labels) -> float:
        variant = PLAIN if self._variant == MACRO else self._variant  # The draws have weighed the clusters.
        return float(shares_from_sums(means * self._masses[:, None], self._masses, labels, variant).mean())

    def _probes(self, rng: np.random.Generator) -> tuple[Ints, Labels]:
        """Random rows and their labels. Each cluster gives about its share of them."""
        shares = np.ones(len(self._masses)) if self._variant == MACRO else self._masses
        places = (np.arange(_PROBES) + rng.random()) / _PROBES * shares.sum()
        labels = shares.cumsum().searchsorted(places, side="right").clip(max=len(shares) - 1)
        clusters, counts = np.unique(labels, return_counts=True)
        drawn = [self._clusters[c].draw(count, rng) for c, count in zip(clusters, counts, strict=True)]
        return np.concatenate(drawn, dtype=np.int64), labels

    def _mean_distances(self, probes: Ints, most: int, rng: np.random.Generator) -> Floats:
        """k by m: about the mean distance from each probe to each cluster, from ``most`` members."""
        drawn = [cluster.at_most(most, rng) for cluster in self._clusters]
        masses = np.array([some.mass for some in drawn])
        excess = 0.0 if self._metric.is_bounded else (self._means_from_centres(drawn) - self._radii)[:, None]
        means = np.empty((len(drawn), len(probes)))

        def store(part: slice, sums: Floats) -> None:
            means[:, part] = sums / masses[:, None] - excess

        members = np.concatenate([some.rows for some in drawn], dtype=np.int64)
        weights = np.concatenate([some.weights.frequencies for some in drawn])
        labels = np.repeat(np.arange(len(drawn)), [len(some.rows) for some in drawn])
        sum_by_cluster(self._metric, probes, members, weights, labels, store, task=None)
        return means

    def _means_from_centres(self, clusters: list[_Members]) -> Floats:
        """The mean distance from each centre to some rows of its cluster."""

        def mean(c: int) -> float:
            cluster, total = clusters[c], 0.0
            for part in blocks(len(cluster.rows), _CELLS_PER_ROW):
                distances = self._metric.between(
                    self._centres[c : c + 1], cluster.rows[part].astype(np.int64)
                )
                total += (distances * cluster.weights.frequencies[part]).sum()
            return total / cluster.mass

        return np.array(list(threads.in_order(mean, range(len(clusters)), threaded=self._metric.threaded)))


def _rows_of(labels: Labels, cluster: int) -> Ints:
    """In the smallest type that holds them, since all rows are listed."""
    return np.flatnonzero(labels == cluster).astype(np.min_scalar_type(-len(labels)))


def _central(metric: Metric, rows: Ints) -> int:
    candidates = rows[:: 1 + len(rows) // _CENTRE_CANDIDATES].astype(np.int64)
    return int(candidates[metric.between(candidates, candidates).sum(axis=1).argmin()])
