"""Learns a partition of the sample, so that any row, fitted or new, gets its memberships."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import softmax

from permclust._support.arrays import Floats, Ints
from permclust._support.partitions import numbered
from permclust.automatic.mixtures import Mixture
from permclust.automatic.views import View
from permclust.clusters.lloyd import means_of
from permclust.reduction.cells import cells_of
from permclust_operators.protocols import Labels

_HELD_OUT = 4  # One point in so many takes no part in a trial fit, so that learning by heart does not pay.
_BETTER = 0.01  # How much more of the partition a model must reproduce to replace a simpler one.
_ROUND_POINTS = 0.25  # For each column, this many points of a round cluster steady the covariance.


@dataclass(frozen=True, eq=False)
class Discriminants:
    """Gaussians with one covariance, whose log densities are linear. A cluster may have several.

    Each has a column of ``slopes`` and one of the ``heights``. Each cluster's begin at one of the ``starts``.
    """

    slopes: Floats
    heights: Floats
    starts: Ints

    @classmethod
    def of(cls, means: Floats, covariance: Floats, log_shares: Floats, starts: Ints) -> Self:
        """From a row of ``means`` for each Gaussian."""
        slopes = np.linalg.solve(covariance, means.T).astype(np.float64)
        return cls(slopes, log_shares - (means.T * slopes).sum(axis=0) / 2, starts)

    def memberships(self, points: Floats) -> Floats:
        """A row for each point: the probability that it belongs to each cluster."""
        shares = softmax(self.slopes.T @ points.T + self.heights[:, None], axis=0)
        return (shares if len(shares) == len(self.starts) else np.add.reduceat(shares, self.starts)).T


Learned = Discriminants | Mixture


def _linear(view: View, labels: Labels, members: Ints) -> Learned:
    return _discriminants(view.points[members], labels[members], labels[members])


def _quadratic(view: View, labels: Labels, members: Ints) -> Learned:
    return view.fitter.mixture(labels, members)


def _by_cells(view: View, labels: Labels, members: Ints) -> Learned:
    """Mixture discriminant analysis (Hastie and Tibshirani, 1996), which follows clusters of any form."""
    points = view.points[members]
    return _discriminants(points, cells_of(points, labels[members]), labels[members], round_only=True)


def _discriminants(points: Floats, parts: Labels, labels: Labels, round_only: bool = False) -> Discriminants:
    """A Gaussian for each of the ``parts``, which are numbered in the order of their clusters."""
    (n, width), means = points.shape, means_of(points, parts)
    residuals = points - means[parts]
    scatter = residuals.T @ residuals / n
    variance = np.trace(scatter) / width + 1e-12 * points.var()
    roundness = 1.0 if round_only else _ROUND_POINTS * width / (n + _ROUND_POINTS * width)
    covariance = (1 - roundness) * scatter + roundness * variance * np.eye(width)
    starts = np.array([parts[labels == cluster].min() for cluster in range(labels.max() + 1)])
    return Discriminants.of(means, covariance, np.log(np.bincount(parts) / n), starts)


_MODELS: tuple[Callable[[View, Labels, Ints], Learned], ...] = (_linear, _quadratic, _by_cells)


def learned(labels: Labels, views: list[View]) -> tuple[View, Learned]:
    """The simplest model that reproduces ``labels`` about as well as any, and the view that it needs."""
    labels, everyone = numbered(labels)[0], np.arange(len(labels))
    by_cluster = labels.argsort(kind="stable")
    is_first = np.append(True, np.diff(labels[by_cluster]) > 0)
    members = np.sort(by_cluster[is_first | (everyone % _HELD_OUT > 0)])
    best, best_share = (_MODELS[0], views[0]), -1.0
    for fit in _MODELS:
        for view in views:
            if best_share + _BETTER < 1:
                found = fit(view, labels, members).memberships(view.points).argmax(axis=1)
                if (share := reproduced(labels, found)) > best_share + _BETTER:
                    best, best_share = (fit, view), share
    fit, view = best
    return view, fit(view, labels, everyone)


def reproduced(labels: Labels, found: Labels) -> float:
    """The share of the labels that are ``found`` again, or the clusters' mean share if that is less."""
    are_right = found == labels
    return float(min(are_right.mean(), (np.bincount(labels, are_right) / np.bincount(labels)).mean()))
