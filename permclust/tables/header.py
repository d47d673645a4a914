"""Finds where the points start: below titles, the header and a row of units.

A row that might be a damaged point stays a point, so that its bad cell gets named.
"""

import re
from collections import Counter
from dataclasses import dataclass

from permclust.tables.cells import is_mistyped, is_word, parse
from permclust.tables.grid import Formula, Grid, Row, skipped, written
from permclust.tables.numeric_header import numbers_are_names

#: The header is looked for in the rows down to the 30th that has a number, and in their first columns.
_HEAD_POINTS, _MOST_HEAD_ROWS, _HEAD_COLUMNS = 30, 10_000, 300
_COMMENT = re.compile(r"#(?![A-Z/0]+[!?]|N/A)|```")


@dataclass
class Top:
    """The top of a table: its first point's index, its width, its numeric columns so far, and its names."""

    start: int
    width: int
    numeric: list[int]
    header: list[str] | None = None


def find_top(grid: Grid, has_header: bool | None, notes: list[str]) -> Top:
    """Sort the first rows of ``grid`` into titles, header and points."""
    rows, top = _first_typical_point(grid)
    typical = top.start
    named = None if has_header is False else _row_of_names(rows[:typical], top, grid.delimiter)
    if named is None:
        while top.start and _may_be_point(rows[top.start - 1], top, has_header):
            top.start -= 1

    if has_header is None and numbers_are_names(rows[top.start :], top.numeric, may_ask=named is None):
        named = top.start
        notes.append(f"Took the numbers on line {rows[named].line} as column names; see --no-header.")
    elif has_header is None and not top.numeric:
        named = top.start
        notes.append(f"Took line {rows[named].line} as column names; see --no-header.")
    elif has_header and named is None:
        named = top.start
    if named is None:
        _refuse_narrow_header(rows, top, grid.delimiter)
        notes += skipped(rows[: top.start], "a title")
        return top

    top.start = named + 1
    if top.start < typical and _is_second_header(rows[top.start], top):
        if _groups(rows[named], rows[top.start], top):
            named += 1
        else:
            notes += skipped([rows[top.start]], "a second header row")
        top.start += 1
    notes += skipped(rows[:named], "a title")
    top.header = _header(rows, named, rows[typical:], top, grid.delimiter)
    top.width = len(top.header)
    return top


def _header(rows: list[Row], named: int, points: list[Row], top: Top, delimiter: str | None) -> list[str]:
    """A name, perhaps blank, for every column."""
    names = _names(rows[named], top, delimiter)
    if len(names) == top.width - 1 and points[0].cell(top.width - 1) != "":
        _refuse_unless_row_names(rows[named], points, top)
        names.insert(0, "")
    names += [""] * (top.width - len(names))
    upper = rows[named - 1]
    if named > 0 and len(upper.filled) > 1 and _groups(upper, rows[named], top):
        return [name or written(upper.cell(column)) for column, name in enumerate(names)]
    return names


def _first_typical_point(grid: Grid) -> tuple[list[Row], Top]:
    """The first rows, and the first of them to have a number wherever most rows have one."""
    rows: list[Row] = []
    patterns = []
    n_points = 0
    while n_points < _HEAD_POINTS and len(rows) < min(len(grid.lines), _MOST_HEAD_ROWS):
        rows.append(grid.row(len(rows)))
        cells = enumerate(rows[-1].cells[:_HEAD_COLUMNS])
        patterns.append(frozenset(i for i, cell in cells if isinstance(cell, Formula) or parse(cell)))
        n_points += bool(patterns[-1])
    counts = Counter(pattern for pattern in patterns if pattern)
    usual = max(counts, key=lambda pattern: (counts[pattern], len(pattern)), default=frozenset())
    typical = [index for index, pattern in enumerate(patterns) if pattern >= usual]
    width = Counter(len(rows[index].cells) for index in typical).most_common(1)[0][0]
    if not usual:  # In a table of text alone, only its width tells a title.
        typical = [index for index in typical if len(rows[index].cells) == width]
    return rows, Top(typical[0], width, sorted(usual))


def _is_comment(row: Row) -> bool:
    return bool(_COMMENT.match(written(row.cell(0))))


def _names(row: Row, top: Top, delimiter: str | None) -> list[str]:
    """The cells of a header, without the # that it may stand behind."""
    names = [written(cell) for cell in row.cells]
    if names[0] in ("#", "%") and delimiter == " " and len(names) != top.width:
        return names[1:]
    names[0] = re.sub(r"^\s*#+\s*(?=[^#\s])", "", names[0])
    return names


def _row_of_names(above: list[Row], top: Top, delimiter: str | None) -> int | None:
    """The row with the most distinct names. Of two equal rows the upper, unless it stands like a title."""
    best, best_rank = None, (0, False)
    for index, row in enumerate(above):
        names = [name.strip() for name in _names(row, top, delimiter)]
        if len(names) == top.width - 1 and (len(names) > 1 or delimiter == " ") and not _is_comment(row):
            names.insert(0, "")  # R writes no name above its row names.
        fits = len(names) == top.width
        may_differ = delimiter != " " and not _is_comment(row) and len(names) > max(top.numeric, default=0)
        if not (fits or may_differ) or not _are_names(Row(row.line, list(names)), top):
            continue
        rank = (len(set(names[: top.width]) - {""}), not _is_comment(row))
        if best is None or rank > best_rank or (rank == best_rank and _is_title_of(above[best], row)):
            best, best_rank = index, rank
    return best


def _are_names(row: Row, top: Top) -> bool:
    """Whether words outnumber numbers over the numeric columns, in a row that is not one lone title."""
    cells = [row.cell(column) for column in top.numeric]
    words = [cell for cell in cells if is_word(cell)]
    if len(words) <= sum(bool(parse(cell)) for cell in cells):
        return False
    if len(words) > 1:
        return True
    is_title = top.width > 1 and len(row.filled) == 1 and (row.filled == [0] or len(top.numeric) > 2)
    return not is_title and not is_mistyped(words[0])


def _is_title_of(upper: Row, lower: Row) -> bool:
    is_sentence = len(upper.filled) == 1 and " " in upper.text
    return is_sentence or _is_comment(upper) or lower.line > upper.line + 1


def _may_be_point(row: Row, top: Top, has_header: bool | None) -> bool:
    """Whether ``row`` has a number, or a sign that one is missing or mistyped, where points have one."""
    if _is_comment(row) or written(row.cell(0)).endswith(":"):
        return False
    cells = [row.cell(column) for column in top.numeric]
    if any(cell != "" and (not is_word(cell) or is_mistyped(cell)) for cell in cells):
        return len(row.cells) == top.width or not is_word(row.cell(0))
    return has_header is False and len(row.filled) == top.width


def _is_second_header(row: Row, top: Top) -> bool:
    """Whether ``row`` has only words, such as units, where points have numbers."""
    cells = [written(row.cell(column)) for column in top.numeric]
    words = [cell for cell in cells if cell not in ("", "-")]
    if not all(is_word(word) and not is_mistyped(word) for word in words):
        return False
    # One word alone could be a misspelt number, but a point would also fill its other columns.
    is_bare = top.width > len(top.numeric) and set(row.filled) <= set(top.numeric)
    return is_bare or len(words) > 1 or any(word[0] in "([" for word in words)


def _groups(upper: Row, lower: Row, top: Top) -> bool:
    """Whether some name in ``upper`` spans two different names in ``lower``, as a merged cell does."""
    return lower.line == upper.line + 1 and any(
        upper.cell(column - 1) != ""
        and upper.cell(column) in ("", upper.cell(column - 1))
        and lower.cell(column) not in ("", lower.cell(column - 1))
        for column in range(1, top.width)
    )


def _refuse_narrow_header(rows: list[Row], top: Top, delimiter: str | None) -> None:
    """Refuse a row of single words just above the points: it is no title, but a header that does not fit."""
    if top.start == 0 or delimiter in (None, " "):
        return
    above = rows[top.start - 1]
    single_words = all(is_word(cell) and " " not in written(cell) for cell in above.cells)
    if single_words and 1 < len(above.cells) < top.width and not _is_comment(above):
        raise _too_few_names(above, rows[top.start], top)


def _refuse_unless_row_names(header: Row, points: list[Row], top: Top) -> None:
    first = [written(row.cell(0)) for row in points]
    are_row_numbers = all(cell.isdecimal() for cell in first) and len(set(first)) == len(first)
    if not (are_row_numbers or all(map(is_word, first))):
        raise _too_few_names(header, points[0], top)


def _too_few_names(header: Row, point: Row, top: Top) -> ValueError:
    return ValueError(
        f"line {header.line} names {len(header.cells)} columns, but line {point.line} has {top.width} "
        f"fields. Check --delimiter, or pass over the names with --skip-rows {header.line}"
    )
