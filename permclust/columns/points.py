"""From the columns of a typed table to rows of numbers."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from permclust._support.arrays import Floats, blocks
from permclust._support.sparse import as_sparse, is_sparse
from permclust.columns import frames, levels, vectors
from permclust.columns.layout import Columns, Layout
from permclust.columns.table import Kind, TypedTable

_GAP_ADVICE = (
    '. To use the cells that are present, choose metric="gower", '
    'or metric="auto" in PermutationClustering or the command'
)


@dataclass(frozen=True, eq=False)
class Selection:
    """The ``points`` in a table with this ``layout``. A missing cell is NaN.

    Attributes
    ----------
    left_out
        The reason, by name, why each other column is not used.
    notes
        What was passed over in reading, and choices that a user may want to override.
    """

    points: Floats
    layout: Layout
    left_out: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def columns(self) -> list[str]:
        """The name of each column of ``points``."""
        return self.layout.columns

    @property
    def categories(self) -> dict[str, list[str]]:
        """The levels, by name, of each column that is a category."""
        return self.layout.categories


def whole(
    table: TypedTable, categories: Sequence[int | str] | None = None, missing: bool = False
) -> Selection:
    """Every column but pandas' index. With no list of ``categories``, even an empty one, text is refused."""
    used = [column for column in range(len(table.kinds)) if column not in table.index]
    if categories is None:
        layout = laid_out(table, used, (), ())
    else:
        declared = {_position(column, table) for column in categories}
        layout = laid_out(table, used, declared, (Kind.TEXT, Kind.CATEGORY, Kind.ORDERED))
    return encoded(table, layout, used, missing)


def as_points(data: Any) -> Floats:
    """A new array of what a user passed, in which every cell must be a number."""
    return whole(frames.typed(data)).points


def as_new_rows(data: Any, columns: Columns, *, missing: bool = False, sparse: bool = False) -> Any:
    """More rows of a table with these ``columns``. A flat sequence is one row, or else the one column."""
    if sparse and is_sparse(data):
        if data.shape[1] != columns.width:
            raise ValueError(f"the new points have {data.shape[1]} columns, and need {columns.width}")
        return as_sparse(data)
    layout = columns.layout
    table = frames.typed(data, flat_is_row=len(layout.names) > 1)
    if not layout.has_header and sorted(table.header or ()) == sorted(map(str, layout.used)):
        positions = [table.names.index(str(column)) for column in layout.used]  # As pandas numbers them.
    else:
        positions = layout.positions_in(table)
    return encoded(table, layout, positions, missing).points


def laid_out(
    table: TypedTable, used: list[int], declared: Collection[int], coded: Collection[Kind]
) -> Layout:
    """With the ``declared`` columns as categories, and also those of the ``coded`` kinds."""
    layout = Layout(table.names, used, {}, table.header is not None)
    for column in used:
        name, kind = table.names[column], table.kinds[column]
        if kind == Kind.VECTORS:
            layout.vectors[name] = max(vectors.lengths(table, column)[0], 1)
        elif kind == Kind.ORDERED and kind in coded and column not in declared:
            layout.orders[name] = list(map(levels.spelling, table.cells(column).dtype.categories))
        elif kind != Kind.NESTED and (kind in coded or column in declared):
            layout.categories[name] = []
    return layout


def encoded(table: TypedTable, like: Layout, positions: list[int], missing: bool = True) -> Selection:
    """The columns at ``positions``, read as those used in ``like``. A new level gets the next code."""
    layout = Layout(table.names, positions, {}, table.header is not None)
    if like.categories or like.orders or like.vectors:
        pairs = zip(positions, like.used_names, strict=True)
        parts = [_coordinates(table, column, name, like, layout) for column, name in pairs]
        points = np.column_stack(parts)
    else:
        points = table.matrix(positions)
    _check_finite(points, table, layout, missing)
    return Selection(
        points, layout, notes=[note for column in positions for note in table.notes.get(column, ())]
    )


def _coordinates(table: TypedTable, column: int, name: str, like: Layout, layout: Layout) -> Floats:
    """One ``column``, read as the one with this ``name`` in ``like``, and recorded in ``layout``."""
    own_name = table.names[column]
    if name in like.vectors:
        layout.vectors[own_name] = like.vectors[name]
        return vectors.entries(table, column, like.vectors[name])
    if name in like.categories:
        codes, layout.categories[own_name] = table.codes(column, like.categories[name])
        return codes
    if name not in like.orders:
        return table.matrix([column])
    order = layout.orders[own_name] = like.orders[name]
    codes, found = table.codes(column, order)
    if levels.WITHHELD in order:  # Any level that is not known may be that one.
        return np.where(codes < len(order), codes, np.nan)
    if len(found) > len(order):
        row = int(np.argmax(codes == len(order)))
        raise table.refusal(
            row, column, f"{found[len(order)]!r}, which has no place among the ordered levels"
        )
    return codes


def _position(column: int | str, table: TypedTable) -> int:
    width = len(table.kinds)
    if isinstance(column, str):
        if column not in (table.header or ()):
            raise ValueError(f"X has no column named {column!r}")
        return table.names.index(column)
    if not -width <= column < width:
        raise ValueError(f"X has no column {column}: it has {width}, counted from 0")
    return int(column) % width


def _check_finite(points: Floats, table: TypedTable, layout: Layout, missing: bool) -> None:
    for block in blocks(*points.shape):
        refused = np.isinf(points[block]) if missing else ~np.isfinite(points[block])
        if refused.any():
            row, place = np.argwhere(refused)[0] + (block.start, 0)
            column = np.repeat(layout.used, layout.widths)[place]
            if np.isinf(points[row, place]):
                raise table.refusal(row, column, "infinity")
            raise table.refusal(row, column, "a missing value or NaN", _GAP_ADVICE)
