"""The one road from a table to its clusters, which the estimator and the command share."""

import secrets
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from permclust import progress
from permclust._support.arrays import Ints
from permclust._support.sparse import is_sparse
from permclust._support.words import counted
from permclust.automatic import repeats
from permclust.automatic.chosen import in_chosen_geometries
from permclust.automatic.geometry import Geometry
from permclust.automatic.named_metrics import evidence_for
from permclust.automatic.noise import Background
from permclust.automatic.posing import Clustering, Request, sparing
from permclust.automatic.preparation import Preparation
from permclust.metrics import can_be_placed, has_coordinates
from permclust.objectives import Silhouette
from permclust.problem import Problem
from permclust.problem.specification import Specification
from permclust.reduction.points import Points
from permclust.result import Result


def find_clusters(points: Points, request: Request, notes: Sequence[str] = ()) -> list[Clustering]:
    """The best clustering of ``points`` and, for the metric "auto", its alternatives.

    The best one's ``stop_reason`` is "interrupted" if Ctrl-C ended the search. Each begins with
    the ``notes``.
    """
    if request.asked.rules.are_territories:
        _check_all_can_be_served(points, request)
    if request.seed is None:  # One seed for every search, so that it replays the whole answer.
        request = replace(request, seed=secrets.randbits(48))
    with progress.shown(request.progress):
        found = _clusterings(points, request)
        linked = repeats.with_copies_linked(points, request.asked, found[0].result)
        if linked is not None:
            again = _clusterings(points, replace(request, asked=linked))
            found = again if again[0].result.feasible else found
    return [replace(clustering, result=_reported(clustering, points, notes)) for clustering in found]


def _check_all_can_be_served(points: Points, request: Request) -> None:
    if request.noise:
        raise ValueError("with loads or centres every row is served, so none can be called noise")
    if not (is_placed := can_be_placed(points.data.values, points.metric_setting)).all():
        raise ValueError(
            f"with loads or centres every row is served, but row {is_placed.argmin()} has no place"
        )


def _clusterings(points: Points, request: Request) -> list[Clustering]:
    asked = request.asked
    may_choose = points.metric_setting == "auto" and _takes_any_units(asked)
    if points.metric_setting == "auto" and is_sparse(points.data.values) and not may_choose:
        points = replace(points, metric_setting="euclidean")  # A projection would change the units.
    notes: tuple[str, ...] = ()
    if asked.merges_copies and asked.guards != "none" and (may_choose or asked.n_clusters is None):
        points, notes = repeats.counted_with_note(points)
    if points.metric_setting == "auto":
        found = _in_a_geometry(points, request, may_choose)
    else:
        found = [_in_the_named_metric(points, request)]
    return [replace(clustering, notes=(*notes, *clustering.notes)) for clustering in found]


def _takes_any_units(asked: Specification) -> bool:
    """The value of an objective that is no silhouette, and a decoder's lengths, are in the data's units."""
    return type(asked.objective) is Silhouette and asked.decoder is None


def _in_the_named_metric(points: Points, request: Request) -> Clustering:
    """Rows that the metric cannot place get the label -1, unless a rule needs them."""
    lacks_cells = ~can_be_placed(points.data.values, points.metric_setting)
    placed = request.without(points, lacks_cells)
    n_unplaced = len(placed.set_aside)
    if request.noise and not has_coordinates(points.data.values, points.metric_setting):
        raise ValueError(
            'to find noise, a named metric needs dense columns of numbers; use the metric "auto"'
        )
    placed, background, notes = _without_noise(placed, np.full(points.data.columns.width, -1), request)
    problem = Problem.of(placed, repeats.minding_ties(request.asked, placed))
    found = request.solve(problem)
    if n_unplaced:
        notes.append(f"Rows that lack the cells to place them have the label -1: {n_unplaced:,} of them.")
    return replace(
        found, evidence=evidence_for(problem, found.result), notes=tuple(notes), background=background
    )


def _in_a_geometry(points: Points, request: Request, may_choose: bool) -> list[Clustering]:
    preparation = Preparation(points, request)
    points, background, notes = _without_noise(preparation.points, preparation.owners, request)
    request = replace(request, asked=repeats.minding_ties(request.asked, points))
    # The problem as it was stated checks the settings, and finds the outliers.
    stated = Problem.of(points, sparing(request.asked) if may_choose else request.asked)
    found = (
        in_chosen_geometries(preparation, stated, request) if may_choose and stated.max_clusters > 1 else []
    )
    if not found:
        only = request.solve(stated)
        found = [replace(only, geometry=Geometry("euclidean"), evidence=evidence_for(stated, only.result))]
    return [
        preparation.undone(replace(one, notes=(*notes, *one.notes), background=background)) for one in found
    ]


def _without_noise(
    points: Points, owners: Ints, request: Request
) -> tuple[Points, Background | None, list[str]]:
    """If that was asked for: the points that are not noise, what tells them from it, and a note."""
    values = points.data.values
    background = Background.of(values, repeats.rows_that_count(points), owners) if request.noise else None
    if background is None:
        return points, None, []
    rest = request.without(points, background.marks(values))
    n_noise = len(rest.set_aside) - len(points.set_aside)
    return rest, background, [f"Took {counted(n_noise, 'row')} for background noise, with the label -1."]


def _reported(clustering: Clustering, points: Points, notes: Sequence[str]) -> Result:
    """The search's result, in terms of the user's own table."""
    result, geometry = clustering.result, clustering.geometry
    return replace(
        result,
        permutation=_in_order_of_rows(result.permutation, clustering.rows),
        metric=result.metric if geometry is None else geometry.name,
        geometry=None if geometry is None else str(geometry),
        evidence=clustering.evidence,
        stability=None if clustering.stability is None else tuple(clustering.stability.round(3).tolist()),
        centroids=result.centroids if geometry is None else clustering.centroids,
        columns=points.data.columns.names,
        notes=(*notes, *clustering.notes, *result.notes, *repeats.notes_on_parted(points, result.labels)),
    )


def _in_order_of_rows(permutation: Ints | None, rows: Ints) -> Ints | None:
    """With the points numbered as `Problem` numbers them, by their ``rows``, and not by their values."""
    if permutation is None:
        return None
    genes = np.arange(len(permutation))
    genes[rows.argsort()] = np.arange(len(rows))
    return genes[permutation]
