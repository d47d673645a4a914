"""Decides which columns are coordinates."""

import re
import unicodedata
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from permclust.tables.table import ReadOptions, Table

_ID = re.compile(r"(?i:(.*[\W_])?id|id[\W_].*|index|idx|row|no\.?|nr\.?|#|unnamed: \d+)|.*[a-z](Id|ID)")
_LABELS = re.compile(r"cluster(_\d+)?|class|label", re.I)


def distinct_names(header: Sequence[str] | None, width: int) -> list[str]:
    """A name for each column, by which messages and options can refer to it."""
    names: dict[str, None] = {}
    for position, cell in enumerate(header or [""] * width, 1):
        name = " ".join(cell.split()) or f"column {position}"
        while name in names:
            name += f" ({position})"
        names[name] = None
    return list(names)


def find(wanted: Sequence[str], names: list[str]) -> list[int]:
    """The positions of columns given by name or by number. One entry may list several, with commas."""
    folded = [_fold(name) for name in names]
    positions = []
    for entry in map(str, wanted):
        for name in [entry] if _fold(entry) in folded else entry.split(","):
            if name in names:
                positions.append(names.index(name))
            elif _fold(name) in folded:
                positions.append(folded.index(_fold(name)))
            elif name.strip().isdecimal() and 1 <= int(name) <= len(names):
                positions.append(int(name) - 1)
            else:
                raise ValueError(f"there is no column {name!r}. The columns are {listed(names)}")
    return list(dict.fromkeys(positions))


def matching(like: Table, names: list[str], has_header: bool, kinds: list[str]) -> list[int]:
    """The columns that correspond to those used in ``like``: by name where both files have names."""
    if has_header and like.header is not None:
        folded = [_fold(name) for name in names]
        for name in like.columns:
            if _fold(name) not in folded:
                raise ValueError(f"there is no column {name!r}, which the clusters were found on")
        return find(like.columns, names)
    numeric = [column for column, kind in enumerate(kinds) if kind == "numbers"]
    if len(names) == len(like.names):
        return like.used
    if len(numeric) == len(like.used):
        return [numeric[sorted(like.used).index(column)] for column in like.used]
    raise ValueError(f"it has {len(numeric)} numeric columns, but the clusters have {len(like.used)}")


def choose(
    names: list[str],
    header: list[str] | None,
    kinds: list[str],
    values: Callable[[int], NDArray[np.float64]],
    options: ReadOptions,
    like: Table | None,
) -> tuple[list[int], dict[str, str]]:
    """The columns to use, and the reason for leaving out each other one."""
    reasons = {column: kind for column, kind in enumerate(kinds) if kind != "numbers"}
    excluded = dict.fromkeys(find(options.exclude, names), "excluded")
    if like or options.columns:
        wanted = matching(like, names, header is not None, kinds) if like else find(options.columns, names)
        reasons = {c: reasons.get(c, "not chosen") for c in set(range(len(names))) - set(wanted)} | excluded
    else:
        wanted = list(range(len(names)))
        reasons |= excluded
        if header is not None:
            reasons |= {c: "an id" for c in wanted if c not in reasons and _is_id(names[c], values, c)}
        rest = [column for column in wanted if column not in reasons]
        if rest and not (options.matrix and len(rest) == len(values(rest[0]))):
            guesses = {c: r for c in rest if (r := _not_a_quantity(c, header, values(c), c == rest[0]))}
            reasons |= guesses if len(guesses) < len(rest) else {}
    used = [column for column in wanted if column not in reasons]
    if not used:
        why = listed([f"{names[column]} ({reason})" for column, reason in sorted(reasons.items())])
        raise ValueError(f"no column holds coordinates: {why}. Choose some with --columns")
    # The blank column that a separator at the end of each line makes is not worth a mention.
    blank = {c for c in reasons if kinds[c] == "empty" and not (header and header[c].strip())}
    return used, {names[c]: reasons[c] for c in sorted(reasons.keys() - blank)}


def _is_id(name: str, values: Callable[[int], NDArray[np.float64]], column: int) -> bool:
    if not _ID.fullmatch(name):
        return False
    try:
        numbers = values(column)
    except ValueError:
        return "id" in name.lower()  # Ids such as 17 and 17b may mix.
    # "No" or "index" may be a measurement, which would have fractions or repeat itself.
    return _whole(numbers) and ("id" in name.lower() or len(np.unique(numbers)) == len(numbers))


def _not_a_quantity(column: int, header: list[str] | None, values: NDArray[np.float64], first: bool) -> str:
    name = header[column].strip() if header else None
    counts = len(values) > 3 and values[0] in (0, 1) and values[1] == values[0] + 1
    if counts and (np.diff(values) == 1).all() and name not in ("x", "y", "z") and (header or first):
        return "counts the rows"
    if name == "" and first and _whole(values):
        return "an unnamed index"
    return "labels" if name and _LABELS.fullmatch(name) and _whole(values) else ""


def date_notes(names: list[str], points: NDArray[np.float64]) -> list[str]:
    """A note for each column of whole numbers that a spreadsheet would show as days from 2000 to 2030."""
    return [
        f"Column {name!r} may hold dates as a spreadsheet's serial numbers; if so, use --exclude."
        for name, values in zip(names, points.T, strict=True)
        if 36526 <= values[0] <= 47848 and values.min() >= 36526 and values.max() <= 47848 and _whole(values)
    ]


def _whole(values: NDArray[np.float64]) -> bool:
    return bool((values == np.round(values)).all())


def _fold(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()


def listed(items: Sequence[str], most: int = 30) -> str:
    """The first ``most`` items with commas, and how many more there are."""
    return ", ".join(items[:most]) + f" and {len(items) - most} more" * (len(items) > most)
