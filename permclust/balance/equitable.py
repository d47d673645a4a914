"""Groups whose sizes differ by at most one, as do their counts of each level of two categories.

Such groups always exist (de Werra, 1971). The groups are halved again and again, and each time the table of
counts is shared in proportion, with its cells and totals all rounded to a neighbour (Cox and Ernst, 1982).
"""

import numpy as np
from numpy.typing import NDArray

from permclust._support.arrays import Ints
from permclust_operators.protocols import Labels


def equitable_groups(first: Ints, second: Ints, k: int, rng: np.random.Generator) -> Labels:
    """A group for each row, given its levels from 0 in a ``first`` and a ``second`` category."""
    n, n_second = len(first), second.max() + 1
    cells = first * n_second + second
    rows = rng.permutation(n)
    rows = rows[cells[rows].argsort(kind="stable")]
    # The range of groups left for each of the rows.
    lows, widths = np.zeros(n, dtype=np.int64), np.full(n, k)
    if n_second == 1:
        lows, widths = np.arange(n) % k, np.ones(n, dtype=np.int64)
    while widths.max() > 1:
        in_order = lows.argsort(kind="stable")
        rows, lows, widths = rows[in_order], lows[in_order], widths[in_order]
        starts = np.flatnonzero(np.diff(lows, prepend=-1) | np.diff(cells[rows], prepend=-1))
        counts = np.diff(starts, append=n)
        shares, remainders = np.divmod(counts * (widths[starts] // 2), widths[starts])
        shares += _rounded_up(
            lows[starts], first[rows[starts]], second[rows[starts]], remainders, widths[starts]
        )
        goes_low = np.arange(n) < np.repeat(starts + shares, counts)
        lows = np.where(goes_low, lows, lows + widths // 2)
        widths = np.where(goes_low, widths // 2, widths - widths // 2)
    labels = np.empty(n, dtype=np.int64)
    labels[rows] = lows
    return labels


def _rounded_up(
    tables: Ints, rows: Ints, columns: Ints, numerators: Ints, denominators: Ints
) -> NDArray[np.bool_]:
    """Which of the fractions in the cells of some ``tables`` become 1, and not 0. It is a maximum flow."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import maximum_flow

    cells = np.stack([tables, rows + 1, columns + 1, numerators, denominators])
    for line, across in ((1, 2), (2, 1)):  # A column 0, and then a row 0, make every total whole.
        ids, firsts = _lines(cells, line)
        slack = cells[:, firsts]
        slack[across] = 0
        slack[3] = -np.bincount(ids, cells[3]).astype(np.int64) % slack[4]
        cells = np.hstack([cells, slack])

    (row_ids, _), (column_ids, _) = _lines(cells, 1), _lines(cells, 2)
    supplies, demands = (np.bincount(ids, cells[3] / cells[4]).round() for ids in (row_ids, column_ids))
    column_ids = column_ids + len(supplies)
    source = len(supplies) + len(demands)
    sink = source + 1
    tails = np.concatenate([row_ids, np.full(len(supplies), source), np.arange(len(supplies), source)])
    heads = np.concatenate([column_ids, np.arange(len(supplies)), np.full(len(demands), sink)])
    capacities = np.concatenate([cells[3] > 0, supplies, demands]).astype(np.int32)
    network = csr_array(
        (capacities, (tails.astype(np.int32), heads.astype(np.int32))), shape=(sink + 1, sink + 1)
    )
    flow = maximum_flow(network, source, sink).flow
    return flow[row_ids[: len(tables)], column_ids[: len(tables)]] > 0


def _lines(cells: Ints, line: int) -> tuple[Ints, Ints]:
    """A number for each cell's row, or column, among those of all the tables; and the first cell of each."""
    keys = cells[0] * (cells[line].max() + 1) + cells[line]
    _, firsts, ids = np.unique(keys, return_index=True, return_inverse=True)
    return ids, firsts
