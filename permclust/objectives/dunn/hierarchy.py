"""The top of the single-linkage hierarchy, with the greatest distance between any two of its components.

Clusters that are at least g apart never part two points that a chain of shorter steps joins. So each is a
union of the components that remain when the spanning tree's edges of g and more are cut.

Level m has cut the m longest edges. Component 0 is all the points, and cut m, counting from 1, splits one
component into 2m - 1 and 2m. In the order in which Prim's algorithm reaches the points, each is one run.
"""

from typing import NamedTuple

import numpy as np

from permclust._support.arrays import Floats, Ints, Matrix
from permclust.clusters.spanning_tree import prim_order
from permclust_operators.jit import kernel
from permclust_operators.protocols import Labels


class Chain(NamedTuple):
    """The points in Prim's ``order``. Cut m falls before place ``places[m - 1]``, at a gap of ``gaps[m]``."""

    order: Ints
    places: Ints
    gaps: Floats

    @classmethod
    def of(cls, matrix: Matrix) -> "Chain":
        order, steps = prim_order(matrix)
        steps[0] = np.inf  # No edge leads to the first point.
        longest_first = np.argsort(-steps, kind="stable")
        return cls(order, longest_first[1:], steps[longest_first])


class Hierarchy(NamedTuple):
    """The components of the levels up to some depth."""

    begins: Ints  # Each component's run in the chain's order.
    ends: Ints
    split_by: Ints  # The cut that splits it, or one beyond the depth.
    farthest: Matrix  # The greatest distance between each two components; on the diagonal, the diameters.
    widest: Floats  # For each level, the greatest diameter of a component.

    @classmethod
    def of(cls, matrix: Matrix, chain: Chain, depth: int) -> "Hierarchy":
        count = 2 * depth + 1
        begins, ends = np.zeros((2, count), dtype=np.int64)
        farthest = np.zeros((count, count), dtype=np.float32)
        hierarchy = cls(begins, ends, np.full(count, depth + 1), farthest, np.zeros(depth + 1))
        parents = np.zeros(depth + 1, dtype=np.int64)
        _split(chain, hierarchy, parents)

        leaves = hierarchy.components(depth)
        leaf_of = leaves[hierarchy.labels(chain, leaves, np.arange(len(leaves)))]
        _measure(matrix, leaf_of, parents, farthest)
        for level in range(depth + 1):
            hierarchy.widest[level] = farthest.diagonal()[hierarchy.components(level)].max()
        return hierarchy

    @property
    def depth(self) -> int:
        return len(self.widest) - 1

    def components(self, level: int) -> Ints:
        """The components of a level."""
        return np.flatnonzero(self.split_by[: 2 * level + 1] > level)

    def labels(self, chain: Chain, components: Ints, clusters: Ints) -> Labels:
        """A label for each point, given a cluster for each of a level's ``components``."""
        by_place = self.begins[components].argsort()
        sizes = self.ends[components] - self.begins[components]
        labels = np.empty(len(chain.order), dtype=np.int64)
        labels[chain.order] = np.repeat(clusters[by_place], sizes[by_place])
        return labels


@kernel
def _split(chain: Chain, hierarchy: Hierarchy, parents: Ints) -> None:
    begins, ends = hierarchy.begins, hierarchy.ends
    ends[0] = len(chain.order)
    for cut in range(1, len(parents)):
        place = chain.places[cut - 1]
        parent = 2 * cut - 2  # The newest component that holds the place is the one not yet split.
        while not begins[parent] < place < ends[parent]:
            parent -= 1
        parents[cut] = parent
        hierarchy.split_by[parent] = cut
        begins[2 * cut - 1], ends[2 * cut - 1] = begins[parent], place
        begins[2 * cut], ends[2 * cut] = place, ends[parent]


@kernel
def _measure(matrix: Matrix, leaf_of: Ints, parents: Ints, farthest: Matrix) -> None:
    """Fill in the leaves from the matrix. A parent's row, and then its column, is its children's maximum."""
    for i in range(len(matrix)):
        row, greatest = matrix[i], farthest[leaf_of[i]]
        for j in range(len(matrix)):
            leaf = np.uint64(leaf_of[j])
            if row[j] > greatest[leaf]:
                greatest[leaf] = row[j]
    for cut in range(len(parents) - 1, 0, -1):
        for other in range(len(farthest)):
            farthest[parents[cut], other] = max(farthest[2 * cut - 1, other], farthest[2 * cut, other])
    for other in range(len(farthest)):
        for cut in range(len(parents) - 1, 0, -1):
            farthest[other, parents[cut]] = max(farthest[other, 2 * cut - 1], farthest[other, 2 * cut])
