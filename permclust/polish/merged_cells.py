"""A start that looks at every k for the price of one evaluation."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from permclust._support import partitions
from permclust.objectives.scorer import best_level
from permclust.objectives.table_kernels import Floats, Ints
from permclust.polish.polisher import Polisher
from permclust_operators.clusters import with_far_pair
from permclust_operators.jit import kernel, vector_kernel
from permclust_operators.protocols import Labels

_BY_SPREAD = -1
_RELATIVE = -1.0


@dataclass(frozen=True)
class MergedCells:
    """Covers the points with small cells, merges those bottom-up, and keeps the best level.

    The cells surround k-means++ seeds (Arthur and Vassilvitskii, 2007). The first start of a run merges
    as Ward's method does, and the second favours far-off groups; both may take any k. Later
    ones vary the seeding, the rule and the range of k.
    """

    def start(self, polisher: Polisher, rng: np.random.Generator) -> Labels:
        """A label for each point."""
        evaluator, table, limits = polisher.evaluator, polisher.table, polisher.evaluator.problem.limits
        problem, turn = evaluator.problem, polisher.starts_made
        polisher.starts_made += 1
        low, high, cells, balance, power = limits.fewest, limits.most, len(table.sizes), 1.0, _BY_SPREAD
        if turn == 1:
            balance, power = 0.0, 16
        elif turn > 1 and evaluator.best is not None:
            # Steps of the golden ratio cover the range of k evenly, however few the starts.
            place = (turn * 0.618 + 0.1 * rng.random()) % 1
            middle = evaluator.best.n_clusters if turn % 4 == 3 else low * (high / low) ** place
            low, high = max(low, int(middle * 0.75)), min(high, int(middle * 1.4) + 1)
            # Even seeding and relative costs find dense clusters that lie close, beside sparse ones.
            balance, power = (_RELATIVE, 0) if turn % 3 == 2 else (int(rng.random() * 3) / 2, power)
            cells = int(high * (min(cells, 3 * high + 8) / high) ** (rng.random() if power else 1))
        # With k fixed, the raw silhouette often does best with fewer clusters, and the rest wasted.
        if waste := limits.floor == 1 and limits.fewest == limits.most > 2 and turn % 3 == 1 and turn > 1:
            low, high = int(rng.integers(2, high)) if turn % 2 else 2, high - 1
        labels = np.zeros(problem.n_points, dtype=np.int64)
        count = _cover(problem.distances, rng.random(cells), power, labels, np.empty(len(labels)))
        if count > low and evaluator.budget.remaining >= 2:
            labels = _best_level(polisher, labels, count, low, high, balance)
        for _ in range(limits.most - 1 - labels.max() if waste else 0):
            labels = with_far_pair(labels, problem, rng)
        return labels


def _best_level(polisher: Polisher, cells: Labels, count: int, low: int, high: int, balance: float) -> Labels:
    """Merge ``count`` cells, and return the best of the levels that have ``low`` to ``high`` clusters."""
    evaluator, table, problem = polisher.evaluator, polisher.table, polisher.evaluator.problem
    evaluator.budget.computed += 1
    table.assign(cells)
    merges, between = np.empty((count - low, 2), dtype=np.int64), np.zeros((len(table.sizes),) * 2)
    first = _agglomerate(
        table.sums, table.sizes.copy(), table.labels, problem.limits.floor, balance, between, merges
    )
    first = min(max(first, count - high), len(merges))
    labels = partitions.merged(cells, merges[:first])[0]
    if first == len(merges):
        return labels
    if problem.kind is None:
        scores = evaluator.scorer.score_levels(labels, merges[first:])
    else:
        scores = table.score_levels(cells, merges)[first:]
    return partitions.merged(labels, merges[first : first + best_level(scores)])[0]


@vector_kernel
def _cover(distances: NDArray[np.float32], draws: Floats, power: int, labels: Labels, weights: Floats) -> int:
    """Label each point by its nearest seed, and return the number of seeds: fewer only if points repeat.

    A seed is drawn by a ``power`` of its distance from those before. In many dimensions all distances are
    much alike, so the usual power rises from 2 to 16 as their spread falls.
    """
    n = len(labels)
    seed, mean, square = int(draws[0] * n), 0.0, 0.0
    for j in range(n):
        mean, square = mean + distances[seed, j], square + np.float64(distances[seed, j]) ** 2
    if power == _BY_SPREAD:
        spread = np.sqrt(max(0.0, square * n / (mean**2 + 1e-300) - 1.0))
        power = 2 if spread > 0.3 else 4 if spread > 0.2 else 8 if spread > 0.12 else 16
    for cell in range(len(draws)):
        row, total = distances[seed], 0.0
        for j in range(n):
            weight, was, label = np.float64(row[j]) ** 2, weights[j], labels[j]
            weight *= weight if power > 2 else 1.0
            weight *= weight if power > 4 else 1.0
            weight *= weight if power > 8 else 1.0
            closer = (cell == 0) | (weight < was)
            weights[j], labels[j] = weight if closer else was, cell if closer else label
            weight = weight if closer else was
            total += weight if power else 1.0 * (weight > 0)
        if total == 0.0 or cell + 1 == len(draws):
            return cell + 1
        left = draws[cell + 1] * total
        for j in range(n):
            if weights[j] > 0:
                seed, left = j, left - (weights[j] if power else 1.0)
                if left < 0:
                    break
    return 0


@kernel
def _agglomerate(
    sums: Floats, sizes: Ints, labels: Labels, floor: int, balance: float, between: Floats, merges: Ints
) -> int:
    """Fill ``merges`` with pairs of points. Returns how many it took until no cluster was under ``floor``.

    The cost of a merge is the energy distance (Székely and Rizzo, 2005) times Ward's weight of the sizes
    to the power ``balance``; or, relative to the mean distance, times the weight's root.
    Clusters under the floor go first.
    """
    slots = len(sizes)
    delegate, partner, cost = np.zeros(slots, np.int64), np.zeros(slots, np.int64), np.zeros(slots)
    for j in range(len(labels)):
        delegate[labels[j]] = j
    for a in range(slots):
        partner[a], row, into = -1, sums[a], between[a]
        for j in range(len(labels) if sizes[a] else 0):
            into[np.uint64(labels[j])] += row[j]
    undersized = 0
    for step in range(len(merges)):
        a = -1
        for c in range(slots):
            if sizes[c] == 0:
                continue
            if partner[c] < 0:
                cost[c] = np.inf
                for d in range(slots):
                    if sizes[d] and d != c:
                        p, q = np.float64(sizes[c]), np.float64(sizes[d])
                        value = (
                            2 * between[c, d] / (p * q) - between[c, c] / (p * p) - between[d, d] / (q * q)
                        )
                        weight = p * q / (p + q)
                        if balance == _RELATIVE:
                            value /= between[c, d] / (p * q) + 1e-300
                        value *= weight if balance == 1.0 else np.sqrt(weight) if balance else 1.0
                        if value < cost[c]:
                            cost[c], partner[c] = value, d
            small = sizes[c] < floor
            if a < 0 or (small if small != (sizes[a] < floor) else cost[c] < cost[a]):
                a = c
        b = partner[a]
        if sizes[a] < floor:
            undersized = step + 1
        merges[step, 0], merges[step, 1] = delegate[a], delegate[b]
        sizes[a], sizes[b] = 0, sizes[a] + sizes[b]
        for c in range(slots):
            between[b, c] += between[a, c]
        for c in range(slots):
            between[c, b] += between[c, a]
            if c == b or partner[c] == a or partner[c] == b:
                partner[c] = -1
    return undersized
