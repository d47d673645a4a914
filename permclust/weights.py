"""How much each row or point counts."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from permclust._support.arrays import Floats, Ints, frozen, is_missing, plain, sums_by

_MOST_FREQUENT = 1e80  # Products of two total weights and a squared distance must stay within float64.


@dataclass(frozen=True, eq=False)
class Weights:
    """The weights of some points. A row of the data is a point that stands for itself alone.

    Attributes
    ----------
    frequencies
        How many times each point counts in an objective: 0, or at least 1. A cluster's *mass* is their sum.
    counts
        How many rows each point stands for. A cluster's *size* is their sum.
    unit
        The ``sample_weight`` that a frequency of 1 stands for.
    given
        For the rows of a table, the user's own ``sample_weight``, checked; None if there was none.
    """

    frequencies: Floats
    counts: Ints
    unit: float = 1.0
    given: Floats | None = None

    @classmethod
    def even(cls, n: int) -> Self:
        """Every point is one row, and counts once. The arrays take no memory."""
        return cls(np.broadcast_to(1.0, n), np.broadcast_to(np.int64(1), n))

    @classmethod
    def of(cls, sample_weight: Any, n_rows: int) -> Self:
        """From a user's weight for each row. Unless all are whole, the least positive one counts once."""
        rows = cls.even(n_rows)
        if sample_weight is None:
            return rows
        given = frozen(_checked(sample_weight, n_rows))
        unit = _unit_of(given)
        return cls(given / unit, rows.counts, unit, given)

    def __len__(self) -> int:
        return len(self.counts)

    def __getitem__(self, points: Any) -> "Weights":
        """Those of the points at some positions, or in a slice."""
        if self.is_even and not isinstance(points, slice):
            return Weights.even(len(points))
        return Weights(self.frequencies[points], self.counts[points], self.unit)

    @cached_property
    def is_even(self) -> bool:
        """Whether they are as `even` makes them."""
        some = slice(1) if self.frequencies.strides == self.counts.strides == (0,) else slice(None)
        return bool(self.unit == 1 and (self.frequencies[some] == 1).all() and (self.counts[some] == 1).all())

    def worth_of(self, points: Ints) -> Floats:
        """How many rows some points are worth: their own, or as many of average weight if that is more."""
        if self.is_even:
            return np.ones(len(points))
        average = self.frequencies.sum() / self.counts[self.frequencies > 0].sum()
        return np.maximum(self.counts[points], self.frequencies[points] / average)

    @cached_property
    def n_with_say(self) -> int:
        """The number of points whose weight is not 0."""
        return len(self) if self.is_even else int(np.count_nonzero(self.frequencies))

    def summed(self, owners: Ints, n_owners: int) -> "Weights":
        """Those of the groups that ``owners`` put the points in."""
        if self.is_even:
            counts = np.bincount(owners, minlength=n_owners)
            return Weights(counts.astype(np.float64), counts)
        lightest_first = self.frequencies.argsort()  # So that the rounding does not depend on their order.
        frequencies = sums_by(owners[lightest_first], self.frequencies[lightest_first], n_owners)
        return Weights(frequencies, np.bincount(owners, self.counts, n_owners).astype(np.int64), self.unit)

    def for_kernels(self) -> "Weights":
        """The same in plain arrays, the one kind for which kernels are compiled."""
        return Weights(plain(self.frequencies), plain(self.counts), self.unit)


def checked_amounts(name: str, amounts: Any, n_rows: int) -> Floats:
    """A user's ``amounts`` as a new array, if it has a number of at least 0 for each row."""
    given = np.asanyarray(amounts)
    if given.shape != (n_rows,):
        raise ValueError(f"{name} must have one entry for each of the {n_rows} rows, not shape {given.shape}")
    if (is_absent := is_missing(given)).any():
        raise ValueError(f"{name} has a missing value or NaN at row {is_absent.argmax()}")
    if given.dtype.kind not in "biufO" or (given.dtype.kind == "O" and any(map(_is_text, given))):
        raise ValueError(f"{name} must hold real numbers, and no text")
    weights = np.array(given, dtype=np.float64)
    if (weights < 0).any():
        row = (weights < 0).argmax()
        raise ValueError(f"{name} is negative at row {row}: {weights[row]:g}")
    if np.isinf(weights).any():
        raise ValueError(f"{name} is infinite at row {np.isinf(weights).argmax()}")
    return weights


def _checked(sample_weight: Any, n_rows: int) -> Floats:
    weights = checked_amounts("sample_weight", sample_weight, n_rows)
    if not weights.any():
        raise ValueError("every sample_weight is zero, so no row has a say")
    if weights.max() / _MOST_FREQUENT > _unit_of(weights):
        raise ValueError(
            f"sample_weight runs from {weights[weights > 0].min():g} to {weights.max():g}, which sums "
            "cannot hold; scale it down, and give 0 to the rows that are negligible"
        )
    return weights


def _is_text(cell: object) -> bool:
    return isinstance(cell, str | bytes)


def _unit_of(weights: Floats) -> float:
    are_whole = (weights == weights.round()).all()
    return 1.0 if are_whole else float(weights[weights > 0].min())
