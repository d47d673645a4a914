"""Decides which columns are coordinates."""

import unicodedata
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from permclust.tables import identifiers
from permclust.tables.grid import listed, written
from permclust.tables.numbers import Values, are_whole
from permclust.tables.table import Layout, ReadOptions

#: The days from 2000 to 2030, as a spreadsheet numbers them.
_FIRST_SERIAL_DATE, _LAST_SERIAL_DATE = 36526, 47848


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
    if not wanted:
        return []
    exact = {name: position for position, name in enumerate(names)}
    folded = {_fold(name): position for name, position in reversed(exact.items())}
    positions = []
    for entry in map(str, wanted):
        for name in [entry] if _fold(entry) in folded else entry.split(","):
            if name in exact:
                positions.append(exact[name])
            elif _fold(name) in folded:
                positions.append(folded[_fold(name)])
            elif name.strip().isdecimal() and 1 <= int(name) <= len(names):
                positions.append(int(name) - 1)
            else:
                raise ValueError(f"there is no column {name!r}. The columns are {listed(names)}")
    return list(dict.fromkeys(positions))


def weights_in(options: ReadOptions, names: list[str]) -> list[int]:
    """The position of the column of weights, in a list that is empty if none is named."""
    found = [] if options.weights is None else find([options.weights], names)
    if len(found) > 1:
        raise ValueError(f"--weights takes one column, not {options.weights!r}")
    return found


def _fold(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()


def choose(
    values: Values, names: list[str], header: list[str] | None, options: ReadOptions, like: Layout | None
) -> tuple[list[int], dict[str, str]]:
    """The columns to use, and the reason for leaving out each other one."""
    kinds = values.kinds
    excluded = dict.fromkeys(find(options.exclude, names), "excluded")
    excluded |= dict.fromkeys(weights_in(options, names), "the weights")
    reasons = {column: kind for column, kind in enumerate(kinds) if kind != "numbers"} | excluded
    if like is not None:
        used = _matching(like, names, header is not None, kinds)
    elif options.columns:
        chosen = find(options.columns, names)
        used = [column for column in chosen if column not in excluded and kinds[column] != "empty"]
    else:
        numeric = [column for column in range(len(names)) if column not in reasons]
        reasons |= _not_quantities(values, numeric, header, options.matrix)
        used = [column for column in numeric if column not in reasons]

    unused = sorted(set(range(len(names))) - set(used))
    # The blank column that a separator at the end of each line makes is not worth a mention.
    unused = [column for column in unused if kinds[column] != "empty" or (header and header[column].strip())]
    left_out = {names[column]: reasons.get(column, "not chosen") for column in unused}
    if not used:
        why = listed([f"{name} ({reason})" for name, reason in left_out.items()])
        raise ValueError(
            f"no column holds coordinates: {why}. "
            "Choose some with --columns, or check --delimiter and --encoding"
        )
    return used, left_out


def _matching(like: Layout, names: list[str], has_header: bool, kinds: list[str]) -> list[int]:
    """The columns that correspond to those used in ``like``: by name where both files have names."""
    if has_header and like.has_header:
        present = set(map(_fold, names))
        for name in like.columns:
            if _fold(name) not in present:
                raise ValueError(f"there is no column {name!r}, which the clusters were found on")
        used = find(like.columns, names)
        if len(used) < len(like.used):
            raise ValueError(f"it lacks one of the columns {listed(like.columns)}")
        return used
    if len(names) == len(like.names):
        return list(like.used)
    # Otherwise the file must hold just the columns that were used, in their order, and perhaps some text.
    numeric = [column for column, kind in enumerate(kinds) if kind == "numbers"]
    candidates = range(len(names)) if len(names) == len(like.used) else numeric
    if len(candidates) != len(like.used):
        raise ValueError(f"it has {len(numeric)} numeric columns, but the clusters have {len(like.used)}")
    place = dict(zip(sorted(like.used), candidates, strict=True))
    return [place[column] for column in like.used]


def _not_quantities(
    values: Values, numeric: list[int], header: list[str] | None, is_matrix: bool
) -> dict[int, str]:
    """The reason why each of some ``numeric`` columns is no coordinate."""
    faults = values.read(numeric)
    matrix = values.matrix
    whole = are_whole(matrix)
    reasons = {}
    for column in numeric:
        if header and whole[column] and (reason := identifiers.by_name(header[column], matrix[:, column])):
            reasons[column] = reason
    rest = [column for column in numeric if column not in reasons]
    if is_matrix and len(rest) == len(matrix):
        return reasons

    guesses = {}
    for column in rest:
        name = header[column].strip() if header else None
        cells = matrix[:, column]
        if name == "" and 2 * np.isnan(cells).sum() > len(cells):
            guesses[column] = "stray cells"
        elif whole[column] and column not in faults:
            least = np.fmin(cells, np.inf).argmin()  # fmin turns NaN into infinity.
            smallest = written(values.row(int(least)).cell(column))
            if reason := identifiers.by_values(name, cells, smallest, is_first=column == rest[0]):
                guesses[column] = reason
    # A guess never takes the last columns.
    return reasons | guesses if len(guesses) < len(rest) else reasons


def date_notes(names: list[str], points: NDArray[np.float64]) -> list[str]:
    """A note for each column of whole numbers that a spreadsheet would show as recent days."""
    least, greatest = np.fmin.reduce(points), np.fmax.reduce(points)
    in_range = (least >= _FIRST_SERIAL_DATE) & (greatest <= _LAST_SERIAL_DATE)
    return [
        f"Column {names[column]!r} may hold dates as a spreadsheet's serial numbers; if so, use --exclude."
        for column in np.flatnonzero(in_range)
        if are_whole(points[:, column])
    ]
