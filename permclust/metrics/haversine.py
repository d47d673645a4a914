"""The great-circle distance between places on the Earth, in kilometres."""

import math

import numpy as np

from permclust.metrics.base import Block, Filler, Metric, Rows
from permclust.metrics.euclidean import Points
from permclust_operators.jit import kernel

EARTH_RADIUS = 6371.0088  # The mean radius in kilometres.


def unit_vectors(points: Points) -> Points:
    """Places as points on the unit sphere. The poles and the date line each have one spelling."""
    latitudes = np.radians(points[:, 0])
    longitudes = np.radians(points[:, 1] % 360)
    from_axis = np.where(np.abs(points[:, 0]) == 90, 0.0, np.cos(latitudes))
    return np.column_stack(
        [from_axis * np.cos(longitudes), from_axis * np.sin(longitudes), np.sin(latitudes)]
    )


def places(vectors: Points) -> Points:
    """The latitude and longitude at which each of ``vectors`` points."""
    x, y, z = vectors.T
    return np.degrees(np.column_stack([np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)]))


class Haversine(Metric):
    """The arc over the chord between two unit vectors, which needs one call of trigonometry a pair."""

    def __init__(self, points: Points) -> None:
        self.n_rows = len(points)
        self._vectors = unit_vectors(points)

    def against(self, columns: Rows) -> Filler:
        others = self._vectors[columns]
        return lambda rows, out: _fill(self._vectors[rows], others, out)


@kernel
def _fill(vectors: Points, others: Points, out: Block) -> None:
    for i in range(len(vectors)):
        x, y, z = vectors[i, 0], vectors[i, 1], vectors[i, 2]
        for j in range(len(others)):
            chord = math.sqrt((others[j, 0] - x) ** 2 + (others[j, 1] - y) ** 2 + (others[j, 2] - z) ** 2)
            out[i, j] = 2 * EARTH_RADIUS * math.asin(min(chord / 2, 1.0))
