"""Gaussian mixtures, fitted by EM (Dempster, Laird and Rubin, 1977), which learn the clusters' covariance."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from permclust.metrics.euclidean import Points
from permclust_operators.protocols import Labels

#: The principal components that a mixture uses. A covariance in more would need too many points.
WIDTH = 10
_MOST_ROUNDS = 40
_SETTLED = 1e-3  # A smaller gain in the mean log-likelihood ends a fit.
_RIDGE = 1e-4  # The share of a coordinate's variance that every cluster keeps, so that none collapses.
_OWN_COVARIANCE = 0.75  # What BIC charges for a covariance that is drawn towards the pooled one.
_BLOCK = 10_000


@dataclass(frozen=True, eq=False)
class Mixture:
    """For each cluster a matrix Q. With z = (1, x), zᵀQz is the log of its share times its density at x."""

    forms: Points

    def memberships(self, points: Points) -> Points:
        """A row for each point: the probability that it belongs to each cluster."""
        blocks = np.array_split(points[:, :WIDTH], 1 + len(points) // _BLOCK)
        return np.vstack([softmax(self.log_densities(_products(block)), axis=0).T for block in blocks])

    def log_densities(self, products: Points) -> Points:
        """zᵀQz, in a row for each cluster, from the entries of zzᵀ in a row for each point."""
        return self.forms.reshape(len(self.forms), -1) @ products.T


class Fit(NamedTuple):
    """A mixture, each point's likeliest cluster, and the BIC for each point, of which more is better."""

    mixture: Mixture
    labels: Labels
    bic: float


class Fitter:
    """Fits mixtures to one set of points. Each step of EM is one matrix product.

    Parameters
    ----------
    points
        Centred principal components, the largest first.
    rounding
        The covariance of their rounding errors. No cluster can be thinner, so none gains by sitting on
        one value of a column.
    """

    def __init__(self, points: Points, rounding: Points) -> None:
        self._n, self._width = points[:, :WIDTH].shape
        self._products = _products(points[:, :WIDTH])
        self._rounding = rounding[:WIDTH, :WIDTH]
        self._ridge = self._rounding + np.diag(_RIDGE * points[:, :WIDTH].var(axis=0))

    def fit(self, start: Labels, shared: bool) -> Fit:
        """What EM reaches from ``start``. With ``shared``, all clusters have one covariance."""
        memberships, last = np.eye(start.max() + 1)[:, start], -np.inf
        for _ in range(_MOST_ROUNDS):
            mixture = self._maximise(memberships, shared)
            memberships, likelihood = self._expect(mixture)
            if likelihood - last < _SETTLED:
                break
            last = likelihood
        k, width = len(memberships), self._width
        n_covariances = 1 if shared else 1 + _OWN_COVARIANCE * (k - 1)
        n_parameters = k * (1 + width) + n_covariances * width * (width + 1) / 2
        used, labels = np.unique(memberships.argmax(axis=0), return_inverse=True)
        bic = likelihood - n_parameters * np.log(self._n) / (2 * self._n)
        return Fit(Mixture(mixture.forms[used]), labels, bic)

    def recovered(self, labels: Labels) -> float:
        """The mean probability that linear discriminants give each point's own cluster."""
        given = np.eye(labels.max() + 1)[:, labels]
        memberships, _ = self._expect(self._maximise(given, shared=True))
        return float(memberships[labels, np.arange(self._n)].mean())

    def _expect(self, mixture: Mixture) -> tuple[Points, float]:
        """Each cluster's share of each point, and the mean log-likelihood."""
        logs = mixture.log_densities(self._products)
        peaks = logs.max(axis=0)
        densities = np.exp(np.maximum(logs - peaks, -50))  # Subnormal numbers would be slow.
        totals = densities.sum(axis=0)
        return densities / totals, float(np.mean(peaks + np.log(totals)))

    def _maximise(self, memberships: Points, shared: bool) -> Mixture:
        width = self._width
        moments = (memberships @ self._products).reshape(-1, 1 + width, 1 + width)
        sizes = moments[:, :1, :1]
        means = moments[:, 1:, :1] / sizes
        scatters = moments[:, 1:, 1:] - sizes * means * means.mT
        covariances = scatters.sum(axis=0, keepdims=True) / self._n
        if not shared:
            prior = width / 2  # The pooled covariance counts as this many points, to steady a small cluster.
            covariances = (scatters + prior * covariances) / (sizes + prior)
        precisions = np.linalg.inv(covariances + self._ridge)
        slopes = precisions @ means
        log_heights = np.log(sizes[:, 0, 0] / self._n) + np.linalg.slogdet(precisions)[1] / 2
        blur = (precisions * self._rounding).sum(axis=(1, 2))  # What rounding adds to a squared distance.
        forms = np.empty_like(moments)
        forms[:, 0, 0] = log_heights - ((means * slopes).sum(axis=(1, 2)) + blur) / 2
        forms[:, 1:, :1] = slopes / 2
        forms[:, :1, 1:] = slopes.mT / 2
        forms[:, 1:, 1:] = -precisions / 2
        return Mixture(forms)


def _products(points: Points) -> Points:
    extended = np.column_stack([np.ones(len(points)), points])
    return (extended[:, :, None] * extended[:, None]).reshape(len(points), -1)
