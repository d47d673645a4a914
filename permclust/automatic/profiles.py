"""Says what each cluster is: the few columns that set it apart, and a typical row.

A column sets a cluster apart by as much as the cluster's usual values are rarer outside it: the share of its
rows that have them, less the share of the other rows that do (Youden's J). The usual values are a level of a
category, any but 0 in a sparse column, and otherwise those from the cluster's 10th to its 90th percentile.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from permclust._support.arrays import Floats, Ints
from permclust._support.columns import Columns
from permclust._support.longitudes import unbroken
from permclust._support.sparse import is_sparse
from permclust.metrics import CheckedData
from permclust.result import Result

_MOST_TRAITS = 3
_NOTABLE = 0.2  # A lower separation is shown only if the cluster has nothing better.
_TAIL = 0.1  # The share of a cluster's values, at each end, that are not usual.
_ONE_SIDED = 3  # A cluster is high or low if this many times more rows lie on one side of it than the other.
_MOST_COMPARED = 1000  # A central row of a matrix is judged by its distances to this many of its cluster.


@dataclass(frozen=True)
class Trait:
    """How one column sets a cluster apart, in the data's own units. Gaps are passed over.

    Attributes
    ----------
    column
        Its name, or else its position.
    kind
        "high", "low" or "middling" for a measurement, "level" for a category, "present" for a sparse column.
    typical, overall
        The median, the level or, in a sparse column, the mean: of the cluster, and of all clustered rows.
        The overall level is the commonest.
    low, high
        The usual values of a measurement; otherwise None.
    share, share_elsewhere
        How many of the cluster's rows have the usual values, and how many of the other clusters' rows.
    """

    column: str | int
    kind: str
    typical: float | str
    overall: float | str
    low: float | None
    high: float | None
    share: float
    share_elsewhere: float

    @property
    def separation(self) -> float:
        """From 0, where the column says nothing of the cluster, to 1."""
        return self.share - self.share_elsewhere


@dataclass(frozen=True)
class Profile:
    """A cluster's size, the row that is most typical of it, and its traits, the strongest first."""

    cluster: int
    size: int
    typical_row: int | None
    traits: tuple[Trait, ...]


def describe(data: CheckedData, result: Result, central_rows: Ints | None = None) -> list[Profile]:
    """A profile of each cluster. A precomputed matrix has no traits, and only the given ``central_rows``."""
    members = result.members
    if data.metric == "precomputed":
        rows = [None] * len(members) if central_rows is None else central_rows.tolist()
        return [Profile(cluster, len(members[cluster]), row, ()) for cluster, row in enumerate(rows)]
    values = unbroken(data.values) if data.metric == "haversine" else data.values
    of_kind = _of_sparse if is_sparse(values) else _of_dense
    return [
        Profile(cluster, len(members[cluster]), row, _strongest(traits))
        for cluster, (row, traits) in enumerate(of_kind(values, data.columns, members))
    ]


def central_rows(distances: Floats, result: Result) -> Ints:
    """The row of each cluster that is nearest, on average, to the others."""
    central = []
    for rows in result.members:
        compared = rows[:: 1 + len(rows) // _MOST_COMPARED]
        central.append(rows[distances[np.ix_(rows, compared)].sum(axis=1).argmin()])
    return np.array(central)


def as_frame(profiles: list[Profile]) -> Any:
    """A data frame with a row for each trait, and one without a trait for a cluster that has none."""
    import pandas as pd

    records = []
    for profile in profiles:
        shared = {"cluster": profile.cluster, "size": profile.size, "typical_row": profile.typical_row}
        records += [shared | vars(trait) for trait in profile.traits] or [shared]
    return pd.DataFrame(records, columns=["cluster", "size", "typical_row", *Trait.__dataclass_fields__])


def _strongest(traits: list[Trait]) -> tuple[Trait, ...]:
    ranked = sorted(traits, key=lambda trait: -trait.separation)[:_MOST_TRAITS]
    notable = [trait for trait in ranked if trait.separation >= _NOTABLE]
    return tuple(notable or [trait for trait in ranked[:1] if trait.separation > 0])


def _name(columns: Columns, position: int) -> str | int:
    return int(position) if columns.names is None else columns.names[position]


def _of_dense(values: Floats, columns: Columns, members: list[Ints]) -> Iterator[tuple[int, list[Trait]]]:
    clustered = values[np.concatenate(members)]
    measurements = _Measurements(clustered, columns, [values[rows] for rows in members])
    totals = {column: _counts(clustered[:, column], levels) for column, levels in columns.levels.items()}
    for cluster, rows in enumerate(members):
        own = values[rows]
        traits = measurements.traits(cluster, own)
        oddness = measurements.oddness(cluster, own)
        for column, levels in columns.levels.items():
            counts = _counts(own[:, column], levels)
            if counts.any():
                traits += _level_traits(_name(columns, column), levels, counts, totals[column])
                oddness += own[:, column] != counts.argmax()
        yield int(rows[oddness.argmin()]), traits


class _Measurements:
    """The columns that are not categories. ``parts`` are the ``clustered`` rows of each cluster."""

    def __init__(self, clustered: Floats, columns: Columns, parts: list[Floats]) -> None:
        self._columns = columns
        self._positions = np.setdiff1d(np.arange(columns.width), list(columns.levels))
        ordered = np.sort(clustered[:, self._positions], axis=0)
        least, self._overall, greatest = _percentiles(ordered, 0.0)
        self._ranges = np.where(greatest > least, greatest - least, 1.0)
        self._present = (~np.isnan(ordered)).sum(axis=0)
        # Each of these has a row for each cluster.
        usual = [_percentiles(np.sort(part[:, self._positions], axis=0), _TAIL) for part in parts]
        self._lows, self._medians, self._highs = np.array(usual).transpose(1, 0, 2)
        self._below, self._up_to = np.empty((2, *self._lows.shape))
        for j, column in enumerate(np.ascontiguousarray(ordered.T)):
            self._below[:, j] = column.searchsorted(self._lows[:, j], side="left")
            self._up_to[:, j] = column.searchsorted(self._highs[:, j], side="right")

    def traits(self, cluster: int, own: Floats) -> list[Trait]:
        """The strongest traits of a cluster, whose rows are ``own``."""
        own, lows, highs = own[:, self._positions], self._lows[cluster], self._highs[cluster]
        present = (~np.isnan(own)).sum(axis=0)
        inside = ((own >= lows) & (own <= highs)).sum(axis=0)
        others = self._present - present
        others_below = self._below[cluster] - (own < lows).sum(axis=0)
        others_inside = self._up_to[cluster] - self._below[cluster] - inside
        others_above = others - others_below - others_inside
        shares, shares_elsewhere = inside / present.clip(1), others_inside / others.clip(1)
        shifts = np.abs(self._medians[cluster] - self._overall) / self._ranges  # They break ties.
        ranked = np.lexsort((-shifts, shares_elsewhere - shares))
        comparable = (present > 0) & (others > 0)
        return [
            Trait(
                column=_name(self._columns, self._positions[j]),
                kind=_side(others_below[j], others_above[j]),
                typical=float(self._medians[cluster, j]),
                overall=float(self._overall[j]),
                low=float(lows[j]),
                high=float(highs[j]),
                share=float(shares[j]),
                share_elsewhere=float(shares_elsewhere[j]),
            )
            for j in ranked[comparable[ranked]][:_MOST_TRAITS]
        ]

    def oddness(self, cluster: int, own: Floats) -> Floats:
        """Each row's distance from its cluster's medians, in ranges. A gap counts as a whole range."""
        offsets = np.abs(own[:, self._positions] - self._medians[cluster]) / self._ranges
        return np.nan_to_num(offsets, nan=1.0).sum(axis=1)


def _percentiles(ordered: Floats, tail: float) -> tuple[Floats, Floats, Floats]:
    """For sorted columns, with gaps last: the value that cuts off the lower tail, the median, the upper."""
    last = ((~np.isnan(ordered)).sum(axis=0) - 1).clip(0)
    cut = (tail * last).astype(np.int64)
    each = np.arange(ordered.shape[1])
    medians = ordered[last // 2, each] / 2 + ordered[(last + 1) // 2, each] / 2
    return ordered[cut, each], medians, ordered[last - cut, each]


def _side(others_below: float, others_above: float) -> str:
    if others_below > _ONE_SIDED * others_above:
        return "high"
    return "low" if others_above > _ONE_SIDED * others_below else "middling"


def _counts(codes: Floats, levels: tuple[str, ...]) -> Ints:
    return np.bincount(codes[~np.isnan(codes)].astype(np.int64), minlength=len(levels))


def _level_traits(name: str | int, levels: tuple[str, ...], counts: Ints, totals: Ints) -> list[Trait]:
    """The level that marks the cluster most, unless no other cluster has a value to compare."""
    others = totals - counts
    if not others.any():
        return []
    shares, shares_elsewhere = counts / counts.sum(), others / others.sum()
    level = (shares - shares_elsewhere).argmax()
    share, share_elsewhere = float(shares[level]), float(shares_elsewhere[level])
    return [Trait(name, "level", levels[level], levels[totals.argmax()], None, None, share, share_elsewhere)]


def _of_sparse(values: Any, columns: Columns, members: list[Ints]) -> Iterator[tuple[int, list[Trait]]]:
    clustered = values[np.concatenate(members)]
    n, overall = clustered.shape[0], clustered.mean(axis=0)
    totals = np.bincount(clustered.indices, minlength=columns.width)
    for rows in members:
        own = values[rows]
        means, counts = own.mean(axis=0), np.bincount(own.indices, minlength=columns.width)
        shares = counts / len(rows)
        elsewhere = (totals - counts) / (n - len(rows)) if len(rows) < n else shares
        traits = [
            Trait(_name(columns, j), "present", means[j], overall[j], None, None, shares[j], elsewhere[j])
            for j in np.argsort(elsewhere - shares, kind="stable")[:_MOST_TRAITS]
        ]
        lengths = np.sqrt(own.multiply(own).sum(axis=1))
        likeness = own @ means / np.where(lengths > 0, lengths, 1.0)
        yield int(rows[likeness.argmax()]), traits
