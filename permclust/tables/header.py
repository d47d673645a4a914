"""Finds where the points start: below titles, the header and a row of units.

Each row is judged by what it has in the columns where most rows have numbers. A row that might be a
damaged point stays a point, so that its bad cell gets named.
"""

import re
from collections import Counter
from dataclasses import dataclass

from permclust.tables.cells import Census, census, is_number, is_word
from permclust.tables.grid import Grid, Row, skipped, written
from permclust.tables.numeric_header import numbers_are_names

#: The header is looked for in the rows down to the 30th that has a number, and in their first columns.
_HEAD_POINTS, _MOST_HEAD_ROWS, HEAD_COLUMNS = 30, 10_000, 300
#: #N/A and #DIV/0! are cells.
_COMMENT = re.compile(r"#(?![A-Z/0]+[!?]|N/A)|```")


@dataclass
class Top:
    """The top of a table: its first point's index, its width, its numeric columns so far, and its names."""

    start: int
    width: int
    numeric: list[int]
    header: list[str] | None = None

    def census(self, row: Row) -> Census:
        """What ``row`` has where the points have numbers."""
        return census(row.at(self.numeric))

    def is_comment(self, row: Row) -> bool:
        """Whether ``row`` starts with #, and is not a point with an id such as #12."""
        first = written(row.cell(0))
        has_id = 0 not in self.numeric and first.partition(" ")[0] != "#"
        is_named_gap = " " not in first and len(row.cells) == self.width
        return _is_marked(row) and not (has_id and (self.census(row).numbers or is_named_gap))


def find_top(grid: Grid, has_header: bool | None, notes: list[str]) -> Top:
    """Sort the first rows of ``grid`` into titles, header and points."""
    rows, top = _first_typical_point(grid)
    typical = top.start
    is_spaced = grid.delimiter == " "
    has_row_names = _has_row_names(rows[typical:], top)
    as_names = [_as_names(row, top, is_spaced, has_row_names) for row in rows[: typical + 1]]

    named = None if has_header is False else _row_of_names(rows[:typical], as_names, top, is_spaced)
    while named is None and top.start and _may_be_point(rows[top.start - 1], top, has_header):
        top.start -= 1
    if has_header is None:
        words = None if named is None else rows[named]
        if not top.numeric or numbers_are_names(rows[top.start :], top.numeric, words):
            named = top.start
            notes.append(f"Took line {rows[named].line} as column names; see --no-header.")
    elif has_header and named is None:
        named = top.start
    if named is None:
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
    top.header = _header(as_names[named], rows[named - 1], rows[typical], top)
    top.width = len(top.header)
    return top


def _is_marked(row: Row) -> bool:
    """Whether ``row`` starts like a comment."""
    return bool(_COMMENT.match(written(row.cell(0))))


def _first_typical_point(grid: Grid) -> tuple[list[Row], Top]:
    """The first rows, and the first of them to have a number wherever most rows have one."""
    rows: list[Row] = []
    patterns = []
    counts: Counter[frozenset[int]] = Counter()
    while counts.total() < _HEAD_POINTS and len(rows) < min(len(grid.lines), _MOST_HEAD_ROWS):
        row = grid.row(len(rows))
        pattern = frozenset(i for i, cell in enumerate(row.cells[:HEAD_COLUMNS]) if is_number(cell))
        rows.append(row)
        patterns.append(pattern)
        counts[pattern] += bool(pattern)
    usual = max(counts, key=lambda pattern: (counts[pattern], len(pattern)))
    typical = [index for index, pattern in enumerate(patterns) if pattern >= usual]
    widths = grid.widths[typical].tolist()
    width = Counter(widths).most_common(1)[0][0]
    # In a table of text alone, only its width tells a title.
    first = typical[0] if usual else widths.index(width)
    return rows, Top(first, width, sorted(usual))


def _has_row_names(points: list[Row], top: Top) -> bool:
    """Whether a header that is one name short may lack the first name, as R writes it, and not the last."""
    first = [written(row.cell(0)) for row in points]
    numbers = list(filter(is_number, first))
    are_row_numbers = all(map(str.isdecimal, numbers)) and len(set(numbers)) == len(numbers)
    return are_row_numbers and points[0].cell(top.width - 1) != ""


def _as_names(row: Row, top: Top, is_spaced: bool, has_row_names: bool) -> Row:
    """``row`` as a header: without the # that it may stand behind, and with a blank above row names."""
    names = list(map(written, row.cells))
    if is_spaced and names[0] in ("#", "%") and len(names) != top.width:
        del names[0]
    elif _is_marked(row):
        names[0] = re.sub(r"^\s*#+\s*(?=[^#\s])", "", names[0])
    elif has_row_names and len(names) == top.width - 1 and (is_spaced or len(names) > 1):
        names.insert(0, "")
    return Row(row.line, list(names))


def _row_of_names(above: list[Row], as_names: list[Row], top: Top, is_spaced: bool) -> int | None:
    """The row with the most distinct names. Of two equal rows the upper, unless it stands like a title."""
    best, best_rank = None, (0, False)
    for index, (row, names) in enumerate(zip(above, as_names, strict=False)):
        if not _fits(row, len(names.cells), top, is_spaced) or not _are_names(names, top):
            continue
        rank = (len(set(names.at(range(top.width))) - {""}), not _is_marked(row))
        if best is None or rank > best_rank or (rank == best_rank and _is_title_of(above[best], row)):
            best, best_rank = index, rank
    return best


def _fits(row: Row, n_names: int, top: Top, is_spaced: bool) -> bool:
    """Any sentence splits into words, so in a comment or among spaces only their number tells a header."""
    if _is_marked(row):
        return n_names == top.width
    return not is_spaced or n_names in (top.width - 1, top.width)


def _is_title_of(upper: Row, lower: Row) -> bool:
    is_sentence = len(upper.filled) == 1 and " " in upper.text
    return is_sentence or _is_marked(upper) or lower.line > upper.line + 1


def _are_names(row: Row, top: Top) -> bool:
    """Whether words outnumber numbers over the numeric columns, in a row that is not one lone title."""
    found = top.census(row)
    is_title = top.width > 1 and len(row.filled) == 1 and (row.filled == [0] or len(top.numeric) > 2)
    return found.words > found.numbers and not is_title


def _may_be_point(row: Row, top: Top, has_header: bool | None) -> bool:
    """Whether ``row``, just above the points, is one of them and not a title."""
    if top.is_comment(row) or written(row.cell(0)).endswith(":"):
        return False
    if top.census(row).may_be_point:
        return len(row.cells) == top.width or not is_word(row.cell(0))
    return has_header is False and len(row.filled) == top.width


def _is_second_header(row: Row, top: Top) -> bool:
    """Whether ``row`` has only words, such as units, where points have numbers."""
    cells = [written(cell) for cell in row.at(top.numeric) if cell != "-"]
    found = census(cells)
    # One word alone could be a misspelt number, but a point would also fill its other columns.
    is_bare = top.width > len(top.numeric) and set(row.filled) <= set(top.numeric)
    in_brackets = "".join(cells).startswith(("(", "["))
    return not found.may_be_point and (found.words > 1 or is_bare or in_brackets)


def _groups(upper: Row, lower: Row, top: Top) -> bool:
    """Whether some name in ``upper`` spans two different names in ``lower``, as a merged cell does."""
    return lower.line == upper.line + 1 and any(
        upper.cell(column - 1) != ""
        and upper.cell(column) in ("", upper.cell(column - 1))
        and lower.cell(column) not in ("", lower.cell(column - 1))
        for column in range(1, top.width)
    )


def _header(row: Row, upper: Row, point: Row, top: Top) -> list[str]:
    """A name, perhaps blank, for every column. Group names in ``upper`` fill the blanks."""
    names = list(map(written, row.cells))
    if len(names) <= point.filled[-1]:
        raise ValueError(
            f"line {row.line} names {len(names)} columns, but line {point.line} has {len(point.cells)} "
            f"fields. Check --delimiter, or pass over the line with --skip-rows {row.line}"
        )
    names += [""] * (top.width - len(names))
    if len(upper.filled) > 1 and _groups(upper, row, top):
        return [name or written(upper.cell(column)) for column, name in enumerate(names)]
    return names
