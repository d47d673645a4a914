"""What is remembered of a table's columns, so that new rows are read in the same way."""

import unicodedata
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from permclust._support.arrays import Floats
from permclust._support.words import listed
from permclust.columns.table import Kind, TypedTable, distinct

_MOST_LISTED = 5


@dataclass(frozen=True)
class Layout:
    """Which columns of a table are used, and how each becomes numbers.

    It can be stored as ``dataclasses.asdict(layout)`` in JSON, and restored by ``Layout(**stored)``.

    Attributes
    ----------
    names
        A distinct name for every column of the table.
    used
        The positions of the columns that are coordinates.
    categories, orders
        By name, the levels of each used category, and of each ordered one. A cell is its level's position.
    has_header
        Whether the names came from the table, so that another's columns can be matched by them.
    vectors
        By name, the length of the vectors in each used column that holds some.
    """

    names: list[str]
    used: list[int]
    categories: dict[str, list[str]]
    has_header: bool
    orders: dict[str, list[str]] = field(default_factory=dict)
    vectors: dict[str, int] = field(default_factory=dict)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A released pickle lacks the fields that have defaults."""
        vars(self).update({"orders": {}, "vectors": {}} | state)

    @property
    def used_names(self) -> list[str]:
        """The names of the columns that are used."""
        return [self.names[column] for column in self.used]

    @property
    def widths(self) -> list[int]:
        """How many coordinates each used column gives."""
        return [self.vectors.get(name, 1) for name in self.used_names]

    @property
    def columns(self) -> list[str]:
        """The names of the coordinates. A column of vectors gives one for each entry."""
        names = []
        for name in self.used_names:
            names += [f"{name}[{i}]" for i in range(self.vectors[name])] if name in self.vectors else [name]
        return names

    def of_the_used(self) -> Self:
        """The layout of a table that has only the columns that are used."""
        return replace(self, names=self.used_names, used=list(range(len(self.used))))

    def spread(self, points: Floats) -> Floats:
        """``points`` in the table's own order of columns, with NaN in those that are not used."""
        parts = dict(zip(self.used, np.split(points, np.cumsum(self.widths)[:-1], axis=1), strict=True))
        unused = np.full((len(points), 1), np.nan)
        return np.hstack([parts.get(column, unused) for column in range(len(self.names))])

    def positions_in(self, table: TypedTable) -> list[int]:
        """Where the used columns are in another ``table``: by name if both have names, or else in order."""
        if self.has_header and table.header is not None:
            return self.used if table.names == self.names else _named(self.used_names, table)
        width = len(table.kinds)
        if width == len(self.names):
            return self.used
        # Otherwise it must hold just the columns that were used, in their order, and perhaps some text.
        numeric = [column for column, kind in enumerate(table.kinds) if kind == Kind.NUMBERS]
        candidates = range(width) if width == len(self.used) else numeric
        if len(candidates) != len(self.used):
            raise ValueError(f"the new points have {width} columns, and need {len(self.used)}")
        place = dict(zip(sorted(self.used), candidates, strict=True))
        return [place[column] for column in self.used]


@dataclass(frozen=True)
class Columns:
    """The coordinates of checked data.

    Attributes
    ----------
    width, names
        How many there are, and their names if the data had any.
    levels
        For the position of each category, its levels. A cell holds the position of its level.
    source
        The table that they were taken from, unless they are simply its columns.
    """

    width: int
    names: tuple[str, ...] | None = None
    levels: dict[int, tuple[str, ...]] = field(default_factory=dict)
    source: Layout | None = None

    @classmethod
    def of(cls, layout: Layout) -> Self:
        """The coordinates that a table with this ``layout`` gives."""
        names, categories = layout.columns, layout.categories
        levels = {place: tuple(categories[name]) for place, name in enumerate(names) if name in categories}
        source = None if names == layout.names and not layout.orders else layout
        return cls(len(names), tuple(names) if layout.has_header else None, levels, source)

    @property
    def layout(self) -> Layout:
        """How to read new rows."""
        if self.source is not None:
            return self.source
        names = distinct(self.names or [""] * self.width)
        categories = {names[position]: list(levels) for position, levels in self.levels.items()}
        return Layout(names, list(range(self.width)), categories, self.names is not None)

    def label(self, position: int) -> str:
        """A column as messages call it."""
        return str(position) if self.names is None else repr(self.names[position])


def folded(name: str) -> str:
    """A name without the differences that typing it, or saving it in a file again, may make."""
    return unicodedata.normalize("NFKC", name).strip().casefold()


def _named(wanted: list[str], table: TypedTable) -> list[int]:
    """The positions of the ``wanted`` columns. Only in a file may their letter case differ."""
    position_of = {name: position for position, name in enumerate(table.names)}
    if table.lines is not None:
        spare = {folded(name): position_of[name] for name in sorted(position_of.keys() - wanted)}
        for name in wanted:
            if name not in position_of and folded(name) in spare:
                position_of[name] = spare.pop(folded(name))
    if absent := [repr(name) for name in wanted if name not in position_of]:
        others = list(map(repr, sorted(position_of.keys() - wanted)))
        instead = f", but has {listed(others, _MOST_LISTED)}" if others else ""
        raise ValueError(f"the new data has no column named {listed(absent, _MOST_LISTED)}{instead}")
    counts = Counter(table.header)
    for name in wanted:
        if counts[name] > 1 and table.lines is None:
            raise ValueError(f"columns cannot be matched by name, as several are named {name!r}")
    return [position_of[name] for name in wanted]
