"""The one sampler. A sample is random, but depends on the data alone.

An even sample shows the large clusters. It would miss an outlier or a small isolated group, so every point
can be checked against it, in O(n), and those that lie far from it added.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from permclust import progress, threads
from permclust._support.arrays import NO_ROWS, Floats, Ints
from permclust.metrics.base import Metric
from permclust.metrics.neighbours import Scan
from permclust.reduction.copies import hashes_of
from permclust.reduction.isolation import FAR, FEWEST_ROWS, SPACING_RANK
from permclust.weights import Weights

#: The most far points, as a share of the even sample.
FAR_SHARE = 0.1
#: So many points of a small group show it in a sample.
SHOWN = 2 * FEWEST_ROWS
_UNRESOLVED = 0.05  # With more of its own points far off, a sample is too thin for the data's many clusters.
_ORDINARY = 0.9  # A spacing above this quantile is that of stray points, and makes no point near.
_FIRST_PIVOTS, _PIVOT_GROWTH = 32, 4
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # A multiplier that scatters neighbouring numbers (Knuth).
_POINTS_AT_ONCE = 2**16


@dataclass(frozen=True, eq=False)
class Sample:
    """Some ``points``, in order, of those that have the weights ``of_all``.

    A point that is lighter than the ``threshold`` also stands for others that were not drawn. Those that are
    ``far`` were added for lying far from the rest.
    """

    points: Ints
    of_all: Weights
    threshold: float = 1.0
    far: Ints = field(default_factory=NO_ROWS.copy)

    @property
    def weights(self) -> Weights:
        """The weights by which sums over the sample estimate those over all points, up to a factor."""
        own = self.of_all[self.points]
        if self.threshold == 1:
            return own
        return Weights(
            np.maximum(own.frequencies / self.threshold, 1.0), own.counts, own.unit * self.threshold
        )

    def including(self, points: Ints) -> "Sample":
        """With those of some more ``points`` that have a say."""
        with_say = points[self.of_all.frequencies[points] > 0]
        return replace(self, points=np.union1d(self.points, with_say)) if len(with_say) else self


def draw(weights: Weights, size: int, seed: int = 0) -> tuple[Ints, float]:
    """Up to ``size`` points that have a say, in random order, and the threshold of their `Sample`.

    Uneven weights take priority sampling (Duffield, Lund and Thorup, 2007): a point is drawn in proportion
    to its weight, and for certain if that is above the threshold.
    """
    rng = np.random.default_rng(seed)
    if weights.is_even:
        return rng.choice(len(weights), min(size, len(weights)), replace=False), 1.0
    if size >= weights.n_with_say:
        return rng.permutation(np.flatnonzero(weights.frequencies)), 1.0
    priorities = weights.frequencies / (1 - rng.random(len(weights)))
    next_in_line, *drawn = np.argpartition(priorities, -size - 1)[-size - 1 :]
    return rng.permutation(np.sort(drawn)), float(priorities[next_in_line])


def even(weights: Weights, size: int, by_weight: bool = True) -> Sample:
    """All the points that have a say, or ``size`` of them: drawn ``by_weight``, or else all alike."""
    if size >= weights.n_with_say:
        return Sample(
            np.arange(len(weights)) if weights.is_even else np.flatnonzero(weights.frequencies), weights
        )
    if by_weight or weights.is_even:
        points, threshold = draw(weights, size)
        return Sample(np.sort(points), weights, threshold)
    with_say = np.flatnonzero(weights.frequencies)
    return Sample(some_of(with_say, size), weights)


def some_of(items: Ints, size: int) -> Ints:
    """Up to ``size`` of ``items``, all equally likely, in their order."""
    return items[even(Weights.even(len(items)), size).points]


def by_value(values: Floats, rows: Ints, size: int) -> Ints:
    """Like `some_of`, but a row's lot depends on its cells, so that other rows seldom change who is drawn.

    A row that is listed several times in succession draws a lot for each.
    """
    if len(rows) <= size:
        return rows
    places = np.arange(len(rows))
    repeats = places - np.maximum.accumulate(np.where(np.append(True, rows[1:] != rows[:-1]), places, 0))
    lots = (hashes_of(values, rows) + repeats.view(np.uint64)) * _GOLDEN
    lots = (lots ^ lots >> np.uint64(32)) * _GOLDEN
    return rows[np.sort(lots.argpartition(size)[:size])]


def with_far_points(metric: Metric, weights: Weights, size: int) -> Sample:
    """An `even` sample, and the points that lie far from it."""
    return Screen(metric, even(weights, size)).with_far_points()


class Screen:
    """Tells which points of a ``metric`` lie far from a ``sample``, by the rule of `isolation`."""

    def __init__(self, metric: Metric, sample: Sample) -> None:
        self._metric, self._sample = metric, sample
        self._pivots = pivots = np.random.default_rng(0).permutation(sample.points)
        scan = Scan(metric, pivots)
        nearest, distances = scan.neighbours(pivots, 1 + SPACING_RANK)  # The first is the pivot itself.
        spacing = distances[:, -1]
        among_copies = np.flatnonzero(spacing == 0)
        spacing[among_copies] = scan.neighbours(pivots[among_copies], 1, beyond=0.0)[1][:, 0]
        self._gaps, self._across = distances[:, FEWEST_ROWS - 1], nearest[:, FEWEST_ROWS - 1]
        self._spacing = spacing[self._across].clip(max=np.quantile(spacing, _ORDINARY))

    @property
    def is_too_thin(self) -> bool:
        """Whether many pivots are in groups too small to be clusters, beside groups that are not."""
        beside = self._gaps[self._across]
        return bool(np.mean((self._gaps > FAR * beside) & (beside > 0)) > _UNRESOLVED)

    def with_far_points(self) -> Sample:
        """The sample, with as many far points as there is room for."""
        far = self._spread_out(*self._far_points(), int(FAR_SHARE * len(self._pivots)))
        return replace(self._sample.including(far), far=np.setdiff1d(far, self._pivots))

    def _far_points(self) -> tuple[Ints, Floats]:
        """The points that are far from the sample, and about the gap around each.

        A point is near if any few pivots show it to be, so only the rest meet more of them.
        """
        metric, frequencies = self._metric, self._sample.of_all.frequencies
        counts = [_FIRST_PIVOTS]
        while counts[-1] < len(self._pivots):
            counts.append(_PIVOT_GROWTH * counts[-1])
        scans = [Scan(metric, self._pivots[:count]) for count in counts]

        def far_among(start: int) -> tuple[Ints, Floats]:
            points = start + np.flatnonzero(frequencies[start : start + _POINTS_AT_ONCE])
            for scan in scans:
                pivots, distances = scan.neighbours(points, 1)
                gaps = np.maximum(distances, self._gaps[pivots])[:, 0]
                is_far = gaps > FAR * self._spacing[pivots[:, 0]]
                points, gaps = points[is_far], gaps[is_far]
            advance(min(_POINTS_AT_ONCE, metric.n_rows - start))
            return points, gaps

        starts = range(0, metric.n_rows, _POINTS_AT_ONCE)
        with progress.bar("Choosing a sample", metric.n_rows) as advance:
            points, gaps = zip(*threads.in_order(far_among, starts, threaded=metric.threaded), strict=True)
        return np.concatenate(points), np.concatenate(gaps)

    def _spread_out(self, points: Ints, gaps: Floats, most: int) -> Ints:
        """Up to ``most`` far points. A group gives enough to be shown, and leaves room for others.

        The farthest go first, but at random among those within a factor of two. In strict order, those taken
        from a long tail would lie in clumps, which would pass for groups.
        """
        order = np.argsort(np.random.default_rng(0).random(len(points)) - np.floor(np.log2(gaps)))
        points, gaps = points[order], gaps[order]
        chosen, n_near = NO_ROWS, np.zeros(len(points), dtype=np.int64)
        while len(points) and len(chosen) < most:
            batch, points, gaps, n_near = points[:SHOWN], points[SHOWN:], gaps[SHOWN:], n_near[SHOWN:]
            chosen = np.concatenate([chosen, batch])
            n_near += (FAR * self._metric.between(points, batch) < gaps[:, None]).sum(axis=1)
            points, gaps, n_near = points[n_near < SHOWN], gaps[n_near < SHOWN], n_near[n_near < SHOWN]
        return chosen[:most]
