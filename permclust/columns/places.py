"""Places on the Earth: a column of latitudes and one of longitudes."""

from dataclasses import replace
from typing import TypeVar

import numpy as np

from permclust._support.arrays import Floats
from permclust.columns.identifiers import words
from permclust.columns.layout import Columns
from permclust.columns.points import Selection

S = TypeVar("S", bound=Selection)

# Longitudes are written from -180 to 180, or from 0 to 360.
_RANGES = (("latitude", -90, 90), ("longitude", -180, 360))
_LATITUDE = {"lat", "latitude"}
_LONGITUDE = {"lon", "long", "lng", "longitude"}
_NEEDS = "the metric 'haversine' needs two columns, latitude and then longitude, in degrees"


def latitude_first(selection: S) -> S:
    """``selection``, with its two columns swapped if their names show that the longitude is first."""
    names = selection.layout.used_names
    if len(names) != 2 or not (_is(_LONGITUDE, names[0]) or _is(_LATITUDE, names[1])):
        return selection
    layout = replace(selection.layout, used=selection.layout.used[::-1])
    return replace(selection, points=np.ascontiguousarray(selection.points[:, ::-1]), layout=layout)


def only_places(selection: S) -> S:
    """``selection`` without its other columns, if the names show one latitude and one longitude."""
    names = selection.columns
    found = [
        [place for place, name in enumerate(names) if _is(axis, name)] for axis in (_LATITUDE, _LONGITUDE)
    ]
    if len(names) == 2 or list(map(len, found)) != [1, 1] or selection.layout.vectors:
        return selection
    kept = [found[0][0], found[1][0]]
    others = {name: "no place" for place, name in enumerate(names) if place not in kept}
    layout = replace(
        selection.layout, used=[selection.layout.used[place] for place in kept], categories={}, orders={}
    )
    points = np.ascontiguousarray(selection.points[:, kept])
    return replace(selection, points=points, layout=layout, left_out=selection.left_out | others)


def are_places(selection: Selection) -> bool:
    """Whether the columns are a latitude and then a longitude, by name and by range."""
    names = selection.columns
    if (
        len(names) != 2
        or selection.categories
        or not (_is(_LATITUDE, names[0]) and _is(_LONGITUDE, names[1]))
    ):
        return False
    try:
        check_places(selection.points, Columns(2))
    except ValueError:
        return False
    return True


def check_places(points: Floats, columns: Columns) -> None:
    """Refuse anything but latitudes and longitudes, in that order."""
    if columns.width != 2:
        raise ValueError(f"{_NEEDS}, but X has {columns.width}")
    for column, (name, least, most) in enumerate(_RANGES):
        outside = (points[:, column] < least) | (points[:, column] > most)
        if outside.any():
            row = outside.argmax()
            raise ValueError(
                f"{_NEEDS}, but row {row}, column {columns.label(column)} holds {points[row, column]:g}, "
                f"and a {name} is from {least} to {most}"
            )


def _is(axis: set[str], name: str) -> bool:
    """Whether ``name`` has a word for this ``axis``, and none for the other."""
    found = set(words(name).split()) & (_LATITUDE | _LONGITUDE)
    return bool(found) and found <= axis
