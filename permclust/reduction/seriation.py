"""Puts rows in order along a short path that visits each cluster in one piece.

Clusters are halved into pieces whose matrices are small. A path through one point of each piece orders the
pieces, and the path through all the points is then built and shortened a window at a time.
"""

from collections.abc import Iterator

import numpy as np

from permclust._support.arrays import Ints
from permclust.metrics import Metric, affinity
from permclust.metrics.euclidean import Euclidean
from permclust.reduction import proximity
from permclust.reduction.points import Points
from permclust_operators.constructions import nearest_path
from permclust_operators.protocols import Labels
from permclust_operators.shortening import shortened

#: A window's matrix takes 64 MiB at most. Windows narrow as the points grow, so that all their matrices
#: hold about `_ENTRIES` distances, until they are so narrow that the joins between them would show.
_WIDEST, _NARROWEST, _ENTRIES = 4096, 256, 2**26
_FREE_END = -1


def metric_of(points: Points) -> Metric:
    """How the ``points`` are measured. An affinity matrix has no distances, and gets made-up ones."""
    if points.data.metric == "affinity":
        return Euclidean(affinity.places(points.data.values))
    return points.metric


def order_of_rows(points: Points, labels: Labels) -> Ints:
    """Each row once, with equal rows side by side and those labelled -1 last."""
    labelled = np.flatnonzero(labels >= 0)
    stops, stop_of_row = np.unique(
        labels[labelled] * len(points) + points.owners[labelled].clip(0), return_inverse=True
    )
    stop_labels, stop_points = np.divmod(stops, len(points))
    places = _path(metric_of(points), stop_points, stop_labels).argsort()
    return np.concatenate([labelled[places[stop_of_row].argsort(kind="stable")], np.flatnonzero(labels < 0)])


def _path(metric: Metric, points: Ints, labels: Labels) -> Ints:
    """An order of the positions in ``points``, which are sorted by their ``labels``."""
    width = int(np.clip(_ENTRIES // len(points), _NARROWEST, _WIDEST))
    clusters = np.split(np.arange(len(points)), np.flatnonzero(np.diff(labels)) + 1)
    pieces = [piece for cluster in clusters for piece in _halved(metric, points, cluster, width)]
    if len(pieces) > 1:
        delegates = np.array([piece[len(piece) // 2] for piece in pieces])
        are_whole = len(pieces) == len(clusters)
        order = _path(metric, points[delegates], np.zeros_like(delegates) if are_whole else labels[delegates])
        pieces = [pieces[place] for place in order]

    windows = list(_windows(pieces, width))
    goals = [window[0][len(window[0]) // 2] for window in windows[1:]]
    paths = [np.array([_FREE_END])]
    for window, goal in zip(windows, [*goals, _FREE_END], strict=True):
        paths.append(_through(metric, points, labels, window, paths[-1][-1], goal))
    return np.concatenate(paths[1:])


def _halved(metric: Metric, points: Ints, members: Ints, width: int) -> list[Ints]:
    """Pieces of at most ``width``, each cut across the line between two far-off members."""
    if len(members) <= width:
        return [members]
    own = points[members]
    first = metric.between(own, own[:1]).argmax()
    from_first = metric.between(own, own[[first]])[:, 0].astype(np.float64)
    from_second = metric.between(own, own[[from_first.argmax()]])[:, 0].astype(np.float64)
    halves = np.array_split(members[np.argsort(from_first**2 - from_second**2)], 2)
    return [piece for half in halves for piece in _halved(metric, points, half, width)]


def _windows(pieces: list[Ints], width: int) -> Iterator[list[Ints]]:
    window: list[Ints] = []
    filled = 0
    for piece in pieces:
        if filled + len(piece) > width:
            yield window
            window, filled = [], 0
        window.append(piece)
        filled += len(piece)
    yield window


def _through(metric: Metric, points: Ints, labels: Labels, pieces: list[Ints], start: int, goal: int) -> Ints:
    """A short path through the ``pieces``, on the way from ``start`` to ``goal``."""
    members = np.concatenate([[start], *pieces, [goal]])
    distances = metric.matrix(points[members])
    neighbours = proximity.neighbours(distances)
    is_free = members == _FREE_END
    distances[is_free] = distances[:, is_free] = 0

    path, first = [np.array([0])], 1
    for piece in pieces:
        part = slice(first, first + len(piece))
        entrance = int(distances[path[-1][-1], part].argmin())
        path.append(first + nearest_path(np.ascontiguousarray(distances[part, part]), entrance))
        first = part.stop
    path.append(np.array([first]))
    found = shortened(np.concatenate(path), distances, neighbours, np.where(is_free, -1, labels[members]))
    return members[found[1:-1]]
