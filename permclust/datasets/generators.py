"""Seeded data sets. Clusters are as equal in size as they can be, and the rows come shuffled."""

import numpy as np
from numpy.typing import NDArray

from permclust._support import checks
from permclust.datasets.dataset import Dataset

Floats = NDArray[np.float64]

_CANDIDATES_PER_CENTRE = 8
_CENTRE_GAP = 6  # Between the closest centres, in the radius of a cluster of spread 1.
_FIRST_TURN, _LAST_TURN = 0.25, 1.25  # A spiral's arms start away from the middle, where they would meet.


def blobs(
    n: int = 300, n_clusters: int = 3, n_features: int = 2, spread: float = 1.0, seed: int | None = 0
) -> Dataset:
    """Round Gaussian clusters about well-spaced random centres.

    Parameters
    ----------
    n, n_clusters, n_features
        The numbers of points, clusters and columns.
    spread
        The standard deviation of each coordinate. The closest centres are ``6 * sqrt(n_features)`` apart,
        so clusters are distinct at 1 and overlap from about 2.
    seed
        The same seed gives the same data.
    """
    checks.whole("n_features", n_features, 1)
    checks.number("spread", spread, 0)
    labels, _ = _deal(n, n_clusters)
    rng = _generator(seed)
    # Each centre is the candidate farthest from the centres before it.
    candidates = rng.random((_CANDIDATES_PER_CENTRE * n_clusters, n_features))
    chosen = [0]
    gaps = np.full(len(candidates), np.inf)
    closest = 1.0
    for _ in range(n_clusters - 1):
        gaps = np.minimum(gaps, np.linalg.norm(candidates - candidates[chosen[-1]], axis=1))
        chosen.append(int(gaps.argmax()))
        closest = gaps.max()
    centres = candidates[chosen] * (_CENTRE_GAP * np.sqrt(n_features) / closest)
    return _scatter("blobs", centres[labels], labels, spread, rng)


def moons(n: int = 300, noise: float = 0.05, seed: int | None = 0) -> Dataset:
    """Two interlocking half circles of radius 1, blurred by Gaussian ``noise``."""
    labels, along = _deal(n, 2)
    curve = _polar(1.0, np.pi * (along + labels)) + np.outer(labels, (1.0, 0.5))
    return _scatter("moons", curve, labels, noise, _generator(seed))


def rings(n: int = 300, noise: float = 0.05, seed: int | None = 0, *, n_clusters: int = 2) -> Dataset:
    """Concentric circles of radius 1, 2 and so on, blurred by Gaussian ``noise``."""
    labels, along = _deal(n, n_clusters)
    curve = _polar(labels + 1.0, 2 * np.pi * along)
    return _scatter("rings", curve, labels, noise, _generator(seed))


def spirals(n: int = 300, noise: float = 0.05, seed: int | None = 0, *, n_clusters: int = 2) -> Dataset:
    """Interleaved arms that lie 1 apart and make one turn each, blurred by Gaussian ``noise``."""
    labels, along = _deal(n, n_clusters)
    # The root spaces points evenly along an arm.
    turns = np.sqrt(_FIRST_TURN**2 + along * (_LAST_TURN**2 - _FIRST_TURN**2))
    curve = _polar(n_clusters * turns, 2 * np.pi * (turns + labels / n_clusters))
    return _scatter("spirals", curve, labels, noise, _generator(seed))


def _deal(n: int, n_clusters: int) -> tuple[NDArray[np.int64], Floats]:
    """Each point's label, and how far along its cluster it lies, from 0 to 1."""
    checks.whole("n_clusters", n_clusters, 1)
    checks.whole("n", n, n_clusters)
    rank, labels = np.divmod(np.arange(n), n_clusters)
    return labels, (rank + 0.5) / np.bincount(labels)[labels]


def _generator(seed: int | None) -> np.random.Generator:
    checks.whole("seed", seed, 0, optional=True)
    return np.random.default_rng(seed)


def _polar(radius: NDArray[np.floating] | float, angle: Floats) -> Floats:
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def _scatter(
    name: str, exact: Floats, labels: NDArray[np.int64], noise: float, rng: np.random.Generator
) -> Dataset:
    checks.number("noise", noise, 0)
    order = rng.permutation(len(labels))
    return Dataset(name, rng.normal(exact[order], noise), (labels[order],))
