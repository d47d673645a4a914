"""The index of a given partition: its separation over its diameter."""

import numpy as np

from permclust import progress
from permclust._support.arrays import Ints, Matrix
from permclust.objectives.ratios import ratio
from permclust.reduction.labelled import Labelled
from permclust.view import ProblemView
from permclust_operators.jit import kernel
from permclust_operators.protocols import Labels

_BEYOND = np.iinfo(np.int32).max  # Above the bits of every distance.


class Extremes:
    """The closest pair of points in different clusters, and the farthest pair in one, of those seen."""

    def __init__(self, labels: Labels) -> None:
        self._labels = labels.astype(np.int32)
        # For each of the two pairs: the bits of its distance, and its points.
        self._found = np.array([[_BEYOND, 0, 0], [0, 0, 0]])

    def see(self, block: Matrix, first: int = 0) -> None:
        """Take in the distances from the points ``first``, ``first + 1``, ... to all points."""
        _see(block.view(np.int32), first, self._labels, self._found)

    def index(self, labelled: Labelled) -> float:
        """The exact index. It is 0 for a single cluster."""
        ends = labelled.positions[self._found[:, 1:]]
        separation, diameter = labelled.metric.paired(ends[:, 0], ends[:, 1])
        return ratio(separation, diameter)


def index_of_points(labels: Labels, problem: ProblemView) -> float:
    """The index for a label for each point in the search."""
    extremes = Extremes(labels)
    extremes.see(problem.distances)
    return extremes.index(problem.space.labelled(labels))


def index_of(labelled: Labelled) -> float:
    """The index for any points, from a block of distances at a time."""
    metric, positions, labels = labelled.metric, labelled.positions, labelled.labels
    n = len(positions)
    fill, step = metric.against(positions), metric.block_rows(n)
    extremes = Extremes(labels)
    block = np.empty((min(step, n), n), dtype=np.float32)
    with progress.bar("Scoring every point", n) as advance:
        for first in range(0, n, step):
            some = positions[first : first + step]
            fill(some, block[: len(some)])
            extremes.see(block[: len(some)], first)
            advance(len(some))
    return extremes.index(labelled)


@kernel
def _see(bits: np.ndarray, first: int, labels: np.ndarray, found: Ints) -> None:
    """The bits of distances are ordered as they are, and a minimum of integers vectorises."""
    for i in range(len(bits)):
        point = first + i
        row, own = bits[i], labels[point]
        closest, farthest = np.int32(_BEYOND), np.int32(0)
        for j in range(point):
            distance, is_mate = np.int32(row[j] & _BEYOND), labels[j] == own  # The mask makes -0.0 into 0.
            closest = min(closest, np.int32(_BEYOND) if is_mate else distance)
            farthest = max(farthest, distance if is_mate else np.int32(0))
        if closest < found[0, 0]:
            _record(row, labels, point, closest, False, found[0])
        if farthest > found[1, 0]:
            _record(row, labels, point, farthest, True, found[1])


@kernel
def _record(
    row: np.ndarray, labels: np.ndarray, point: int, distance: np.int32, is_mate: bool, pair: Ints
) -> None:
    for j in range(point):
        if row[j] & _BEYOND == distance and (labels[j] == labels[point]) == is_mate:
            pair[0], pair[1], pair[2] = distance, point, j
            return
