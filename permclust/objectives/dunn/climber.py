"""The climber for Dunn's index.

Moving one point seldom changes either the separation or the diameter, so there is no slope to climb.
Instead it fixes the separation at the gap of a level of single linkage. To beat the index so far, the
diameter must then be under gap / index, and it looks for a grouping of the level's components that is.
"""

import numpy as np

from permclust._support import partitions
from permclust._support.arrays import Ints
from permclust.objectives.climber import Effort, Sweep
from permclust.objectives.dunn.colouring import Colours, Graph, clique_width, diameter, recolour
from permclust.objectives.dunn.hierarchy import Chain, Hierarchy
from permclust.objectives.dunn.index import index_of_points
from permclust.objectives.gate import Gate
from permclust.objectives.ratios import HIGHEST_RATIO, ratio
from permclust.view import ProblemView
from permclust_operators.protocols import Labels

_FIRST_DEPTH = 64  # Levels beyond the fewest clusters. Good separations are mostly among the longest edges,
_DEEPENING = 4  # so the hierarchy grows by this factor only when those have been tried,
_GREATEST_DEPTH = 2048  # up to a table of 64 MB.
_MARGIN = 1e-6  # A gain must exceed the rounding of float32 distances.
_FIRST_STRIDE = 0.01  # After a gain it asks for this share more, and doubles that while it succeeds.
_FAILURES_PER_TRY = 2
_PATIENCE = 50  # Steps of tabu search, besides one for each try.
_DRAWS = 256
_DISTANCES_PER_CALL = 2**26  # The most that one call may read, since Ctrl-C must wait for it.


class DunnClimber:
    """A sweep tries levels in a random order that favours the coarse, until too many have failed."""

    def __init__(self, problem: ProblemView) -> None:
        limits = problem.limits
        self._problem, self._gate = problem, Gate(problem)
        self._colours = Colours(limits.fewest, limits.most, limits.floor)
        self._chain = Chain.of(problem.distances)
        # For each place of the chain.
        self._rows_before = np.append(0, problem.counts[self._chain.order].cumsum())
        self._least_diameter = clique_width(problem.distances, self._chain.order, limits.most)
        self._hierarchy = self._hierarchy_to(limits.fewest + _FIRST_DEPTH)
        self.labels = np.zeros(problem.n_points, dtype=np.int64)
        self._index = 0.0
        self._allowance = 0  # The trial moves that are left in this sweep.

    def start(self, labels: Labels) -> float:
        self._gate.start(labels)
        self.labels, self._index = labels, index_of_points(labels, self._problem)
        return self._index

    def sweep(self, effort: Effort, rng: np.random.Generator) -> Sweep:
        if self._colours.most == 1:
            return Sweep(self._index, 0)
        n = len(self.labels)
        allowance = self._allowance = min(effort.allowance, max(4 * n, _DISTANCES_PER_CALL // n))
        labels_before, failures = self.labels, 0
        for level in self._promising_levels(rng).tolist():
            if failures >= _FAILURES_PER_TRY * effort.tries or self._allowance <= level:
                break
            failures += not self._try_level(level, _PATIENCE + effort.tries, rng)

        if self.labels is not labels_before:
            self._index = index_of_points(self.labels, self._problem)
        elif effort.thorough and self._deepen():
            return Sweep(self._index, allowance - self._allowance, complete=False)
        return Sweep(self._index, allowance - self._allowance)

    def _hierarchy_to(self, depth: int) -> Hierarchy:
        depth = min(depth, _GREATEST_DEPTH, self._problem.n_points - 1)
        return Hierarchy.of(self._problem.distances, self._chain, depth)

    def _deepen(self) -> bool:
        """Grow the hierarchy if a deeper level might do better, and say whether it grew."""
        depth = self._hierarchy.depth
        useful = int(np.count_nonzero(self._chain.gaps[1:] > self._index * self._least_diameter))
        if depth >= min(useful, _GREATEST_DEPTH):
            return False
        self._hierarchy = self._hierarchy_to(min(useful, _DEEPENING * depth))
        return True

    def _promising_levels(self, rng: np.random.Generator) -> Ints:
        """The levels that no bound rules out. Of levels with equal gaps, the finest has every grouping."""
        hierarchy, gaps = self._hierarchy, self._chain.gaps
        if self._index >= HIGHEST_RATIO:
            return np.zeros(0, dtype=np.int64)
        levels = np.arange(self._colours.fewest - 1, hierarchy.depth + 1)
        least_diameters = np.maximum(hierarchy.widest[levels], self._least_diameter)
        may_gain = gaps[levels] > self._index * (1 + _MARGIN) * least_diameters
        is_finest = np.diff(gaps[levels], append=-1.0) < 0
        levels = levels[may_gain & is_finest]
        return levels[np.argsort(np.arange(1, len(levels) + 1) * rng.random(len(levels)))]

    def _try_level(self, level: int, patience: int, rng: np.random.Generator) -> bool:
        """Raise the index as far as groupings of a level allow. False if a search was made, in vain."""
        hierarchy, colours, gap = self._hierarchy, self._colours, self._chain.gaps[level]
        components = hierarchy.components(level)
        sizes = (
            self._rows_before[hierarchy.ends[components]] - self._rows_before[hierarchy.begins[components]]
        )
        if np.minimum(sizes, colours.floor).sum() < colours.fewest * colours.floor:
            return True
        clique = clique_width(hierarchy.farthest, components, colours.most)
        least_diameter = max(hierarchy.widest[level], clique)
        self._allowance -= min(colours.most, self._allowance)  # It read a row for each cluster.

        has_searched, has_gained, stride = False, False, 0.0
        while self._allowance >= len(components) and self._index < HIGHEST_RATIO:
            limit = gap / (self._index * (1 + _MARGIN + stride)) if self._index else np.inf
            graph = Graph(hierarchy.farthest, components, sizes, limit)
            has_searched |= limit > least_diameter
            if limit > least_diameter and self._regroup(graph, gap, patience, rng):
                has_gained, stride = True, max(_FIRST_STRIDE, 2 * stride)
            elif stride:
                stride = 0.0
            else:
                break
        return has_gained or not has_searched

    def _regroup(self, graph: Graph, gap: float, patience: int, rng: np.random.Generator) -> bool:
        """Search from the present clusters for a grouping without conflicts, and adopt it if one is found."""
        hierarchy, chain = self._hierarchy, self._chain
        clusters = self.labels[chain.order[hierarchy.begins[graph.components]]]
        found, used = recolour(graph, self._colours, clusters, rng.random(_DRAWS), patience, self._allowance)
        self._allowance -= used
        if not found:
            return False
        labels = partitions.numbered(hierarchy.labels(chain, graph.components, clusters))[0]
        if not self._gate.admits(labels):
            return False
        self.labels = labels
        self._index = ratio(gap, diameter(graph, clusters))  # At least; the sweep ends by measuring it.
        return True
