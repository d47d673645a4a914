"""The shape distance: small within a connected, dense region of any form, and large between two."""

import math

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.sparse import csr_array

from permclust import threads
from permclust.clusters.spanning_tree import Tree, spanning_tree
from permclust.metrics.base import Block, Filler, Metric, Rows
from permclust.metrics.crispness import crispness
from permclust.metrics.diffusion import Modes, slowest_modes
from permclust.metrics.euclidean import Euclidean, Points
from permclust.metrics.graphs import NEIGHBOURS, graphs
from permclust.metrics.landmarks import FEW_DIMENSIONS, landmarks

_FEWEST_POINTS = 5  # Fewer distinct points have no shape, and keep their straight distances.
_MOST_MODES = 128
_JUDGED_PER_MODE = 12
_SMALLEST_CLUSTER = 5
_MOST_LINKED = 2500  # With more points, small clusters are too many for the modes to tell apart.
_THREADED = 500  # Points, below which threads gain nothing.
_GAP = 2  # In typical edges of the spanning tree.
_SHARP_STEP = 1.5  # Among many pieces of one cloud, each merge costs only a few per cent more than the last.
_STRAIGHT_SHARE = 0.002  # A trace of straight distance breaks ties, and keeps distinct points apart.


class Shape(Metric):
    """A diffusion distance, on the neighbour graph and at the time that show the plainest clusters.

    Parameters
    ----------
    points
        Finite float64 coordinates, one row a point.
    weights
        How many times each counts: at least once.
    """

    def __init__(self, points: Points, weights: Points) -> None:
        self.n_rows = len(points)
        with threads.one_blas_thread():
            distinct, counts, self._owners = landmarks(points, weights)
            self._places = Euclidean(_embedding(distinct, counts, max(10, math.isqrt(int(weights.sum())))))
        self.threaded = self._places.threaded

    def against(self, columns: Rows) -> Filler:
        owners, slots = np.unique(self._owners[columns], return_inverse=True)
        if 2 * len(owners) > len(columns):
            fill = self._places.against(self._owners[columns])
            return lambda rows, out: fill(self._owners[rows], out)
        fill = self._places.against(owners)

        def fill_once_for_each_landmark(rows: Rows, out: Block) -> None:
            block = np.empty((len(rows), len(owners)), dtype=np.float32)
            fill(self._owners[rows], block)
            block.take(slots, axis=1, out=out, mode="clip")

        return fill_once_for_each_landmark

    def block_rows(self, n_columns: int) -> int:
        return self._places.block_rows(n_columns)

    def matrix(self, rows: Rows) -> Block:
        return self._places.matrix(self._owners[rows])


def _embedding(points: Points, counts: Points, most_clusters: int) -> Points:
    """Coordinates for distinct ``points`` in which straight distances are shape distances."""
    if len(points) < _FEWEST_POINTS:
        return points
    n = int(counts.sum())
    tree = spanning_tree(points)
    n_neighbours = NEIGHBOURS
    if (n_small := _count_small_clusters(points, tree, most_clusters)) is not None:
        most_clusters = n_small
        n_neighbours = min(NEIGHBOURS, len(points) // (2 * n_small))  # More would reach into other clusters.
    n_modes = min(most_clusters + 8, _MOST_MODES, len(points))
    # Even steps through the tree's order give every cluster its share of the sample.
    size = min(n, _JUDGED_PER_MODE * n_modes)
    steps = (np.arange(size) + 0.5) * (n / size)
    judged = tree.order[counts[tree.order].cumsum().searchsorted(steps, side="right")]
    least_rows = max(n / max(100, 2 * most_clusters), min(5, n / 4))  # About a problem's default floor.
    least_size = max(2, round(least_rows * size / n))

    def crispest(graph: csr_array) -> tuple[float, float, Modes] | None:
        modes = slowest_modes(graph, n_modes)
        sample = modes._replace(vectors=modes.vectors[judged])
        if not (times := list(modes.times())):
            return None
        scores = crispness([sample.embedding(time) for time in times], most_clusters, least_size)
        return max(scores), times[np.argmax(scores)], modes

    judgements = threads.in_order(
        crispest, list(graphs(points, counts, tree, n_neighbours)), threaded=len(points) >= _THREADED
    )
    candidates = [judgement for judgement in judgements if judgement is not None]
    if not candidates:  # Every mode fades at the same rate, as when all points are equally far apart.
        return points
    _, time, modes = max(candidates, key=lambda candidate: candidate[0])
    straight = points[:, :FEW_DIMENSIONS]
    return np.hstack(
        [modes.embedding(time), _STRAIGHT_SHARE / math.sqrt(straight.var(axis=0).sum()) * straight]
    )


def _count_small_clusters(points: Points, tree: Tree, usual: int) -> int | None:
    """The number of clusters, if Ward's tree shows a sharp step at more than the ``usual`` limit."""
    most = min(len(points) // _SMALLEST_CLUSTER, _MOST_MODES)
    if most <= usual or len(points) > _MOST_LINKED:
        return None
    heights = linkage(points, "ward")[::-1, 2]
    steps = heights[usual - 1 : most - 1] / heights[usual:most]
    count = usual + 1 + int(steps.argmax())
    # Evenly spaced points show sharp steps too, but no gaps: the spanning tree's edges are all alike.
    edges = np.sort(tree.lengths)
    has_gaps = edges[1 - count] >= _GAP * np.median(edges)
    return count if steps.max() >= _SHARP_STEP and has_gaps else None
