"""Recognises the columns that name a row, and do not measure it."""

import re
from collections.abc import Callable

import numpy as np

from permclust._support.arrays import Floats
from permclust.columns import levels
from permclust.columns.table import Kind, TypedTable

_LABELS = re.compile(r"cluster(_\d+)?|class|label", re.I)
_WORD = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[^\WA-Z_]+|#")
#: Written so, a number is a code: 02800, or +4915112345678. A shorter one, such as 07, may be an hour.
_WRITTEN_AS_CODE = re.compile(r"0\d{3,}|\+\d{9,}")
_LEAST_PHONE_NUMBER = 1_000_000
#: The days from 1950 to 2050, as a spreadsheet numbers them.
_FIRST_DAY, _LAST_DAY = 18264, 55153
#: In fewer rows than the first, a pattern may be chance. In fewer than the second, any counts may all differ.
_FEWEST_ROWS, _FEWEST_FOR_DISTINCT = 4, 10
_OWNERS = "(account|client|customer|employee|invoice|member|order|patient|product|record|row|serial|user)"


def _all_differ(values: Floats) -> bool:
    return len(np.unique(values, equal_nan=False)) == len(values)


def _are_serial_numbers(values: Floats) -> bool:
    same_length = len(f"{np.nanmin(values):.0f}") == len(f"{np.nanmax(values):.0f}")
    return len(values) >= (_FEWEST_ROWS if same_length else _FEWEST_FOR_DISTINCT) and _all_differ(values)


def _are_phone_numbers(values: Floats) -> bool:
    return float(np.nanmax(values)) >= _LEAST_PHONE_NUMBER


def _are_days(values: Floats) -> bool:
    return _FIRST_DAY <= float(np.nanmin(values)) <= float(np.nanmax(values)) <= _LAST_DAY


#: A reason, the `words` of the names that it applies to, and a test if such a name may also be a quantity's.
_NAMED: list[tuple[str, str, Callable[[Floats], bool] | None]] = [
    ("an id", rf"(.* )?id( (number|no|nr))?|id .*|{_OWNERS}id|index level \d", None),
    ("a postcode", r"(.* )?(zip|zip ?code|post ?code|postal ?code|plz)", None),
    (
        "a phone number",
        r"(.* )?(phone|telephone|telefon|tel|mobile|fax|contact) ?(number|no|nr|\d)?",
        _are_phone_numbers,
    ),
    ("an id", r"index|idx|row|row ?names?|no|nr|#|unnamed \d+", _all_differ),
    ("an id", rf"(.* |{_OWNERS})(number|num|no|nr|code|key|ref|#)|key", _are_serial_numbers),
    ("dates", r"(.* )?(date|datum)( .*)?", _are_days),
]
_ANY_NAMED = re.compile("|".join(pattern for _, pattern, _ in _NAMED))


def words(name: str) -> str:
    """A name as words in lower case: "CustomerID" and "customer_id" are both "customer id"."""
    return " ".join(_WORD.findall(name)).lower()


def are_whole(values: Floats) -> bool:
    """Whether the numbers that are present have no fractions."""
    return not float(values[0]) % 1 > 0 and not (np.floor(values) < values).any()


def by_name(table: TypedTable, column: int) -> str:
    """Why a column of whole numbers or text is no coordinate, given its name, or ""."""
    name, kind = words(table.header[column]) if table.header else "", table.kinds[column]
    if not _ANY_NAMED.fullmatch(name):
        return ""
    is_whole = kind == Kind.NUMBERS and are_whole(table.numbers(column))
    for reason, pattern, test in _NAMED:
        if not re.fullmatch(pattern, name):
            continue
        if is_whole and (test is None or test(table.numbers(column))):
            return reason
        if kind == Kind.TEXT and (test is None or _levels_all_differ(table, column)):
            return reason
    return ""


def by_values(table: TypedTable, column: int, is_first: bool) -> str:
    """Why a column is probably no coordinate, or ""."""
    if table.kinds[column] == Kind.TEXT:
        is_id = _levels_all_differ(table, column) and not levels.are_measurements(table.codes(column, ())[1])
        return "an id" if is_id else ""
    if table.kinds[column] != Kind.NUMBERS:
        return ""
    name, values = table.header[column].strip() if table.header else None, table.numbers(column)
    if name == "" and 2 * np.isnan(values).sum() > len(values):
        return "stray cells"
    if column in table.faults or not are_whole(values):
        return ""
    least = int(np.fmin(values, np.inf).argmin())  # fmin turns NaN into infinity.
    may_count = is_first if name is None else name not in ("x", "y", "z")
    if may_count and values[least] in (0, 1) and _are_consecutive(values, values[least]):
        return "counts the rows"
    if name == "" and is_first:
        return "an unnamed index"
    if name and _LABELS.fullmatch(name):
        return "labels"
    return "a code" if _WRITTEN_AS_CODE.fullmatch(table.spelling(least, column)) else ""


def _levels_all_differ(table: TypedTable, column: int) -> bool:
    return table.n_rows >= _FEWEST_ROWS and len(table.codes(column, ())[1]) == table.n_rows


def _are_consecutive(values: Floats, least: float) -> bool:
    """In any order."""
    return len(values) >= _FEWEST_ROWS and values.max() - least == len(values) - 1 and _all_differ(values)
