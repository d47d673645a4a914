"""Finds the columns that say nothing of any other, and have no groups of their own.

Such a column blurs every cluster or, if it has a few values, as a year or a batch has, cuts it into slices.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc

from permclust._support.arrays import Floats, Ints
from permclust.automatic import ties

_MOST_COLUMNS = 100  # Among more, one column counts for little, and the pairs are too many to test.
_FEWEST_ROWS = 30  # With fewer, related columns would often pass for unrelated.
_MOST_BINS, _ROWS_A_CELL = 6, 8  # For the chi-squared test, whose cells must not be nearly empty.
_LEVEL = 0.05  # The chance that an unrelated measurement is kept.
_STRONG = 0.1  # The least mean square contingency that outweighs a discrete column's slices.
_DEEP = 3.5  # Standard errors. The deepest of a histogram's chance valleys is seldom deeper.
_PLANE = 2  # So few measurements are all kept.

Marks = NDArray[np.bool_]


def unrelated(rows: Floats, owners: Ints) -> Ints:
    """The columns to leave out of a sample of ``rows``. ``owners`` are as in `Preparation`."""
    own, categories = _variables(rows, owners)
    if not _can_be_tested(rows, own, categories):
        return own[:0]
    is_significant, is_strong = _relations(rows, owners, own, categories)
    is_measured = np.append(~ties.are_discrete(rows[:, own]), np.zeros(len(categories), dtype=bool))
    is_kept = is_significant & (is_measured | is_strong)
    for place in np.flatnonzero(is_measured & ~is_kept):
        is_kept[place] = _has_valley(rows[:, own[place]])
    if not is_kept.any() and is_measured.sum() < _PLANE:
        return own[:0]
    if not is_kept.any() or is_measured.sum() <= _PLANE:
        is_kept |= is_measured
    left_out = np.append(own, categories)[~is_kept]
    return np.union1d(left_out, np.flatnonzero(np.isin(owners, left_out)))


def seem_independent(rows: Floats, owners: Ints) -> bool:
    """Whether the columns could each have been shuffled on its own."""
    own, categories = _variables(rows, owners)
    return _can_be_tested(rows, own, categories) and not _relations(rows, owners, own, categories)[0].any()


def _variables(rows: Floats, owners: Ints) -> tuple[Ints, Ints]:
    """The columns of numbers that vary, and the categories that do."""
    varying = np.flatnonzero(np.ptp(rows, axis=0) > 0)
    return varying[owners[varying] < 0], np.setdiff1d(owners[varying], -1)


def _can_be_tested(rows: Floats, own: Ints, categories: Ints) -> bool:
    return 1 < len(own) + len(categories) <= _MOST_COLUMNS and len(rows) >= _FEWEST_ROWS


def _quantile_bins(column: Floats) -> Ints:
    """Bins of about equal size.

    Equal values share one, and a value that fills a bin shares it with no other.
    """
    n_bins = int(np.clip(math.isqrt(len(column) // _ROWS_A_CELL), 2, _MOST_BINS))
    edges = np.quantile(column, np.arange(1, n_bins) / n_bins, method="lower")
    heavy = edges[(column[:, None] == edges).mean(axis=0) >= 1 / n_bins]
    return edges.searchsorted(column) + heavy.searchsorted(column, "right")


def _relations(rows: Floats, owners: Ints, own: Ints, categories: Ints) -> tuple[Marks, Marks]:
    """For each variable, whether Pearson's test relates it to some other; and whether strongly."""
    bins: list[NDArray[Any]] = [_quantile_bins(rows[:, column]) for column in own]
    bins += [rows[:, owners == one] @ (1 + np.arange(np.count_nonzero(owners == one))) for one in categories]
    indicators = [column[:, None] == np.unique(column) for column in bins]
    widths = np.array([one.shape[1] for one in indicators])
    starts, cells = widths.cumsum() - widths, np.hstack(indicators).astype(np.float32)
    n, sizes = len(cells), cells.sum(axis=0)
    expected = np.outer(sizes, sizes) / n
    terms = (cells.T @ cells - expected) ** 2 / expected.clip(1)  # A rare pair of bins proves little.
    statistics = np.add.reduceat(np.add.reduceat(terms, starts), starts, axis=1)
    np.fill_diagonal(statistics, 0)
    freedoms = np.outer(widths - 1, widths - 1).clip(1)
    chances = chdtrc(freedoms, statistics) * (len(bins) - 1)  # Corrected for a variable's many partners.
    is_significant = (chances < _LEVEL) & (chances.min() * len(bins) < _LEVEL)
    is_strong = is_significant & (statistics - freedoms > _STRONG * n)
    return is_significant.any(axis=1), is_strong.any(axis=1)


def _has_valley(column: Floats) -> bool:
    """Whether a coarse or a fine histogram has a bin that is far emptier than one on each side of it."""
    values = ties.unrounded(column[:, None], np.random.default_rng(0))
    values = (values - values.min()) / np.ptp(values)
    for n_bins in 2 ** np.arange(3, len(column).bit_length() - 1):
        roots = np.sqrt(np.histogram(values, n_bins)[0])  # The root of a count has a variance of 1/4.
        rims = np.minimum(np.maximum.accumulate(roots), np.maximum.accumulate(roots[::-1])[::-1])
        if math.sqrt(2) * (rims - roots).max() > _DEEP:
            return True
    return False
