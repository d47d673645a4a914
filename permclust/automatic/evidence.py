"""Says whether there are separate clusters at all, from the valleys of density between those found."""

from dataclasses import dataclass
from typing import Literal, Self, TypeAlias

import numpy as np

from permclust._support.arrays import Floats, Ints
from permclust.automatic import components, relevance, repeats, ties, valleys
from permclust.automatic.centres import Tree
from permclust.automatic.sample import Sample
from permclust.automatic.scaling import Scaling
from permclust.metrics import ALONG_THE_DATA
from permclust.metrics.landmarks import FEW_DIMENSIONS
from permclust.reduction.sampling import some_of
from permclust.result import Result
from permclust_operators.protocols import Labels

Evidence: TypeAlias = Literal["clear", "weak", "none"]

# In standard errors. A search puts borders where points happen to be few, so 2 is common by chance.
_WEAK, _CLEAR = 2.6, 4.0
# A silhouette so close to 1 in the shape metric means that hardly a neighbour is in another cluster.
_WEAK_SHAPE, _CLEAR_SHAPE = 0.975, 0.995  # The chance gaps of a long-tailed cloud reach 0.97.
_FEWEST_FOR_GAPS = 100
#: The most rows that are tested.
ROWS = 2000
_MOST_UNTIED = 200  # Columns, the widest first. The ties of any others cannot show in a leading component.
_PIECE_SIZES = (15, 50)  # Small pieces follow a thin curve, and large ones show a shallow valley.


@dataclass(frozen=True, eq=False)
class Test:
    """Tests any partition on some ``rows``, whose ``points`` are centred principal components.

    Attributes
    ----------
    has_discrete_columns
        Whether the data itself, unlike the points, has wide gaps between its recorded values.
    columns_agree
        False if each column could have been shuffled on its own. Only a plain valley then counts.
    """

    rows: Ints
    points: Floats | None
    has_discrete_columns: bool = False
    columns_agree: bool = True

    @classmethod
    def of_prepared(cls, values: Floats, sample: Sample, owners: Ints, scaling: Scaling) -> Self:
        """On rows that had no part in the choice if there are enough, and otherwise on some of all."""
        rows = repeats.rows_that_count(sample.counted)
        others = some_of(rows, 2 * ROWS)
        others = others[~np.isin(others, sample.rows)]
        rows = sample.with_islands(some_of(others if len(others) >= ROWS else rows, ROWS))
        return cls.of(rows, values[rows], owners, scaling)

    @classmethod
    def of(cls, rows: Ints, values: Floats, owners: Ints, scaling: Scaling) -> Self:
        """From the rows' ``values``.

        No discrete column is left with a valley: only their agreement can show.
        """
        columns_agree = not relevance.seem_independent(values, owners)
        rng, scaled, owners = np.random.default_rng(0), scaling.transform(values), owners[scaling.columns]
        if not np.ptp(scaled, axis=0).any():
            return cls(rows, None)
        if (owners >= 0).any():
            scaled = _scored(scaled, owners)
        widest = np.sort(np.argsort(-scaled.var(axis=0), kind="stable")[:_MOST_UNTIED])
        is_discrete = ties.are_discrete(scaled[:, widest])
        is_discrete[widest >= np.count_nonzero(owners < 0)] = True
        measured, discrete = widest[~is_discrete], widest[is_discrete]
        scaled[:, measured] = ties.unrounded(scaled[:, measured], rng)
        scaled[:, discrete] = ties.as_gaussians(scaled[:, discrete], rng)
        return cls(rows, components.principal(scaled).transform(scaled), bool(len(discrete)), columns_agree)

    def verdict(self, result: Result, crispness: float = 0.0) -> Evidence:
        """The evidence for a ``result``, whose silhouette in the shape metric may be given."""
        labels = result.labels[self.rows]
        if self.points is None or len(np.unique(labels[labels >= 0])) < 2:
            return "none"
        valley = _deepest(self.points[labels >= 0], labels[labels >= 0], result.metric in ALONG_THE_DATA)
        if len(labels) < _FEWEST_FOR_GAPS or self.has_discrete_columns or not self.columns_agree:
            crispness = 0.0
        if valley.significance >= _CLEAR or crispness >= _CLEAR_SHAPE:
            return "clear"
        is_deep = valley.significance >= _WEAK and (self.columns_agree or valley.middle == 0)
        return "weak" if is_deep or crispness >= _WEAK_SHAPE else "none"


def _scored(scaled: Floats, owners: Ints) -> Floats:
    """The measurements, then a column for each category: its levels' places along the first component."""
    first = components.principal(scaled).transform(scaled)[:, 0]
    columns = [scaled[:, owners < 0]]
    for category in np.unique(owners[owners >= 0]):
        levels = np.unique(scaled[:, owners == category], axis=0, return_inverse=True)[1]
        places = (np.bincount(levels, first) / np.bincount(levels))[levels]
        columns.append(places[:, None] / (places.std() or 1.0))
    return np.hstack(columns)


def _deepest(points: Floats, labels: Labels, is_curved: bool) -> valleys.Valley:
    """The plainest valley between neighbouring clusters.

    The centre of a curved cluster may lie outside it, so such clusters are also compared piece by piece.
    """
    labels = np.unique(labels, return_inverse=True)[1]
    found = valleys.between(points, labels, valleys.neighbouring(points, labels))
    if is_curved:
        found += _between_pieces(points[:, :FEW_DIMENSIONS], labels)  # In more, small pieces all look apart.
    return max(found, key=lambda valley: valley.significance)


def _between_pieces(points: Floats, labels: Labels) -> list[valleys.Valley]:
    tree, found = Tree(points), []
    for size in _PIECE_SIZES:
        cells = tree.cut(1 + len(points) // size)
        names, pieces = np.unique(np.column_stack([labels, cells]), axis=0, return_inverse=True)
        border = valleys.between(points, pieces, valleys.facing(points, pieces, names[:, 0]))
        found += [*border, valleys.pooled(border)]
    return found
