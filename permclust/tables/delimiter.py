"""Finds the delimiter: the character that sets the most digits apart as numbers."""

import re
from collections.abc import Iterable
from itertools import islice

from permclust.tables.cells import parse

#: A file with one column is split at a character that it does not hold.
NO_DELIMITER = "\x1f"
#: In order of preference. A comma comes last, since it may be part of a number.
_CANDIDATES = "\t;|,"
_NAMED = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_ONE_NUMBER = re.compile(r"-?\d+(,\d+([eE][+-]?\d+)?)?")
#: How much of the file is looked at: lines, the rows among them, and the characters of each.
_HEAD_LINES, _SAMPLE_ROWS, _SAMPLE_CHARACTERS = 200, 9, 2000


def named(delimiter: str) -> str:
    """The character that a user's ``--delimiter`` stands for."""
    delimiter = _NAMED.get(delimiter, delimiter)
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise ValueError(f"--delimiter must be one character, 'tab' or 'space', not {delimiter!r}")
    return delimiter


def find_delimiter(text: str, decimal: str | None, notes: list[str]) -> str:
    """The delimiter of ``text``, whose decimal mark the user may have given."""
    lines = _head(text)
    rows = [line for line in lines if _has_digit(line)] or lines
    start = max(0, (len(rows) - _SAMPLE_ROWS) // 2)  # The middle is clear of titles and footers.
    rows = [row[:_SAMPLE_CHARACTERS] for row in rows[start : start + _SAMPLE_ROWS]]

    candidates = [mark for mark in _CANDIDATES if _most(mark in row for row in rows)]
    if "," in candidates and _commas_are_in_numbers(lines, rows, decimal, notes):
        candidates.remove(",")
    scores = {mark: _digits_in_numbers(rows, mark) for mark in candidates}
    # Spaces also stand between words, so they compete only among numbers, or when nothing else works.
    if _most(" " in row for row in rows) and (
        _most(map(_is_spaced_numbers, rows)) or not any(scores.values())
    ):
        scores[" "] = _digits_in_numbers(rows, " ")
    return max(scores, key=scores.__getitem__, default=NO_DELIMITER)


def _head(text: str) -> list[str]:
    """The first lines, without comments, and with a 0 for whatever is in quotes."""
    head = [match[0] for match in islice(re.finditer(r".+", text), _HEAD_LINES)]
    bare = re.sub(r'"(?<![^\s,;|]")[^"]*(?:""[^"]*)*"', '"0"', "\n".join(head))
    lines = [line.strip(" ") for line in bare.split("\n") if line.strip()]
    # An id such as #12 starts a point, not a comment.
    return [line for line in lines if not re.match(r"```|#(?!\w*\d)", line)] or lines


def _has_digit(line: str) -> bool:
    return bool(re.search(r"\d", line))


def _most(answers: Iterable[bool]) -> bool:
    votes = list(answers)
    return any(votes) and 2 * sum(votes) >= len(votes)


def _digits_in_numbers(rows: list[str], delimiter: str) -> int:
    cells = [cell for row in rows for cell in row.split(None if delimiter == " " else delimiter)]
    return sum(sum(map(str.isdigit, cell)) for cell in cells if parse(cell.strip(' "')))


def _is_spaced_numbers(row: str) -> bool:
    """Whether ``row`` is two or more numbers with white space between them, perhaps after a name."""
    cells = row.split()
    if "\t" not in row and cells and re.fullmatch(r"[^\W\d][^,;|]*", cells[0]):
        del cells[0]
    return len(cells) > 1 and all(map(parse, cells))


def _commas_are_in_numbers(lines: list[str], rows: list[str], decimal: str | None, notes: list[str]) -> bool:
    """Lines like 1,5 are two columns, unless the user or the file gives reason to think that they are one."""
    if decimal == ",":
        return not any('"' in row for row in rows)
    if decimal == ".":
        return all(re.fullmatch(r"-?\d{1,3}(,\d{3})*", row) for row in rows)
    numbers = [line for line in lines if _ONE_NUMBER.fullmatch(line)]
    pairs = [line for line in numbers if "," in line]
    if not pairs:
        return False
    first = lines.index(numbers[0])
    if any("," in line for line in lines[:first][-1:]) or len(numbers) < sum(map(_has_digit, lines[first:])):
        return False  # There are two names above them, or rows among them that are not one number.
    one_name = first > 0
    zero_after_comma = any(re.search(r",0\d", pair) for pair in pairs)
    may_be_title = " " in lines[first - 1] and not zero_after_comma
    if one_name and not may_be_title:
        notes.append(f"Read {pairs[0]!r} as one number; --delimiter , makes it two.")
        return True
    if one_name or zero_after_comma or len(pairs) < len(numbers):
        raise ValueError(
            f"{pairs[0]!r} could be two numbers or one. Say which with --delimiter , (two), "
            "--decimal , (a fraction) or --decimal . (thousands)"
        )
    return False
