"""Gaussian mixtures, fitted by EM (Dempster, Laird and Rubin, 1977), which learn the clusters' covariance.

Each step is one matrix product, and many partitions are judged at once. ``benchmarks/libraries.py`` has what
that saves.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from permclust._support.arrays import Floats, Ints, blocks
from permclust.clusters.lloyd import means_of
from permclust_operators.protocols import Labels

#: The principal components that a mixture uses. A covariance in more would need too many points.
WIDTH = 10
_MOST_ROUNDS = 25
_SETTLED = 1e-3  # A smaller gain in the mean log-likelihood ends a fit.
_RIDGE = 1e-4  # The share of a coordinate's variance that every cluster keeps, so that none collapses.
_OWN_COVARIANCE = 0.75  # What BIC charges for a covariance that is drawn towards the pooled one.
_NEGLIGIBLE = -50  # A log density this far below the greatest. Subnormal numbers would be slow.


@dataclass(frozen=True, eq=False)
class Mixture:
    """For each cluster a matrix Q. With z = (1, x), zᵀQz is the log of its share times its density at x."""

    forms: Floats

    def memberships(self, points: Floats) -> Floats:
        """A row for each point: the probability that it belongs to each cluster."""
        forms = self.forms.reshape(len(self.forms), -1)
        parts = blocks(len(points), forms.shape[1])
        return np.vstack([softmax(forms @ _products(points[part, :WIDTH]).T, axis=0).T for part in parts])


class Fitter:
    """Fits mixtures to one set of points. Arrays have an axis for partitions, and then one for clusters.

    Parameters
    ----------
    points
        Centred principal components, the largest first.
    errors
        What rounding may have done to them. No cluster can be thinner, so none gains by sitting on one value
        of a column.
    """

    def __init__(self, points: Floats, errors: Floats) -> None:
        points, errors = points[:, :WIDTH], errors[:, :WIDTH]
        self._n, self._width = points.shape
        # The matrices zzᵀ are symmetric, so only their upper halves are kept.
        self._upper = np.triu_indices(1 + self._width)
        self._entries = np.zeros((1 + self._width, 1 + self._width), dtype=np.int64)
        self._entries[self._upper] = self._entries.T[self._upper] = np.arange(len(self._upper[0]))
        extended = np.column_stack([np.ones(self._n), points])
        self._products = np.ascontiguousarray(extended[:, self._upper[0]] * extended[:, self._upper[1]])
        self._doubled = (self._products * np.bincount(self._entries.ravel())).T.copy()
        self._rounding = errors.T @ errors / self._n
        self._ridge = self._rounding + np.diag(_RIDGE * points.var(axis=0))

    def fit(self, start: Labels, shared: bool) -> Labels:
        """Each point's likeliest cluster, once EM has settled. With ``shared`` they have one covariance."""
        memberships, last = _indicators(start[None]), -np.inf
        for _ in range(_MOST_ROUNDS):
            forms = self._maximise(self._moments(memberships), shared)
            memberships, (likelihood,) = self._expect(self._logs(forms))
            if likelihood - last < _SETTLED:
                break
            last = likelihood
        return memberships[0].argmax(axis=0)

    def mixture(self, labels: Labels, members: Ints) -> Mixture:
        """The Gaussians of the clusters, each with its own covariance, fitted to some ``members``."""
        memberships = _indicators(labels[None])
        memberships[..., np.delete(np.arange(self._n), members)] = 0
        return Mixture(self._maximise(self._moments(memberships), shared=False)[0])

    def judge(self, partitions: Ints) -> tuple[Floats, Floats, Floats]:
        """Three figures for each of some ``partitions`` that have the same k.

        They are the mean probability that linear discriminants give a point's own cluster; the BIC for each
        point, with one covariance or with k, whichever is higher; and a kurtosis after Mardia (1970), 1 for
        Gaussians.
        """
        sums = [means_of(self._products, labels) * np.bincount(labels)[:, None] for labels in partitions]
        moments, k, width = np.array(sums)[..., self._entries], int(partitions.max()) + 1, self._width
        own_clusters = np.arange(len(partitions))[:, None], partitions
        memberships, with_one = self._expect(self._logs(self._maximise(moments, shared=True)))
        recovered = memberships[*own_clusters, np.arange(self._n)].mean(axis=1)

        forms = self._maximise(moments, shared=False)
        logs = self._logs(forms)
        centres = moments[..., :1] / moments[..., :1, :1]
        peaks = (centres.mT @ forms @ centres)[..., 0, 0]
        squares = 2 * (
            peaks[own_clusters] - logs[*own_clusters, np.arange(self._n)]
        )  # Mahalanobis' distances.
        kurtosis = width / 2 * squares.var(axis=1) / (squares.mean(axis=1) ** 2).clip(_RIDGE)

        price, covariance = np.log(self._n) / (2 * self._n), width * (width + 1) / 2
        with_own = self._expect(logs)[1] - price * _OWN_COVARIANCE * (k - 1) * covariance
        return recovered, np.maximum(with_one, with_own) - price * (k * (1 + width) + covariance), kurtosis

    def _moments(self, memberships: Floats) -> Floats:
        """Each cluster's sum of zzᵀ, which holds its size, its sum and its sum of squares."""
        return (memberships @ self._products)[..., self._entries]

    def _logs(self, forms: Floats) -> Floats:
        """The logarithm of each cluster's share times its density, at each point."""
        halves = forms[..., *self._upper].reshape(-1, len(self._doubled))
        return (halves @ self._doubled).reshape(*forms.shape[:2], -1)

    def _expect(self, logs: Floats) -> tuple[Floats, Floats]:
        """Each cluster's share of each point, and the mean log-likelihood."""
        peaks = logs.max(axis=1, keepdims=True)
        densities = np.subtract(logs, peaks, out=np.empty(logs.shape, np.float32), casting="same_kind")
        np.exp(np.maximum(densities, _NEGLIGIBLE, out=densities), out=densities)
        totals = densities.sum(axis=1, keepdims=True)
        densities /= totals
        return densities, (peaks + np.log(totals)).sum(axis=(1, 2)) / self._n

    def _maximise(self, moments: Floats, shared: bool) -> Floats:
        sizes = moments[..., :1, :1]
        total = sizes.sum(axis=1, keepdims=True)
        means = moments[..., 1:, :1] / sizes
        scatters = moments[..., 1:, 1:] - sizes * means * means.mT
        covariances = scatters.sum(axis=1, keepdims=True) / total
        if not shared:
            prior = (
                self._width / 2
            )  # The pooled covariance counts as so many points, to steady a small cluster.
            covariances = (scatters + prior * covariances) / (sizes + prior)
        precisions = np.linalg.inv(covariances + self._ridge)
        slopes = precisions @ means
        log_heights = np.log(sizes / total)[..., 0, 0] + np.linalg.slogdet(precisions)[1] / 2
        blur = (precisions * self._rounding).sum(axis=(2, 3))  # What rounding adds to a squared distance.
        forms = np.empty_like(moments)
        forms[..., 0, 0] = log_heights - ((means * slopes).sum(axis=(2, 3)) + blur) / 2
        forms[..., 1:, :1] = slopes / 2
        forms[..., :1, 1:] = slopes.mT / 2
        forms[..., 1:, 1:] = -precisions / 2
        return forms


def _indicators(partitions: Ints) -> Floats:
    return (partitions[:, None] == np.arange(partitions.max() + 1)[:, None]).astype(np.float64)


def _products(points: Floats) -> Floats:
    extended = np.column_stack([np.ones(len(points)), points])
    return (extended[:, :, None] * extended[:, None]).reshape(len(points), -1)
