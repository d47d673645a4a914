"""Recognises columns of whole numbers that are not quantities."""

import re
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

_LABELS = re.compile(r"cluster(_\d+)?|class|label", re.I)
#: Written so, a number is a code: 02800, or +4915112345678. A shorter one, such as 07, may be an hour.
_WRITTEN_AS_CODE = re.compile(r"0\d{3,}|\+\d{9,}")
_LEAST_PHONE_NUMBER, _LEAST_SERIAL_NUMBER = 1_000_000, 10_000
#: The days from 1950 to 2050, as a spreadsheet numbers them.
_FIRST_DAY, _LAST_DAY = 18264, 55153
#: In fewer rows than this, a pattern in the values may be chance.
_FEWEST_ROWS = 4


def _all_differ(values: NDArray[np.float64]) -> bool:
    return len(np.unique(values, equal_nan=False)) == len(values)


def _are_serial_numbers(values: NDArray[np.float64]) -> bool:
    """Whether the values all differ, and have the same number of digits."""
    least, greatest = float(np.nanmin(values)), float(np.nanmax(values))
    same_length = len(f"{least:.0f}") == len(f"{greatest:.0f}")
    return (
        len(values) >= _FEWEST_ROWS and least >= _LEAST_SERIAL_NUMBER and same_length and _all_differ(values)
    )


def _are_phone_numbers(values: NDArray[np.float64]) -> bool:
    return float(np.nanmax(values)) >= _LEAST_PHONE_NUMBER


def _are_days(values: NDArray[np.float64]) -> bool:
    return _FIRST_DAY <= float(np.nanmin(values)) <= float(np.nanmax(values)) <= _LAST_DAY


#: A reason, the names that it applies to, and a test of the values if such a name may also be a quantity's.
#: Names are matched as lower-case words: "CustomerID" is "customer id", and "IDNumber" is "id number".
_NAMED: list[tuple[str, re.Pattern[str], Callable[[NDArray[np.float64]], bool] | None]] = [
    ("an id", re.compile(r"(.* )?id( (number|no|nr))?|id .*|(user|customer|patient|product|order)id"), None),
    ("an id", re.compile(r"index level \d"), None),
    ("a postcode", re.compile(r"(.* )?(zip|zip ?code|post ?code|postal ?code|plz)"), None),
    (
        "a phone number",
        re.compile(r"(.* )?(phone|telephone|telefon|tel|mobile|fax|contact) ?(number|no|nr|\d)?"),
        _are_phone_numbers,
    ),
    ("an id", re.compile(r"index|idx|row|no|nr|#|unnamed \d+"), _all_differ),
    ("an id", re.compile(r".* (number|no|nr|code)"), _are_serial_numbers),
    ("dates", re.compile(r"(.* )?(date|datum)( .*)?"), _are_days),
]


def by_name(name: str, values: NDArray[np.float64]) -> str:
    """Why a column of whole numbers with this name is no coordinate, or ""."""
    words = " ".join(re.findall(r"[A-Z]+(?![a-z])\d*|[A-Z]?[^\WA-Z_]+|#", name)).lower()
    for reason, pattern, test in _NAMED:
        if pattern.fullmatch(words) and (test is None or test(values)):
            return reason
    return ""


def by_values(name: str | None, values: NDArray[np.float64], smallest: str, is_first: bool) -> str:
    """Why these whole numbers are probably no coordinate, or "".

    ``name`` is None in a file with no header. ``smallest`` is the least value as it was written.
    """
    may_count = is_first if name is None else name not in ("x", "y", "z")
    if may_count and _counts(values):
        return "counts the rows"
    if name == "" and is_first:
        return "an unnamed index"
    if name and _LABELS.fullmatch(name):
        return "labels"
    if _WRITTEN_AS_CODE.fullmatch(smallest):
        return "a code"
    return ""


def _counts(values: NDArray[np.float64]) -> bool:
    """Whether the values are 0 to n - 1 or 1 to n, in any order."""
    least = values.min()
    spans_the_rows = least in (0, 1) and values.max() - least == len(values) - 1
    return len(values) >= _FEWEST_ROWS and spans_the_rows and _all_differ(values)
