"""Extends a sample's clusters to every row, in O(nk), with their borders where the search drew them."""

from collections.abc import Callable

import numpy as np

from permclust import progress, threads
from permclust._support import memory
from permclust._support.arrays import Floats, Ints
from permclust.clusters.streaming import sum_by_cluster
from permclust.metrics.base import Metric
from permclust.problem.nearest_cluster import NearestCluster
from permclust_operators.protocols import Labels

_MEMBERS = 512  # They place a cluster's centre within a twentieth of its radius.
_DISCOUNTS = (0.0, 0.25, 0.5, 0.75, 1.0)


def extend(metric: Metric, sample: Ints, sample_labels: Labels, twins_of: Callable[[Ints], Ints]) -> Labels:
    """A label for every row. One that has a twin in the sample, by ``twins_of``, gets the twin's label."""
    n = metric.n_rows
    labels = np.zeros(n, dtype=np.int64)
    if not sample_labels.any():
        return labels
    nearest_cluster = _rule_for(metric, sample, sample_labels)
    step = nearest_cluster.rows_at_once

    def work(start: int) -> None:
        rows = np.arange(start, min(start + step, n))
        twins = twins_of(rows)
        labels[start : start + step] = sample_labels[twins]
        labels[rows[twins < 0]] = nearest_cluster(rows[twins < 0])
        advance(len(rows))

    with progress.bar("Labelling every point", n) as advance:
        threads.for_each(work, range(0, n, step), threaded=metric.threaded)
    labels[sample] = sample_labels
    return labels


def _rule_for(metric: Metric, sample: Ints, sample_labels: Labels) -> NearestCluster:
    """Where clusters have few points in the sample, more rows are labelled first, to serve as members."""
    rng, k = np.random.default_rng(0), int(sample_labels.max()) + 1
    discounts = _discounts(metric, sample, sample_labels)
    order = rng.permutation(len(sample))
    shuffled, labels = sample[order], sample_labels[order]
    members = [shuffled[labels == c] for c in range(k)]
    nearest_cluster = NearestCluster(metric, members, discounts, shuffled)
    wanted = min(metric.n_rows, _MEMBERS * k)
    if wanted < 2 * len(sample):
        return nearest_cluster
    more = rng.choice(metric.n_rows, wanted, replace=False)
    more = more[~np.isin(more, sample)]
    parts = np.array_split(more, 1 + len(more) // nearest_cluster.rows_at_once)
    labels = np.concatenate(list(threads.in_order(nearest_cluster, parts, threaded=metric.threaded)))
    members = [
        np.append(rows, more[labels == c][: max(0, _MEMBERS - len(rows))]) for c, rows in enumerate(members)
    ]
    return NearestCluster(metric, members, discounts, shuffled)


def _discounts(metric: Metric, sample: Ints, labels: Labels) -> Floats:
    """What to take off the mean distance to each cluster, so that the sample's labels come out most often.

    With nothing off, a row joins the cluster that is nearest on average, as the silhouette would have it.
    That starves a wide cluster beside a tight one. With half of each cluster's mean distance within itself
    taken off, it joins the nearest centre, as the safeguards would.
    """
    sizes, own = np.bincount(labels), (labels, np.arange(len(labels)))
    means = mean_distances(metric, sample, sample, labels)
    means[own] *= (sizes / np.maximum(sizes - 1, 1))[labels]  # A point is not its own neighbour.
    radii = np.bincount(labels, means[own]) / (2 * sizes)
    agreements = [np.sum((means - share * radii[:, None]).argmin(axis=0) == labels) for share in _DISCOUNTS]
    return _DISCOUNTS[np.argmax(agreements)] * radii


def mean_distances(metric: Metric, rows: Ints, members: Ints, labels: Labels) -> Floats:
    """k by m: the mean distance from each of ``rows`` to each cluster of ``members``, by their ``labels``."""
    sizes = np.bincount(labels)[:, None]
    memory.require(8 * len(sizes) * len(rows), "resizing the clusters", "fewer clusters need less")
    means = np.empty((len(sizes), len(rows)))

    def store(part: slice, sums: Floats) -> None:
        means[:, part] = sums / sizes

    sum_by_cluster(metric, rows, members, labels, store, "Measuring the clusters")
    return means
