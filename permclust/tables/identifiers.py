"""Recognises columns of whole numbers that are not quantities."""

import re

import numpy as np
from numpy.typing import NDArray

# These match a name's lower-case words: "CustomerID" is "customer id", and "IDNumber" is "id number".
_ID = re.compile(r"(.* )?id( (number|no|nr))?|id .*|(user|customer|patient|product|order)id|index level \d")
_POSTCODE = re.compile(r"(.* )?(zip|zip ?code|post ?code|postal ?code|plz)")
_PHONE = re.compile(r"(.* )?(phone|telephone|telefon|tel|mobile|fax|contact) ?(number|no|nr|\d)?")
_ROW_NUMBER = re.compile(r"index|idx|row|no|nr|#|unnamed \d+")
_SERIAL_NUMBER = re.compile(r".* (number|no|nr|code)")
_DATE = re.compile(r"(.* )?(date|datum)( .*)?")
_LABELS = re.compile(r"cluster(_\d+)?|class|label", re.I)
#: Written so, a number is a code: 02800, or +4915112345678. A shorter one, such as 07, may be an hour.
_WRITTEN_AS_CODE = re.compile(r"0\d{3,}|\+\d{9,}")
_PHONE_DIGITS, _SERIAL_DIGITS = 7, 5
#: The days from 1950 to 2050, as a spreadsheet numbers them.
_FIRST_DAY, _LAST_DAY = 18264, 55153
#: In fewer rows than this, a pattern in the values may be chance.
_FEWEST_ROWS = 4


def _words(name: str) -> str:
    return " ".join(re.findall(r"[A-Z]+(?![a-z])\d*|[A-Z]?[^\WA-Z_]+|#", name)).lower()


def by_name(name: str, values: NDArray[np.float64] | None) -> str:
    """Why a column with this name is no coordinate, or "". ``values`` is None if some are like 17b."""
    words = _words(name)
    if _ID.fullmatch(words):
        return "an id"
    if _POSTCODE.fullmatch(words):
        return "a postcode"
    if _PHONE.fullmatch(words) and (values is None or _digits(np.nanmax(values)) >= _PHONE_DIGITS):
        return "a phone number"
    if values is None:
        return ""
    # "No" or "index" may be a measurement, which would repeat itself.
    if _ROW_NUMBER.fullmatch(words) and _distinct(values):
        return "an id"
    if _SERIAL_NUMBER.fullmatch(words) and _are_serial_numbers(values):
        return "an id"
    if _DATE.fullmatch(words) and _FIRST_DAY <= np.nanmin(values) <= np.nanmax(values) <= _LAST_DAY:
        return "dates"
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
    if len(values) < _FEWEST_ROWS or values[-1] - values[0] != len(values) - 1:
        return False
    return values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def _are_serial_numbers(values: NDArray[np.float64]) -> bool:
    """Whether the values all differ, and have the same number of digits."""
    digits = _digits(np.nanmin(values))
    same_length = digits == _digits(np.nanmax(values))
    return len(values) >= _FEWEST_ROWS and digits >= _SERIAL_DIGITS and same_length and _distinct(values)


def _digits(value: float) -> int:
    return len(f"{abs(value):.0f}")


def _distinct(values: NDArray[np.float64]) -> bool:
    return len(np.unique(values, equal_nan=False)) == len(values)
