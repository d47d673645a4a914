"""Decides which columns count, and puts them on one scale if they are in different units."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from permclust.metrics.base import Rows
from permclust.metrics.euclidean import Points
from permclust.metrics.landmarks import FEW_DIMENSIONS

_UNLIKE = 4  # Spreads that differ by this factor are taken to be in different units.
_WIDE = 40  # More columns than this are usually one instrument's readings, such as pixels.
_SKEWED = 1.0  # The usual mark of a highly skewed distribution.
RANGE_IN_SPREADS = 6  # A Gaussian's range. It keeps a column that is nearly constant from being blown up.
_FEW_VALUES = 10
_SEVERAL_GAPS = 4  # Fewer that are all the same, as between three groups in a row, are no sign of rounding.
_RELATED = 0.1  # The share of another column's variance that a related column explains, beyond chance.


@dataclass(frozen=True, eq=False)
class Scaling:
    """Takes rows of the data to ``log1p((x - low) / knee) / unit``, or ``(x - low) / unit`` with no knee.

    Attributes
    ----------
    columns
        The columns that are used. The arrays below have an entry for each.
    lows, knees, units
        As in the formula. A knee is 0 where there is no logarithm.
    steps
        The precision to which each column was recorded, in the data's units.
    unrelated
        The columns of a few whole values that were left out.
    rescaled
        Whether the columns were given a common spread.
    """

    columns: Rows
    lows: Points
    knees: Points
    units: Points
    steps: Points
    unrelated: Rows
    rescaled: bool

    @property
    def keeps_distances(self) -> bool:
        """Whether distances are those of the data, up to a factor."""
        return not (self.rescaled or self.knees.any() or len(self.unrelated))

    def transform(self, rows: Points) -> Points:
        """The scaled columns of ``rows``."""
        return _logged(rows.take(self.columns, axis=1) - self.lows, self.knees) / self.units

    def unrounded(self, rows: Points, rng: np.random.Generator) -> Points:
        """``rows`` with each value anywhere within its rounding, which closes the gaps between values."""
        blurred = rows.copy()
        blurred[:, self.columns] += self.steps * rng.uniform(-0.5, 0.5, (len(rows), len(self.columns)))
        return blurred


def unchanged(rows: Points) -> Scaling:
    """The scaling that keeps the distances among ``rows``, of which some differ."""
    columns = np.flatnonzero(np.ptp(rows, axis=0) > 0)
    values = rows[:, columns]
    units = np.full(len(columns), np.ptp(values, axis=0).max())
    return Scaling(columns, values.min(axis=0), 0 * units, units, steps(values), columns[:0], False)


def choose(rows: Points, owners: Rows | None = None) -> Scaling:
    """The scaling that suits ``rows``, of which some differ. ``owners`` are as in `Preparation`."""
    owners = np.full(rows.shape[1], -1) if owners is None else owners
    varying = np.flatnonzero(np.ptp(rows, axis=0) > 0)
    unrelated = varying[_unrelated(rows[:, varying], owners[varying] >= 0)]
    columns = np.setdiff1d(varying, unrelated)
    values, is_measured = rows[:, columns], owners[columns] < 0
    lows, ranges = values.min(axis=0), np.ptp(values, axis=0)
    boxed = (values - lows) / ranges  # From 0 to 1, so that no power overflows.
    if is_measured.all() and not _in_different_units(boxed.std(axis=0) * ranges):
        units = np.full(len(columns), ranges.max())
        return Scaling(columns, lows, 0 * units, units, steps(values), unrelated, False)
    # In few dimensions a skew is more often a small cluster than a long tail, and can be seen as it is.
    amounts = is_measured & (lows >= 0) & (_skewness(boxed) > _SKEWED) & (is_measured.sum() > FEW_DIMENSIONS)
    knees = np.where(amounts, boxed.mean(axis=0) * ranges / 2, 0)
    units = _spreads(_logged(values - lows, knees), owners[columns])
    return Scaling(columns, lows, knees, units, steps(values), unrelated, True)


def even(rows: Points, owners: Rows) -> Scaling:
    """The scaling that gives every column of ``rows`` one spread, and does no more."""
    plain = unchanged(rows)
    units = _spreads(rows[:, plain.columns] - plain.lows, owners[plain.columns])
    return replace(plain, units=units, rescaled=True)


def _spreads(values: Points, owners: Rows) -> Points:
    """The spread of each column, which starts at 0. A category's indicators together count as one column."""
    ranges = values.max(axis=0)
    deviations = (values / ranges).std(axis=0)
    for category in np.unique(owners[owners >= 0]):
        deviations[owners == category] = np.linalg.norm(deviations[owners == category])
    return ranges * np.maximum(deviations, 1 / RANGE_IN_SPREADS)


def _logged(values: Points, knees: Points) -> Points:
    bent = knees > 0
    if not bent.any():
        return values
    logged = values.copy()
    logged[:, bent] = np.sign(values[:, bent]) * np.log1p(np.abs(values[:, bent]) / knees[bent])
    return logged


def _in_different_units(spreads: Points) -> bool:
    if len(spreads) <= _WIDE:
        return bool(spreads.max() > _UNLIKE * spreads.min())
    # Some of an instrument's readings hardly vary, so only a few columns far above the rest are a sign.
    return bool(spreads.max() > _UNLIKE * np.quantile(spreads, 0.9))


def _skewness(values: Points) -> Points:
    scores = (values - values.mean(axis=0)) / values.std(axis=0)
    return (scores * scores * scores).mean(axis=0)


def steps(values: Points) -> Points:
    """The precision to which each column was recorded.

    That is the usual gap between its values, if most of several gaps are the same. Otherwise it is the least
    gap, and at most 1: a wider one is a real gap, and not rounding.
    """
    gaps = np.diff(np.sort(values, axis=0), axis=0)
    gaps[~(gaps > 0)] = np.inf
    gaps = np.sort(np.vstack([gaps, np.full(values.shape[1], np.inf)]), axis=0)
    n_gaps = np.isfinite(gaps).sum(axis=0)
    usual = gaps[(n_gaps - 1).clip(0) // 2, np.arange(values.shape[1])]
    are_regular = (2 * np.isclose(gaps, usual, atol=0).sum(axis=0) > n_gaps) & (n_gaps >= _SEVERAL_GAPS)
    return np.where(are_regular, usual, gaps[0].clip(max=1.0))


def _unrelated(values: Points, is_indicator: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Marks the columns of a few whole values that say nothing of any other, among enough measurements.

    Such a column, a year or a batch, would cut every cluster into slices. A category is always kept.
    """
    n, width = values.shape
    found = np.zeros(width, dtype=bool)
    if np.count_nonzero(~is_indicator) > _WIDE:
        return found
    boxed = (values - values.min(axis=0)) / np.ptp(values, axis=0)
    scores = (boxed - boxed.mean(axis=0)) / boxed.std(axis=0)
    n_measurements = 0
    for column in np.flatnonzero(~is_indicator):
        levels, groups, sizes = np.unique(values[:, column], return_inverse=True, return_counts=True)
        if len(levels) > min(_FEW_VALUES, n / 2) or not _on_a_grid(levels):
            n_measurements += 1
            continue
        sums = np.eye(len(levels))[:, groups] @ np.delete(scores, column, axis=1)
        explained = (sums**2 / sizes[:, None]).sum(axis=0) / n
        by_chance = 3 * len(levels) / n  # The mean by chance is a third of this.
        found[column] = (explained < _RELATED + by_chance).all()
    return found & (n_measurements >= max(2, found.sum()))


def _on_a_grid(levels: Points) -> bool:
    """Whether sorted ``levels`` are whole numbers, or were before a change of units."""
    in_steps = (levels - levels[0]) / np.diff(levels).min()
    return not (levels % 1).any() or np.allclose(in_steps, np.rint(in_steps))
