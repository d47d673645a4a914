"""What is remembered of a table's columns, so that new rows are read in the same way."""

from collections import Counter
from dataclasses import dataclass, field

_MOST_LISTED = 5


@dataclass(frozen=True)
class Columns:
    """The columns of checked data.

    Attributes
    ----------
    width
        How many there are.
    names
        Their names, if the data had any.
    levels
        For the position of each column of categories, its levels. A cell holds the number of its level.
    """

    width: int
    names: tuple[str, ...] | None = None
    levels: dict[int, tuple[str, ...]] = field(default_factory=dict)

    def label(self, position: int) -> str:
        """A column as messages call it."""
        return str(position) if self.names is None else repr(self.names[position])

    def position(self, column: int | str) -> int:
        """The position of a column that is given by name or by position."""
        if isinstance(column, str):
            return _positions((column,), self.names or (), "X")[0]
        if not -self.width <= column < self.width:
            raise ValueError(f"X has no column {column}: it has {self.width}, counted from 0")
        return int(column) % self.width

    def positions_in(self, names: tuple[str, ...] | None) -> list[int] | None:
        """Where these columns are among those of new rows. None means that they are taken in order."""
        if names is None or names == self.names:
            return None
        wanted = self.names or tuple(map(str, range(self.width)))
        if self.names is None and set(names) != set(wanted):
            return None
        return _positions(wanted, names, "the new data")


def _positions(wanted: tuple[str, ...], names: tuple[str, ...], owner: str) -> list[int]:
    found, asked = Counter(names), Counter(wanted)
    if absent := [name for name in wanted if not found[name]]:
        others = [name for name in names if not asked[name]]
        instead = f", but has {_listed(others)}" if others else ""
        raise ValueError(f"{owner} has no column named {_listed(absent)}{instead}")
    if repeated := [name for name in asked if found[name] > 1 or asked[name] > 1]:
        raise ValueError(f"columns cannot be matched by name, as several are named {_listed(repeated)}")
    position_of = {name: position for position, name in enumerate(names)}
    return [position_of[name] for name in wanted]


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_LISTED:,} more" if len(names) > _MOST_LISTED else ""
    return ", ".join(map(repr, names[:_MOST_LISTED])) + more
