"""Keeps a user's text from being run as a formula when a spreadsheet opens our CSV."""

import re
from typing import TypeVar

T = TypeVar("T")

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@]")
_SIGNED_NUMBER = re.compile(r"\s*[+-][$€£¥]?([.,]?\d[\d.,'’\s]*([eE][+-]?\d+)?[%$€£¥]?)?\s*")


def as_text(cell: T) -> T | str:
    """``cell``, behind an apostrophe if it is text that a spreadsheet would take for a formula.

    Signed numbers, a lone sign and values that are not text come back as they are.
    """
    if isinstance(cell, str) and _FORMULA.match(cell) and not _SIGNED_NUMBER.fullmatch(cell):
        return "'" + cell
    return cell
