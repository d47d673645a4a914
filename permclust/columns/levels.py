"""The levels of a category. They are matched by value, so 10 is "10.0", and True is "true" or 1."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from permclust._support.arrays import Floats

_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-][0-9]{1,3})?")
_TRUTH_VALUES = {"false": Decimal(0), "true": Decimal(1)}
#: What a saved model calls a level that is too rare to be named.
WITHHELD = "(rare)"
FEW_CODES = 10  # Text may well spell this many numbers and still be a category, such as a rating.


def codes(cells: Any, known: Sequence[str]) -> tuple[Floats, list[str]]:
    """Each cell as the position of its level, or NaN; and the levels: the ``known``, then others in order."""
    import pandas as pd

    positions, different = pd.factorize(cells)
    spellings = list(map(spelling, different))
    levels = list(known)
    code_of = {level: code for code, level in enumerate(levels)}
    code_of_value = {_value(level): code for level, code in reversed(code_of.items())}
    for text in sorted(set(spellings).difference(levels)):
        code_of[text] = code_of_value.setdefault(_value(text), len(levels))
        if code_of[text] == len(levels):
            levels.append(text)
    return np.array([*map(code_of.get, spellings), np.nan])[positions], levels  # A missing cell is at -1.


def spelling(cell: Any) -> str:
    """The name of a cell's level."""
    if isinstance(cell, float | np.floating) and cell.is_integer():
        return str(int(cell))
    return cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)


def are_measurements(levels: Sequence[str]) -> bool:
    """Whether these levels of a column of text are too many numbers to be codes."""
    n_numbers = sum(_NUMBER.fullmatch(level.strip()) is not None for level in levels)
    return n_numbers > max(FEW_CODES, len(levels) / 2)


def _value(level: str) -> Decimal | str:
    text = unicodedata.normalize("NFC", level.strip())
    return Decimal(text) if _NUMBER.fullmatch(text) else _TRUTH_VALUES.get(text.lower(), text)
