"""What a cell holds: a number, however it is spelt, a word, or the lack of a number."""

import math
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from permclust.tables.grid import Cell, Formula

#: What stands for a missing value in any column.
MISSING = ("", "?", "NA", "N/A", "n/a", "NaN", "nan", "<NA>", "#N/A", "NULL", "null", "\\N")
#: Among numbers, so do these, in either case. In a category they may be levels.
MISSING_NUMBER = {*map(str.lower, MISSING), "-", "--", "–", "—", ".", "n.a.", "-nan", "none", "missing"}
#: Infinity, and a spreadsheet's errors such as #DIV/0!.
_FAILED_NUMBER = re.compile(r"[+-]?(inf|infinity|∞)|#[a-z/0]+[!?]|#{3,}", re.I)
_MISTYPED_NUMBER = re.compile(r"[+-]?\d[\d.,]*+\D?[\d.,]*|\D\d*[.,]\d+")
# The usual case: digits and a decimal point that cannot be one between thousands.
_PLAIN = re.compile(r"-?[0-9]{1,99}\.([0-9]{1,2}|[0-9]{4,})")
_SIGNS = str.maketrans("−–’", "--'")
_CURRENCY = r"[A-Z]{0,2}[$€£¥₹₩₽₺]"
_AROUND = re.compile(
    rf"(?P<sign>[+-]?) ?(?P<before>{_CURRENCY})? ?(?P<inner>[+-]?)(?P<open>\()?"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?\.?)(?:(?:[eE]|D(?=[+-]))(?P<power>[+-]?[0-9]{1,4}))?"
    rf"(?(open)\))(?P<minus>-?) ?(?P<after>%|{_CURRENCY})?"
)
# Thousands are set apart in threes, or in the Indian way: 12,34,567.
_DIGITS = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}([,' ])(\d{3}\2)*\d{3}|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?"),
    ",": re.compile(r"(\d*|[1-9]\d{0,2}([.' ])(\d{3}\2)*\d{3})(,\d*)?"),
}


class Number(NamedTuple):
    """A cell's value under each decimal mark that makes sense of it, and its currency or percent sign."""

    values: dict[str, float]
    unit: str = ""


@lru_cache(maxsize=2048, typed=True)  # The first rows are looked at several times.
def parse(cell: Cell) -> Number | None:
    """The finite number in ``cell``, or None."""
    if not isinstance(cell, str):
        return Number({".": cell, ",": cell}) if math.isfinite(cell) else None
    text = cell.strip()
    if _PLAIN.fullmatch(text):
        return Number({".": float(text)})
    if text.isascii() and text.isdecimal() and len(text) < 99:
        return Number(dict.fromkeys(".,", float(text)))
    if not text.isascii():
        if any(unicodedata.category(character) == "No" for character in text):
            return None  # Normalising would turn 10² into 102.
        text = unicodedata.normalize("NFKC", text).translate(_SIGNS)
    if text.startswith("(") and text.endswith(")"):
        text = "-" + text[1:-1]
    match = _AROUND.fullmatch(text)
    if not match:
        return None
    sign = match["sign"] + match["inner"] + match["minus"]
    if match["open"]:
        sign += "-"
    if len(sign) > 1:
        return None
    unit = match["before"] or match["after"] or ""
    power = int(match["power"] or 0)
    if unit == "%":
        power -= 2
    values = {}
    for mark, pattern in _DIGITS.items():
        if pattern.fullmatch(match["digits"]):
            whole, _, fraction = match["digits"].partition(mark)
            value = float(f"{sign}{re.sub('[^0-9]', '', whole)}.{fraction}e{power}")
            if math.isfinite(value):
                values[mark] = value
    return Number(values, unit) if values else None


def is_missing(cell: Cell) -> bool:
    """Whether ``cell`` is empty, or one of the words that stand where a number is lacking."""
    text = str(cell).strip()
    return text.lower() in MISSING_NUMBER and text != "Na"  # That one names a column of sodium.


def is_number(cell: Cell) -> bool:
    """Whether ``cell`` is a number, or a formula that stands for one."""
    return isinstance(cell, Formula) or parse(cell) is not None


def is_word(cell: Cell) -> bool:
    """Whether ``cell`` is text: not a number, and not the lack or the failure of one."""
    return not (is_missing(cell) or is_number(cell) or _FAILED_NUMBER.fullmatch(str(cell).strip()))


class Census(NamedTuple):
    """How many cells are numbers, words, and signs of a number that is lacking, such as NA or #DIV/0!."""

    numbers: int
    words: int
    lacking: int

    @property
    def may_be_point(self) -> bool:
        """Whether there is a number, or a sign that there should be one."""
        return self.numbers + self.lacking > 0


def census(cells: Iterable[Cell]) -> Census:
    """Count the filled cells by kind. A lone word that is nearly a number, like 1.o, is a lacking number."""
    filled = [cell for cell in cells if cell != ""]
    n_numbers = sum(map(is_number, filled))
    words = list(filter(is_word, filled))
    if len(words) == 1 and _MISTYPED_NUMBER.fullmatch(str(words[0])):
        words.clear()
    return Census(n_numbers, len(words), len(filled) - n_numbers - len(words))
