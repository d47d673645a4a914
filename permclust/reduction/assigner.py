"""The one way that rows get clusters which were found without them: outside a sample, or new."""

from dataclasses import dataclass, replace
from typing import Any, Protocol, Self

import numpy as np

from permclust import metrics
from permclust._support.arrays import Floats, Ints
from permclust.metrics import ALONG_THE_DATA, EUCLIDEAN, FittedMetric, MetricSetting
from permclust.metrics.catalogue import statistics_of
from permclust_operators.protocols import Labels

_MOST_PRICINGS = 50  # Each moves one cluster's border. Few clusters need it, and seldom twice.


class Places(Protocol):
    """Some places, to which rows of any one kind can be measured."""

    def nearest(self, rows: Any, /) -> Ints: ...

    def distances(self, rows: Any, /) -> Any: ...


@dataclass(frozen=True, eq=False)
class Assigner:
    """Some ``places`` stand for each cluster, and have its label. A row joins the cluster of the nearest.

    With ``prices``, it joins the cluster of least cost instead: its mean distance to the cluster's places,
    plus the cluster's price. The places are then in the order of their ``labels``.
    """

    places: Places
    labels: Labels
    prices: Floats | None = None

    @classmethod
    def of(
        cls, values: Any, metric: MetricSetting, labels: Labels, weights: Floats, medoids: Ints | None
    ) -> Self:
        """For new rows, given the fitted ones. "precomputed" needs no ``values``.

        The places are the medoids if there are any, the centroids for straight lines, and otherwise the
        fitted rows themselves, so that a point on the arm of a spiral joins that arm.
        """
        has_centroids = metric in EUCLIDEAN and medoids is None
        if has_centroids and (centroids := metrics.centroids(values, metric, labels, weights)) is not None:
            return cls.of_centroids(centroids, metric)
        fitted = np.flatnonzero((labels >= 0) & (weights > 0))
        rows = fitted if medoids is None or metric in ALONG_THE_DATA else medoids
        if metric == "precomputed":
            return cls(FittedMetric(metric, rows, {}), labels[rows])
        statistics = statistics_of(values[fitted], metric, weights[fitted])
        # Distances along the data exist only between fitted rows, so there the straight one decides.
        straight = "euclidean" if metric in ALONG_THE_DATA else metric
        return cls(FittedMetric(straight, values[rows], statistics), labels[rows])

    @classmethod
    def of_centroids(cls, centroids: Floats, metric: MetricSetting) -> Self:
        """With one place for each cluster."""
        return cls(FittedMetric(metric, centroids, {}), np.arange(len(centroids)))

    def __call__(self, rows: Any) -> Labels:
        """The cluster of each of ``rows``."""
        if self.prices is None:
            return self.labels[self.places.nearest(rows)]
        return (self.costs(rows) + self.prices).argmin(axis=1)

    def costs(self, rows: Any) -> Floats:
        """A row for each of ``rows``: its mean distance to each cluster's places."""
        distances, counts = self.places.distances(rows), np.bincount(self.labels)
        if len(counts) == len(self.labels):
            return distances
        return np.add.reduceat(distances, counts.cumsum() - counts, axis=1) / counts

    def priced_for(self, rows: Any, labels: Labels) -> Self:
        """With prices that give each cluster its share of some ``rows``, to within a standard error.

        A search may draw a border elsewhere than halfway, as between a wide cluster and a tight one.
        """
        costs, sizes = self.costs(rows), np.bincount(labels)
        errors = np.sqrt(sizes * (1 - sizes / len(labels))).clip(1)
        prices = np.zeros(len(sizes))
        for _ in range(_MOST_PRICINGS):
            priced = costs + prices
            misses = np.abs(np.bincount(priced.argmin(axis=1), minlength=len(sizes)) - sizes) / errors
            if misses.max() <= 1:
                break
            cluster = misses.argmax()
            margins = np.sort(costs[:, cluster] - np.delete(priced, cluster, axis=1).min(axis=1))
            prices[cluster] = -(margins[sizes[cluster] - 1] + margins[sizes[cluster]]) / 2
        is_plain = len(sizes) == len(self.labels) and not prices.any()
        return replace(self, prices=None if is_plain else prices)
