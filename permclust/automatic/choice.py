"""Ranks the candidates. No one geometry suits all data, so each family votes, and agreement decides."""

from dataclasses import replace

import numpy as np

from permclust.automatic import evidence, valleys
from permclust.automatic.candidates import Candidate, Survey
from permclust.metrics.euclidean import Points
from permclust_operators.protocols import Labels

_MIXTURES = ("own covariance", "shared covariance")
#: Each voter names the candidate of most merit among its families. The graph has as many votes as mixtures.
_VOTERS = (("round",), ("own covariance",), _MIXTURES, ("graph",), ("graph",))
_CRISP_SHAPE = 0.85  # Overlapping blobs, and most clouds without clusters, score less in the shape metric.
_GOOD, _PLAIN = 0.5, 0.75  # Silhouettes of round clusters that are apart, and that are far apart.
_MANY = 10  # A column that rules the distance may show a few false clusters, but not so many.
_AS_MANY = 0.9  # Among many clusters, another geometry may split a few by chance.
_SAME = 0.95  # An adjusted Rand index at which two partitions differ only along their borders.
_MOST_RESOLVED = 20  # Any curve can be paved with Gaussians, given enough of them.
_SHALLOWEST = 0.9  # Of the points that an even density would put between two clusters.
_KURTOSIS_TOLERANCE = 0.1  # Evenly filled clusters fall short of a Gaussian's kurtosis by 15% or more.


def ranked(survey: Survey, candidates: list[Candidate]) -> list[Candidate]:
    """The ``candidates``, the best first."""
    votes = [vote for families in _VOTERS if (vote := _best(candidates, *families))]
    order = sorted(candidates, key=lambda one: (one.family == "unscaled", -_support(one, votes)))
    winner = order[0]
    shape, mixture = _best(candidates, "shape"), _best(candidates, *_MIXTURES)
    if shape and shape.merit >= _CRISP_SHAPE:
        winner = mixture if mixture and _resolves(survey, mixture, shape) else shape
    round_ = _best(candidates, "round")
    if round_ and _needs_no_learning(survey, round_, winner):
        winner = replace(round_, geometry=survey.straight())
    unscaled = _best(candidates, "unscaled")
    if unscaled and unscaled.n_clusters >= _MANY and _is_plain(survey, unscaled, winner):
        winner = unscaled
    return [winner, *([shape] if shape else []), *order]


def agreement(first: Labels, second: Labels) -> float:
    """The adjusted Rand index (Hubert and Arabie, 1985): 1 for equal partitions, and about 0 by chance."""
    first, second = first + 1, second + 1  # Outliers count as a cluster.
    in_first, in_second = _pairs(first), _pairs(second)
    in_both = _pairs(first * (second.max() + 1) + second)
    by_chance = in_first * in_second / (len(first) * (len(first) - 1))
    most = (in_first + in_second) / 2
    return 1.0 if most == by_chance else (in_both - by_chance) / (most - by_chance)


def _pairs(labels: Labels) -> float:
    sizes = np.bincount(labels)
    return float(sizes @ (sizes - 1))


def _best(candidates: list[Candidate], *families: str) -> Candidate | None:
    members = [candidate for candidate in candidates if candidate.family in families]
    return max(members, key=lambda candidate: candidate.merit, default=None)


def _support(candidate: Candidate, votes: list[Candidate]) -> float:
    """Agreement with the votes, discounted for uncertain borders and for a few points against the rest."""
    shares = np.bincount(candidate.labels) / len(candidate.labels)
    balance = -(shares @ np.log(shares)) / np.log(len(shares))
    agreed = sum(agreement(candidate.labels, vote.labels) for vote in votes)
    return agreed * candidate.certainty**2 * balance


def _resolves(survey: Survey, mixture: Candidate, shape: Candidate) -> bool:
    """Whether the clusters are Gaussian, with a valley between those that ``shape`` joins."""
    if mixture.n_clusters > _MOST_RESOLVED:
        return False
    if abs(_relative_kurtosis(survey.unrounded, mixture.labels) - 1) > _KURTOSIS_TOLERANCE:
        return False
    homes = [np.bincount(shape.labels[mixture.labels == c]).argmax() for c in range(mixture.n_clusters)]
    joined = [(a, b) for a, b in valleys.neighbouring(survey.points, mixture.labels) if homes[a] == homes[b]]
    valley = valleys.pooled(valleys.between(survey.unrounded, mixture.labels, joined))
    return valley.middle <= _SHALLOWEST * valley.flat


def _relative_kurtosis(points: Points, labels: Labels) -> float:
    """Mardia's (1970) kurtosis within the clusters, over that of Gaussian clusters of the same sizes."""
    width, found, expected = points.shape[1], 0.0, 0.0
    for cluster, size in enumerate(np.bincount(labels)):
        members = points[labels == cluster]
        centred = members - members.mean(axis=0)
        squares = (centred @ np.linalg.pinv(centred.T @ centred / size) * centred).sum(axis=1)
        found += (squares**2).sum()
        expected += size * width * (width + 2) * (size - 1) / (size + 1)
    return found / expected


def _needs_no_learning(survey: Survey, round_: Candidate, winner: Candidate) -> bool:
    """Whether straight distances show the winner's clusters well, or show as many plainly."""
    if round_.merit >= _GOOD and agreement(round_.labels, winner.labels) >= _SAME:
        return round_.n_clusters >= _AS_MANY * winner.n_clusters
    return _is_plain(survey, round_, winner)


def _is_plain(survey: Survey, round_: Candidate, winner: Candidate) -> bool:
    """Whether round clusters are far apart by more than rounding, and no coarser than the winner."""
    if round_.merit < _PLAIN or round_.n_clusters < _AS_MANY * winner.n_clusters:
        return False
    return evidence.verdict(evidence.significance(survey.unrounded, round_.labels)) != "none"
