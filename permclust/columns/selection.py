"""Decides which columns are coordinates, for the estimator and the command alike."""

from collections.abc import Sequence
from dataclasses import replace

from permclust._support.words import listed
from permclust.columns import identifiers, levels, vectors
from permclust.columns.layout import Layout, folded
from permclust.columns.points import Selection, encoded, laid_out, whole
from permclust.columns.table import Kind, TypedTable, are_all_missing

_MEASURED = (Kind.NUMBERS, Kind.VECTORS)
_CATEGORICAL = (Kind.TEXT, Kind.CATEGORY, Kind.ORDERED)
#: What is a category if the user names it.
_CODED = (*_CATEGORICAL, Kind.DATES, Kind.WITH_UNIT)


def select(
    table: TypedTable,
    *,
    uses_text: bool,
    chosen: Sequence[int] = (),
    declared: Sequence[int] = (),
    excluded: dict[int, str] | None = None,
    is_matrix: bool = False,
) -> Selection:
    """The points in ``table``.

    Parameters
    ----------
    uses_text
        Whether text and categories are used without being asked for.
    chosen, declared
        The columns to use, if the user says; and those to use as categories besides.
    excluded
        The reason for each column that the user does not want.
    is_matrix
        Whether a square of numbers holds distances, and is used whole.
    """
    asked = dict.fromkeys([*(chosen or range(len(table.kinds))), *declared])
    reasons = dict(excluded or {})
    candidates = [column for column in asked if column not in reasons]
    reasons |= {column: Kind.EMPTY.value for column in candidates if _is_empty(table, column)}
    if not chosen:
        others = [column for column in candidates if column not in reasons and column not in declared]
        reasons |= _unwanted(table, others, uses_text, is_matrix)
    used = [column for column in candidates if column not in reasons]
    left_out = _accounted_for(table, used, reasons)
    if not used:
        why = listed([f"{name} ({reason})" for name, reason in left_out.items()])
        advice = "" if uses_text else ". Choose some with --columns, or check --delimiter and --encoding"
        raise ValueError(f"no column holds coordinates: {why}{advice}")

    layout = laid_out(table, used, declared, _CODED)
    for column in used:
        if column not in declared and _holds_numbers_as_text(table, column):
            del layout.categories[table.names[column]]
    return replace(encoded(table, layout, used), left_out=left_out)


def select_in_frame(table: TypedTable, excluded: dict[int, str] | None = None) -> Selection:
    """The points in a frame, with a note on what is left out. Of an array, every column is meant."""
    if table.header is None:
        for column in range(len(table.kinds)):
            _holds_numbers_as_text(table, column)
        return whole(table, categories=(), missing=True)
    selection = select(table, uses_text=True, excluded=excluded)
    reasons = [f"{name!r} ({reason})" for name, reason in selection.left_out.items()]
    return replace(selection, notes=[f"Left out {listed(reasons)}."] if reasons else [])


def select_like(table: TypedTable, like: Layout) -> Selection:
    """The points in the columns of ``table`` that were used in another."""
    used = like.positions_in(table)
    return replace(encoded(table, like, used), left_out=_accounted_for(table, used, {}))


def _accounted_for(table: TypedTable, used: list[int], reasons: dict[int, str]) -> dict[str, str]:
    """By name, the reason for leaving out each column that is not ``used``."""
    left_out = {}
    for column in sorted(set(range(len(table.kinds))).difference(used)):
        kind = table.kinds[column]
        reason = reasons.get(column, "not chosen" if kind in _MEASURED else kind.value)
        # The blank column that a separator at the end of each line makes is not worth a mention.
        if reason != Kind.EMPTY or (table.header and table.header[column].strip()):
            left_out[table.names[column]] = reason
    return left_out


def find(wanted: Sequence[str], names: list[str]) -> list[int]:
    """The positions of columns given by name or by number. One entry may list several, with commas."""
    if not wanted:
        return []
    exact = {name: position for position, name in enumerate(names)}
    loose = {folded(name): position for name, position in reversed(exact.items())}
    positions = []
    for entry in map(str, wanted):
        for name in [entry] if folded(entry) in loose else entry.split(","):
            if name in exact:
                positions.append(exact[name])
            elif folded(name) in loose:
                positions.append(loose[folded(name)])
            elif name.strip().isdecimal() and 1 <= int(name) <= len(names):
                positions.append(int(name) - 1)
            else:
                raise ValueError(f"there is no column {name!r}. The columns are {listed(names)}")
    return list(dict.fromkeys(positions))


def amounts_in(table: TypedTable, wanted: str, role: str) -> int:
    """The position of the one column of numbers that holds the weights or the loads, as ``role`` says."""
    column, *others = find([wanted], table.names)
    if others:
        raise ValueError(f"--{role} takes one column, not {wanted!r}")
    if table.kinds[column] != Kind.NUMBERS:
        raise ValueError(
            f"the {role} must be numbers, but column {table.names[column]!r} is {table.kinds[column]}"
        )
    return column


def _is_empty(table: TypedTable, column: int) -> bool:
    if table.kinds[column] != Kind.NUMBERS:
        return table.kinds[column] == Kind.EMPTY
    return are_all_missing(table.numbers(column))


def _unwanted(table: TypedTable, columns: list[int], uses_text: bool, is_matrix: bool) -> dict[int, str]:
    """The reason for each of some ``columns`` that is no coordinate unless the user asks for it."""
    wanted = _MEASURED + _CATEGORICAL if uses_text else _MEASURED
    reasons = {}
    for column in columns:
        kind = table.kinds[column]
        if column in table.index:
            reasons[column] = "an index"
        elif kind not in wanted:
            reasons[column] = kind.value
        elif kind == Kind.VECTORS and vectors.are_lists_of_ids(table, column):
            reasons[column] = Kind.NESTED.value
        elif reason := identifiers.by_name(table, column):
            reasons[column] = reason
    rest = [column for column in columns if column not in reasons]
    if is_matrix and len(rest) == table.n_rows:
        return reasons
    guesses = {column: identifiers.by_values(table, column, is_first=column == rest[0]) for column in rest}
    guesses = {column: guess for column, guess in guesses.items() if guess}
    return reasons | guesses if len(guesses) < len(rest) else reasons  # A guess never takes the last columns.


def _holds_numbers_as_text(table: TypedTable, column: int) -> bool:
    """In a frame that is refused, since it is easily put right, and a misspelt number may be the cause."""
    if table.kinds[column] != Kind.TEXT or not levels.are_measurements(table.codes(column, ())[1]):
        return False
    if table.lines is None:
        raise ValueError(
            f"column {table.label(column)} holds numbers as text, perhaps because one is misspelt; "
            "convert it to numbers or, if they are codes, to pandas' category type"
        )
    return True
