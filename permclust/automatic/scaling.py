"""Puts the columns on one scale, or leaves them in their own units."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from permclust._support.arrays import Floats, Ints, blocks
from permclust.metrics.landmarks import FEW_DIMENSIONS
from permclust.reduction.isolation import FEWEST_ROWS

_UNLIKE = 4  # Spreads that differ by this factor are taken to be in different units.
_WIDE = 40  # More columns than this are usually one instrument's readings, such as pixels.
_SKEWED = 1.0  # The usual mark of a highly skewed distribution.
RANGE_IN_SPREADS = 6  # A Gaussian's range. It keeps a column that is nearly constant from being blown up.


@dataclass(frozen=True, eq=False)
class Scaling:
    """Takes rows of the data to ``log1p((x - low) / knee) / unit``, or ``(x - low) / unit`` with no knee.

    Attributes
    ----------
    columns
        The columns that are used. The arrays below have an entry for each.
    lows, knees, units
        As in the formula. A knee is 0 where there is no logarithm.
    unrelated
        The columns that were left out for saying nothing of the others.
    rescaled
        Whether the columns were given a common spread.
    as_shares
        Whether a row then becomes the square roots of its cells' shares, for Hellinger's distance.
    """

    columns: Ints
    lows: Floats
    knees: Floats
    units: Floats
    unrelated: Ints
    rescaled: bool
    as_shares: bool = False

    @property
    def keeps_distances(self) -> bool:
        """Whether distances are those of the data, up to a factor."""
        return not (self.rescaled or self.as_shares or len(self.unrelated))

    def transform(self, rows: Floats) -> Floats:
        """The scaled columns of ``rows``."""
        values = np.empty((len(rows), len(self.columns)))
        for part in blocks(*rows.shape):
            values[part] = self._scaled(rows[part])
        return values

    def _scaled(self, rows: Floats) -> Floats:
        uses_all = len(self.columns) == rows.shape[1]
        values = (rows if uses_all else rows.take(self.columns, axis=1)) - self.lows
        if (is_logged := self.knees > 0).any():
            ratios = np.abs(values) / np.where(is_logged, self.knees, np.inf)
            np.copysign(np.log1p(ratios, out=ratios), values, out=ratios)
            values *= ~is_logged
            values += ratios
        values /= self.units
        if self.as_shares:
            shares = np.abs(values)
            shares /= shares.sum(axis=1, keepdims=True).clip(np.finfo(float).tiny)
            np.copysign(np.sqrt(shares, out=shares), values, out=values)
        return values


class Scales:
    """The ways to scale a sample of ``rows``, of which some differ, without the ``unrelated`` columns.

    ``owners`` are as in `Preparation`. No scaling holds the least or the greatest value, which is one row's.
    """

    def __init__(self, rows: Floats, owners: Ints | None = None, unrelated: Ints | None = None) -> None:
        self._rows = rows
        self._unrelated = np.zeros(0, np.int64) if unrelated is None else unrelated
        self._columns = np.setdiff1d(np.flatnonzero(np.ptp(rows, axis=0) > 0), self._unrelated)
        self._owners = np.full(len(self._columns), -1) if owners is None else owners[self._columns]
        self._lows, self._ranges = _ends(rows[:, self._columns])
        boxed = self.by_range().transform(rows)  # About 0 to 1, so that no power overflows.
        self._means, self._deviations, self._skews = _moments(boxed)

    @property
    def has_categories(self) -> bool:
        """Whether any column that is used is the indicator of a level."""
        return bool((self._owners >= 0).any())

    @property
    def are_in_one_unit(self) -> bool:
        """Whether the columns are measurements whose spreads are alike."""
        spreads = self._deviations * self._ranges
        # Some of an instrument's readings hardly vary, so only a few columns far above the rest are a sign.
        usual = spreads.min() if len(spreads) <= _WIDE else np.quantile(spreads, 0.9)
        return not self.has_categories and bool(spreads.max() <= _UNLIKE * usual)

    def unchanged(self) -> Scaling:
        """The scaling that keeps the distances."""
        return self._scaling(np.full(len(self._columns), self._ranges.max()))

    def shares(self) -> Scaling:
        """The scaling in which a row's total does not count, as for counts or a spectrum."""
        return replace(self.unchanged(), lows=0 * self._lows, as_shares=True)

    def by_range(self) -> Scaling:
        """The scaling in which each column runs from about 0 to 1."""
        return self._scaling(self._ranges, rescaled=True)

    def even(self) -> Scaling:
        """The scaling that gives every column one spread, and does no more."""
        return self._scaling(self._ranges * self._spreads(self._deviations), rescaled=True)

    def logged(self) -> Scaling:
        """Like `even`, after taking the logarithms of amounts that have a long tail."""
        is_measured = self._owners < 0
        # In few dimensions a skew is more often a small cluster than a long tail, and can be seen as it is.
        are_amounts = is_measured & (self._lows >= 0) & (is_measured.sum() > FEW_DIMENSIONS)
        is_logged = are_amounts & (self._skews > _SKEWED) & (self._means > 0)
        if not is_logged.any():
            return self.even()
        knees = np.where(is_logged, self._means * self._ranges / 2, 0)
        ranges = np.where(is_logged, np.log1p(2 / np.where(is_logged, self._means, 1)), self._ranges)
        boxing = replace(self._scaling(ranges, rescaled=True), knees=knees)
        deviations = boxing.transform(self._rows).std(axis=0)
        return replace(boxing, units=ranges * self._spreads(deviations))

    def usual(self) -> Scaling:
        """`unchanged` if the columns seem to be in one unit, and otherwise `logged`."""
        return self.unchanged() if self.are_in_one_unit else self.logged()

    def _scaling(self, units: Floats, rescaled: bool = False) -> Scaling:
        return Scaling(self._columns, self._lows, 0 * units, units, self._unrelated, rescaled)

    def _spreads(self, deviations: Floats) -> Floats:
        """As shares of the ranges. A category's indicators together count as one column."""
        spreads = deviations.copy()
        for category in np.unique(self._owners[self._owners >= 0]):
            indicators: NDArray[np.bool_] = self._owners == category
            spreads[indicators] = np.linalg.norm(deviations[indicators])
        return np.maximum(spreads, 1 / RANGE_IN_SPREADS)


def _ends(values: Floats) -> tuple[Floats, Floats]:
    """For each column, the mean of its few lowest values, and how far above that its few highest lie."""
    few = max(1, min(FEWEST_ROWS, len(values) // 2))
    columns = np.empty((values.shape[1], 2 * few))
    for part in blocks(*values.T.shape):
        columns[part] = np.sort(np.ascontiguousarray(values.T[part]))[:, np.r_[:few, -few:0]]
    offsets_low = columns[:, :few] - columns[:, :1]
    offsets_high = columns[:, -few:] - columns[:, :1]
    lows = columns[:, 0] + offsets_low.mean(axis=1)
    return lows, (offsets_high - offsets_low).mean(axis=1)


def _moments(values: Floats) -> tuple[Floats, Floats, Floats]:
    """The mean, standard deviation and skewness of each column. It overwrites ``values``."""
    means = values.mean(axis=0)
    values -= means
    deviations = np.sqrt(np.einsum("ij,ij->j", values, values) / len(values))
    cubes = np.einsum("ij,ij,ij->j", values, values, values) / len(values)
    return means, deviations, cubes / deviations**3
