"""When "auto" measures along the Earth's surface."""

from dataclasses import replace

from permclust.algorithms.kmeans import KMeans
from permclust.algorithms.linkage import Linkage
from permclust.automatic.posing import Request
from permclust.columns.places import S, are_places, latitude_first, only_places


def as_places(selection: S, request: Request, are_chosen: bool = False) -> S | None:
    """``selection`` with latitude first, if it holds places, and nothing that was asked for needs a plane.

    Territories go by their places alone, unless the user says which columns ``are_chosen``.
    """
    asked = request.asked
    places = latitude_first(
        only_places(selection) if asked.rules.are_territories and not are_chosen else selection
    )
    needs_means = isinstance(request.algorithm, KMeans) or request.algorithm == Linkage("ward")
    needs_coordinates = asked.objective.needs_coordinates or not asked.objective.needs_matrix
    if needs_means or needs_coordinates or asked.decoder or asked.constraints or not are_places(places):
        return None
    latitude, longitude = places.columns
    alone = " alone" * (len(selection.columns) > 2)
    note = (
        f"Took {latitude!r} and {longitude!r}{alone} as places on the Earth; "
        "the metric euclidean takes a plane."
    )
    return replace(places, notes=[*places.notes, note])
