"""Finds the rows that are equal, and an order of the rows that depends on their values alone."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from permclust._support import partitions
from permclust._support.arrays import Floats, Ints, blocks


def distinct(values: Floats, rows: Ints) -> tuple[Ints, Ints]:
    """The sets of equal ``rows``, as they appear: where each set first does, and each row's set."""
    parts = blocks(len(rows), values.shape[1])
    hashes = hashes_of(values, rows)
    in_order = np.sort(hashes)
    is_new = np.append(True, in_order[1:] != in_order[:-1])
    if is_new.all():
        each = np.arange(len(rows))
        return each, each

    owners = in_order[is_new].searchsorted(hashes)
    firsts = _firsts(owners)
    differs = np.concatenate(
        [
            (_bits(values, rows[part]) != _bits(values, rows[firsts[owners[part]]])).any(axis=1)
            for part in parts
        ]
    )
    owners[differs] = len(firsts) + np.arange(differs.sum())  # Unequal rows may share a hash, by rare chance.
    owners = partitions.numbered(owners)[0]
    return _firsts(owners), owners


def hashes_of(values: Floats, rows: Ints) -> NDArray[np.uint64]:
    """A number for each of ``rows`` that depends on its cells alone."""
    multipliers = np.asarray(np.random.PCG64(0).random_raw(values.shape[1])) | np.uint64(1)
    parts = blocks(len(rows), values.shape[1])
    return np.concatenate([_hashed(_bits(values, rows[part]), multipliers) for part in parts])


def _firsts(owners: Ints) -> Ints:
    firsts = np.empty(owners.max() + 1, dtype=np.int64)
    firsts[owners[::-1]] = np.arange(len(owners))[::-1]  # The last assignment stands.
    return firsts


def _bits(values: Floats, rows: Ints) -> NDArray[np.uint64]:
    cells = values.take(rows, axis=0)
    cells += 0.0  # It turns -0.0 into 0.0.
    return cells.view(np.uint64)


def _hashed(bits: NDArray[np.uint64], multipliers: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Round numbers differ only in their high bits, which a product loses, so those are folded down."""
    bits ^= bits >> np.uint64(32)
    return bits @ multipliers


def sorted_order(values: Floats, rows: Ints, tie_break: Floats | None = None) -> Ints:
    """The positions among ``rows`` in the order of their values, column by column, with gaps last.

    It is `numpy.lexsort`, but a column is read only for the rows that are still tied.
    """
    order, tied = np.arange(len(rows)), np.arange(len(rows))
    runs = None  # For each tied place in the order, the number of its run of equal rows.
    for column in range(values.shape[1] + (tie_break is not None)):
        if tie_break is not None and column == values.shape[1]:
            cells = tie_break[order[tied]]
        else:
            cells = np.nan_to_num(values[rows[order[tied]], column], nan=np.inf, copy=False)
        within = cells.argsort() if runs is None else np.lexsort((cells, runs))
        order[tied], cells = order[tied[within]], cells[within]
        continues = cells[1:] == cells[:-1]
        if runs is not None:
            continues &= runs[1:] == runs[:-1]
        if not continues.any():
            break
        is_tied = np.append(continues, False) | np.append(False, continues)
        tied, runs = tied[is_tied], np.append(0, np.cumsum(~continues))[is_tied]
    return order


def summaries(matrix: NDArray[Any]) -> Floats:
    """For each row of distances, a few numbers that do not depend on the order of its columns."""
    parts = blocks(*matrix.shape)
    sums = np.concatenate([(matrix[part] + np.float64(0)).view(np.uint64).sum(axis=1) for part in parts])
    return np.column_stack([matrix.max(axis=1), sums.view(np.uint32).reshape(-1, 2)]).astype(np.float64)
