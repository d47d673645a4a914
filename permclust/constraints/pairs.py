"""Pairs of points that must share a cluster, and pairs that must not (Wagstaff and Cardie, 2000)."""

from collections.abc import Iterator, Set
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from permclust._support.arrays import Ints
from permclust.constraints.protocol import Constraint, Partition
from permclust_operators.protocols import Labels

NO_PAIRS = np.empty((0, 2), dtype=np.int64)


@dataclass(frozen=True, eq=False)
class MustLink(Constraint):
    """The two points in each row of ``pairs`` share a cluster."""

    pairs: Ints

    @property
    def name(self) -> str:
        return "must_link"

    def violation(self, partition: Partition) -> float:
        return self.excess(partition.labels)

    def excess(self, labels: Labels) -> float:
        """The pairs that are parted."""
        return len(self.pairs) - count_together(self.pairs, labels)


@dataclass(frozen=True, eq=False)
class CannotLink(Constraint):
    """The two points in each row of ``pairs`` are in different clusters."""

    pairs: Ints

    @property
    def name(self) -> str:
        return "cannot_link"

    def violation(self, partition: Partition) -> float:
        return self.excess(partition.labels)

    def excess(self, labels: Labels) -> float:
        """The pairs that are together."""
        return count_together(self.pairs, labels)


def count_together(pairs: Ints, labels: Labels) -> int:
    """How many of the ``pairs`` share a cluster."""
    ends = labels[pairs]
    return int(np.count_nonzero(ends[:, 0] == ends[:, 1]))


def checked_pairs(name: str, setting: ArrayLike | None, n_rows: int) -> Ints:
    """A user's pairs of rows, as an array with two columns."""
    if setting is None:
        return NO_PAIRS
    advice = f"{name} must be a list of pairs of row numbers, such as [(0, 1), (4, 7)]"
    try:
        pairs = np.array(list(setting) if isinstance(setting, Set | Iterator) else setting)
    except (TypeError, ValueError):
        raise ValueError(f"{advice}, with two rows in every pair") from None
    if pairs.ndim and not len(pairs):
        return NO_PAIRS
    are_whole = pairs.dtype.kind in "iu" or (pairs.dtype.kind == "f" and (pairs == pairs.round()).all())
    if pairs.shape[1:] != (2,) or not are_whole:
        raise ValueError(f"{advice}, not {repr(setting)[:60]}")
    outside = pairs[(pairs < 0) | (pairs >= n_rows)]
    if len(outside):
        raise ValueError(f"{name} names row {outside[0]}, but the rows run from 0 to {n_rows - 1}")
    return pairs.astype(np.int64)


def checked_centres(setting: ArrayLike | None, n_rows: int) -> Ints:
    """A user's rows that are the centres of the first clusters."""
    centres = np.array([] if setting is None else setting)
    if centres.ndim != 1 or (len(centres) and centres.dtype.kind not in "iu"):
        raise ValueError(f"centres must be a list of row numbers, such as [12, 40], not {repr(setting)[:60]}")
    if len(outside := centres[(centres < 0) | (centres >= n_rows)]):
        raise ValueError(f"centres names row {outside[0]}, but the rows run from 0 to {n_rows - 1}")
    rows, counts = np.unique(centres, return_counts=True)
    if (counts > 1).any():
        raise ValueError(f"centres names row {rows[counts.argmax()]} twice")
    return centres.astype(np.int64)
