"""Says what each cluster is: the few columns that set it apart, and a typical row.

A column sets a cluster apart by as much as the cluster's usual values are rarer outside it: the share of its
rows that have them, less the share of the other rows that do (Youden's J). The usual values are a level of a
category, any but 0 in a sparse column, and otherwise those from the cluster's 10th to its 90th percentile.
Every share, mean and percentile is weighted.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from permclust._support.arrays import Floats, Ints, sums_by
from permclust._support.longitudes import unbroken
from permclust._support.sparse import is_sparse
from permclust.automatic.distribution import Distribution
from permclust.columns import Columns
from permclust.metrics import CheckedData
from permclust.result import Result

_MOST_TRAITS = 3
_NOTABLE = 0.2  # A lower separation is shown only if the cluster has nothing better.
_TAIL = 0.1  # The share of a cluster's values, at each end, that are not usual.
_ONE_SIDED = 3  # A cluster is high or low if this many times more rows lie on one side of it than the other.
_NOTHING = 0.5  # A row weighs at least 1, so a smaller difference of masses is rounding.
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


def describe(data: CheckedData, result: Result, weights: Floats, central_rows: Ints | None) -> list[Profile]:
    """A profile of each cluster. A precomputed matrix has no traits, and only the given ``central_rows``."""
    sizes = result.sizes.tolist()
    if data.metric == "precomputed":
        rows = [None] * len(sizes) if central_rows is None else central_rows.tolist()
        return [Profile(cluster, sizes[cluster], row, ()) for cluster, row in enumerate(rows)]
    values = unbroken(data.values) if data.metric == "haversine" else data.values
    of_kind = _of_sparse if is_sparse(values) else _of_dense
    described = of_kind(values, weights, data.columns, _members_with_say(result, weights))
    return [
        Profile(cluster, sizes[cluster], row, _strongest(traits))
        for cluster, (row, traits) in enumerate(described)
    ]


def central_rows(distances: Floats, result: Result, weights: Floats) -> Ints:
    """The row of each cluster that is nearest, on average, to the others."""
    central = []
    for rows in _members_with_say(result, weights):
        compared = rows[:: 1 + len(rows) // _MOST_COMPARED]
        central.append(rows[(distances[np.ix_(rows, compared)] * weights[compared]).sum(axis=1).argmin()])
    return np.array(central)


def _members_with_say(result: Result, weights: Floats) -> list[Ints]:
    return [rows[weights[rows] > 0] for rows in result.members]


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


def _of_dense(
    values: Floats, weights: Floats, columns: Columns, members: list[Ints]
) -> Iterator[tuple[int, list[Trait]]]:
    clustered = np.concatenate(members)
    measurements = _Measurements(values, weights, columns, members)
    totals = {
        column: _masses(values[clustered, column], weights[clustered], levels)
        for column, levels in columns.levels.items()
    }
    for cluster, rows in enumerate(members):
        own = values[rows]
        traits = measurements.traits(cluster, own, weights[rows])
        oddness = measurements.oddness(cluster, own)
        for column, levels in columns.levels.items():
            masses = _masses(own[:, column], weights[rows], levels)
            if masses.any():
                traits += _level_traits(_name(columns, column), levels, masses, totals[column])
                oddness += own[:, column] != masses.argmax()
        yield int(rows[oddness.argmin()]), traits


class _Measurements:
    """The columns that are not categories, for clusters with these ``members``."""

    def __init__(self, values: Floats, weights: Floats, columns: Columns, members: list[Ints]) -> None:
        self._columns = columns
        self._positions = np.setdiff1d(np.arange(columns.width), list(columns.levels))

        def distribution(rows: Ints) -> Distribution:
            return Distribution(values[rows][:, self._positions], weights[rows])

        overall = distribution(np.concatenate(members))
        least, self._overall, greatest = overall.percentiles(0.0)
        self._ranges = np.where(greatest > least, greatest - least, 1.0)
        self._present = overall.masses
        # Each of these has a row for each cluster.
        usual = [distribution(rows).percentiles(_TAIL) for rows in members]
        self._lows, self._medians, self._highs = np.array(usual).transpose(1, 0, 2)
        self._below = overall.masses_up_to(self._lows, "left")
        self._up_to = overall.masses_up_to(self._highs, "right")

    def traits(self, cluster: int, own: Floats, weights: Floats) -> list[Trait]:
        """The strongest traits of a cluster, whose rows are ``own``."""
        own, lows, highs = own[:, self._positions], self._lows[cluster], self._highs[cluster]
        present, inside, below = (
            np.einsum("i,ij->j", weights, marks)
            for marks in (~np.isnan(own), (own >= lows) & (own <= highs), own < lows)
        )
        others = self._present - present
        others_below = self._below[cluster] - below
        others_inside = self._up_to[cluster] - self._below[cluster] - inside
        others_above = others - others_below - others_inside
        shares, shares_elsewhere = inside / present.clip(1), (others_inside / others.clip(1)).clip(0, 1)
        shifts = np.abs(self._medians[cluster] - self._overall) / self._ranges  # They break ties.
        ranked = np.lexsort((-shifts, shares_elsewhere - shares))
        comparable = (present > 0) & (others > _NOTHING)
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


def _side(others_below: float, others_above: float) -> str:
    if others_below > _ONE_SIDED * others_above:
        return "high"
    return "low" if others_above > _ONE_SIDED * others_below else "middling"


def _masses(codes: Floats, weights: Floats, levels: tuple[str, ...]) -> Floats:
    present = ~np.isnan(codes)
    return sums_by(codes[present].astype(np.int64), weights[present], len(levels))


def _level_traits(name: str | int, levels: tuple[str, ...], masses: Floats, totals: Floats) -> list[Trait]:
    """The level that marks the cluster most, unless no other cluster has a value to compare."""
    others = (totals - masses).clip(0)
    if others.sum() < _NOTHING:
        return []
    shares, shares_elsewhere = masses / masses.sum(), others / others.sum()
    level = (shares - shares_elsewhere).argmax()
    share, share_elsewhere = float(shares[level]), float(shares_elsewhere[level])
    return [Trait(name, "level", levels[level], levels[totals.argmax()], None, None, share, share_elsewhere)]


def _of_sparse(
    values: Any, weights: Floats, columns: Columns, members: list[Ints]
) -> Iterator[tuple[int, list[Trait]]]:
    clustered = np.concatenate(members)
    total_mass = weights[clustered].sum()
    overall = weights[clustered] @ values[clustered] / total_mass
    totals = weights[clustered] @ (values[clustered] != 0)
    for rows in members:
        own, mass = values[rows], weights[rows].sum()
        means, masses = weights[rows] @ own / mass, weights[rows] @ (own != 0)
        shares = masses / mass
        elsewhere = (totals - masses) / (total_mass - mass) if len(members) > 1 else shares
        traits = [
            Trait(_name(columns, j), "present", means[j], overall[j], None, None, shares[j], elsewhere[j])
            for j in np.argsort(elsewhere - shares, kind="stable")[:_MOST_TRAITS]
        ]
        lengths = np.sqrt(own.multiply(own).sum(axis=1))
        likeness = own @ means / np.where(lengths > 0, lengths, 1.0)
        yield int(rows[likeness.argmax()]), traits
