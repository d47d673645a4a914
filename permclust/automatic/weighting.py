"""How much say each candidate has in the consensus: the softmax of a weighted sum of a few criteria."""

from typing import NamedTuple

import numpy as np
from scipy.special import entr

from permclust import threads
from permclust._support.arrays import Floats, Ints
from permclust.automatic.families import Candidate
from permclust.automatic.views import View
from permclust.metrics.landmarks import FEW_DIMENSIONS

_NEIGHBOURS = 10
_LIKENESS_POWER = 8  # An adjusted Rand index of 0.92 counts as half a candidate, and one of 0.75 as a tenth.
_ALONE = 0.1
_KURTOSIS_ERROR = 0.3  # In its logarithm. Evenly filled clusters are off by 1.1.
_NEARLY = 0.02  # Shortfalls below this count about alike, since chance alone makes them.


class Criteria(NamedTuple):
    """A number for each criterion. Where a shortfall is named, the criterion is minus its logarithm.

    Attributes
    ----------
    certainty
        How much better than chance linear discriminants recover the labels: the mean over the views.
    purity
        The shortfall in the share of neighbours that are in a point's cluster, in the view that is kindest.
    fit
        The shortfall of the BIC from that of the best candidate, in the view that is kindest.
    normality
        Near 1 if, in some view, it has about the best BIC and the kurtosis of Gaussians; otherwise near 0.
    balance
        The entropy of the sizes, over that of equal ones.
    support
        The logarithm of how many candidates from other views are nearly the same.
    is_shape, crispness
        Whether it was found in the shape metric, and if so the shortfall of its silhouette there.
    """

    certainty: float
    purity: float
    fit: float
    normality: float
    balance: float
    support: float
    is_shape: float
    crispness: float


#: Fitted to tables with known classes by ``benchmarks/weighting.py``, which also cross-validates them.
WEIGHTS = Criteria(
    certainty=13.8, purity=1.2, fit=2.0, normality=2.8, balance=10.8, support=1.2, is_shape=3.8, crispness=8.2
)
#: What the weights are divided by there. The criteria are less sure, so the say is shared more widely. That
#: steadies the answer, and support steadies it most.
_IN_MANY_DIMENSIONS = Criteria(
    certainty=3, purity=3, fit=3, normality=3, balance=3, support=2, is_shape=3, crispness=3
)


def log_weights(criteria: Floats, usual: View) -> Floats:
    """The logarithm of each candidate's say, up to a constant."""
    in_few_dimensions = usual.points.shape[1] <= FEW_DIMENSIONS
    return criteria @ np.divide(WEIGHTS, 1 if in_few_dimensions else _IN_MANY_DIMENSIONS)


def criteria_of(
    candidates: list[Candidate], partitions: Ints, places: Ints, agreements: Floats, views: list[View]
) -> Floats:
    """A row of `Criteria` for each candidate.

    Its labels are at one of the ``places`` among the ``partitions``.
    """
    shares = [np.bincount(labels) / len(labels) for labels in partitions]
    chance = np.array([share @ share for share in shares])  # That two points share a cluster.

    in_views = np.array(list(threads.in_order(lambda view: _judged(partitions, view), views)))
    together, recovered, bic, kurtosis = in_views.transpose(1, 0, 2)
    certainty = (recovered.mean(axis=0) - chance) / (1 - chance)
    purity = _closeness((1 - together.max(axis=0)) / (1 - chance))
    shortfalls = bic.max(axis=1, keepdims=True) - bic
    fit = _closeness(shortfalls.min(axis=0))
    normality = np.exp(-shortfalls / _NEARLY - (np.log(kurtosis.clip(1e-9)) / _KURTOSIS_ERROR) ** 2).max(
        axis=0
    )
    balance = [entr(share).sum() / np.log(len(share)) for share in shares]

    homes = np.array([views.index(one.view) for one in candidates])
    support = np.log(_ALONE + (agreements.clip(0) ** _LIKENESS_POWER * (homes[:, None] != homes)).sum(axis=1))
    is_shape = np.array([one.crispness is not None for one in candidates])
    crispness = is_shape * _closeness(1 - np.array([one.crispness or 0.0 for one in candidates]))
    return np.column_stack(
        [np.column_stack([certainty, purity, fit, normality, balance])[places], support, is_shape, crispness]
    )


def _closeness(shortfall: Floats) -> Floats:
    return -np.log(_NEARLY + shortfall)


def _judged(partitions: Ints, view: View) -> Floats:
    """How each partition keeps neighbours together, and then a row for each figure of `Fitter.judge`."""
    figures, levels = np.empty((4, len(partitions))), partitions.max(axis=1)
    for level in np.unique(levels):
        figures[1:, levels == level] = view.fitter.judge(partitions[levels == level])
    by_point = np.ascontiguousarray(partitions.T, dtype=np.int16)
    figures[0] = (by_point[view.neighbours[:, :_NEIGHBOURS]] == by_point[:, None]).mean(axis=(0, 1))
    return figures
