"""The great-circle distance between places on the Earth, in kilometres."""

import math

import numpy as np

from permclust._support.columns import Columns
from permclust.metrics.base import Block, Filler, Metric, Rows
from permclust.metrics.euclidean import Points
from permclust_operators.jit import kernel

EARTH_RADIUS = 6371.0088  # The mean radius in kilometres.
# Longitudes are written from -180 to 180, or from 0 to 360.
_RANGES = (("latitude", -90, 90), ("longitude", -180, 360))
_LATITUDE_NAMES = ("lat", "latitude")
_LONGITUDE_NAMES = ("lon", "long", "lng", "longitude")
_NEEDS = "the metric 'haversine' needs two columns, latitude and then longitude, in degrees"


def check_places(points: Points, columns: Columns) -> None:
    """Refuse anything but latitudes and longitudes, in that order."""
    if columns.width != 2:
        raise ValueError(f"{_NEEDS}, but X has {columns.width}")
    if columns.names is not None:
        first, second = columns.names
        if first.lower() in _LONGITUDE_NAMES or second.lower() in _LATITUDE_NAMES:
            raise ValueError(f"{_NEEDS}, but X has {first!r} and then {second!r}; swap them")
    for column, (name, least, most) in enumerate(_RANGES):
        outside = (points[:, column] < least) | (points[:, column] > most)
        if outside.any():
            row = outside.argmax()
            raise ValueError(
                f"{_NEEDS}, but row {row}, column {columns.label(column)} holds {points[row, column]:g}, "
                f"and a {name} is from {least} to {most}"
            )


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
