"""The chance that a label is right, from how near the next cluster is, and how far off its own."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy.special import expit

from permclust._support.arrays import Floats, Ints, blocks
from permclust.metrics.fitted import FittedMetric
from permclust.reduction.assigner import Assigner
from permclust.reduction.isolation import FAR

_NEARLY_ALL = 0.99
_LEAST_REACH = 0.1  # Of the usual distance to any cell. It matters where most rows are copies of each other.
_STEEPNESS = 8  # A row at twice the reach keeps 96% of its confidence, and one at six times 0.4%.


@dataclass(frozen=True, eq=False)
class Doubt:
    """Judges rows against the ``cells`` of the clusters, within ``reach`` of which nearly all fitted rows
    are.

    A row's *margin* grows in proportion to its distance from the border. Where clusters have ``centres``, it
    is the squared distance to the next one less that to its own. Cells reach up to the border, so their
    distances are not squared. If margins are Gaussian, the log odds of a label are the margin times twice
    their mean over their variance. That factor is each cluster's ``sharpness``.
    """

    cells: Assigner
    centres: Assigner | None
    reach: float
    sharpness: Floats

    @classmethod
    def of(cls, cells: Assigner, centres: Assigner | None, rows: Any, labels: Ints, k: int) -> Self:
        """Calibrated on some fitted ``rows``."""
        distances = cells.places.distances(rows)
        reach = max(np.quantile(distances.min(axis=1), _NEARLY_ALL), _LEAST_REACH * np.median(distances))
        doubt = cls(cells, centres, float(reach) or 1.0, np.ones(k))
        margins, sizes = (
            doubt._margins(rows, labels, distances).clip(max=1e100),
            np.bincount(labels, minlength=k),
        )
        means = np.bincount(labels, margins, k) / sizes.clip(1)
        variances = np.bincount(labels, (margins - means[labels]) ** 2, k) / sizes.clip(1)
        return replace(doubt, sharpness=2 * means.clip(0) / variances.clip(1e-9))

    def judge(self, rows: Any, labels: Ints) -> tuple[Floats, Floats]:
        """For each row, the chance that its cluster is the best one, and that it belongs to any at all."""
        is_best, belongs = np.empty(len(labels)), np.empty(len(labels))
        for part in blocks(len(labels), 1 + len(self.cells.labels) // 16):
            distances = self.cells.places.distances(rows[part])
            margins = self._margins(rows[part], labels[part], distances).clip(-1e100, 1e100)
            is_best[part] = expit(margins * self.sharpness[labels[part]])
            remoteness = (distances.min(axis=1) / (FAR * self.reach)).clip(max=1e3)
            belongs[part] = 1 / (1 + remoteness**_STEEPNESS)
        return np.nan_to_num(is_best, nan=0.5), belongs

    def _margins(self, rows: Any, labels: Ints, to_cells: Any) -> Floats:
        """In units of the reach."""
        places = self.centres or self.cells
        distances = to_cells if self.centres is None else places.places.distances(rows)
        is_own = places.labels == labels[:, None]
        own = distances.min(axis=1, where=is_own, initial=np.inf) / np.float64(self.reach)
        other = distances.min(axis=1, where=~is_own, initial=np.inf) / np.float64(self.reach)
        power = 1 if self.centres is None else 2
        return other.clip(max=1e50) ** power - own.clip(max=1e50) ** power


def in_a_matrix(matrix: Any, rows: Ints, labels: Ints, k: int) -> Doubt:
    """For precomputed distances, where some ``rows`` of each cluster stand for it by their mean distance."""
    width = int(np.bincount(labels).max().clip(max=64))
    places = np.array(
        [np.resize(np.random.default_rng(0).permutation(rows[labels == c]), width) for c in range(k)]
    )
    return Doubt.of(
        Assigner(FittedMetric("precomputed", places, {}), np.arange(k)), None, matrix[rows], labels, k
    )
