"""Finds where the points start: below titles, the header and a row of units."""

import re
from collections import Counter
from dataclasses import dataclass, field

from permclust.tables.cells import is_mistyped, is_word, parse
from permclust.tables.grid import Formula, Row, skipped, written
from permclust.tables.numeric_header import numbers_are_names


@dataclass
class Top:
    """``start`` indexes the first point among the rows; ``width`` counts the table's columns."""

    start: int
    width: int
    header: list[str] | None = None
    notes: list[str] = field(default_factory=list)


def find_top(rows: list[Row], delimiter: str | None, has_header: bool | None) -> Top:
    """Sort the first rows of a file into titles, header and points.

    A row that might be a damaged point stays a point, so that its bad cell gets named.
    """
    patterns = [_numeric(row) for row in rows]
    counts = Counter(pattern for pattern in patterns if pattern)
    if not counts:
        raise ValueError("no row holds a number. If the file does, check --delimiter and --encoding")
    usual = max(counts, key=lambda pattern: (counts[pattern], len(pattern)))
    first = next(i for i, pattern in enumerate(patterns) if pattern >= usual)
    widths = Counter(len(row.cells) for row, p in zip(rows, patterns, strict=True) if p >= usual)
    top = Top(first, widths.most_common(1)[0][0])
    columns = sorted(usual)

    named = None if has_header is False else _names_row(rows[:first], columns, top.width, delimiter)
    if named is None:
        while top.start and _damaged_point(rows[top.start - 1], columns, top.width, has_header):
            top.start -= 1
    candidate = first if named is not None else top.start
    if has_header and named is None:
        named = candidate
    elif has_header is None and numbers_are_names(rows[candidate:], columns, may_ask=named is None):
        named = candidate
        top.notes.append(f"Took the numbers on line {rows[named].line} as column names; see --no-header.")
    if named is None:
        _refuse_narrow_header(rows[: top.start], rows[top.start :], top.width, delimiter)
        top.notes += skipped(rows[: top.start], "a title")
        return top
    top.start = named + 1
    top.notes += skipped(rows[:named], "a title")
    if top.start < first and _units(rows[top.start], columns, top.width):
        top.notes += skipped([rows[top.start]], "a second header row")
        top.start += 1
    top.header = _names(rows[named], top.width, delimiter)
    if len(top.header) == top.width - 1 and rows[first].cell(top.width - 1) != "":
        _refuse_unless_row_names(rows[named], rows[first:], top.width)
        top.header.insert(0, "")
    top.width = max(top.width, len(top.header))
    top.header += [""] * (top.width - len(top.header))
    return top


def _numeric(row: Row) -> frozenset[int]:
    return frozenset(i for i, cell in enumerate(row.cells) if isinstance(cell, Formula) or parse(cell))


def _names(row: Row, width: int, delimiter: str | None) -> list[str]:
    names = [written(cell) for cell in row.cells]
    if names[0] in ("#", "%") and delimiter == " " and len(names) != width:
        return names[1:]
    return [re.sub(r"^\s*#+\s*(?=[^#\s])", "", names[0]), *names[1:]]


def _names_row(above: list[Row], columns: list[int], width: int, delimiter: str | None) -> int | None:
    """The row that names the numeric columns best."""
    best, best_rank = None, (0, False)
    for index, row in enumerate(above):
        names = [name.strip() for name in _names(row, width, delimiter)]
        comment = row.text.startswith(("#", "```"))
        if len(names) == width - 1 and (len(names) > 1 or delimiter == " ") and not comment:
            names.insert(0, "")  # R writes no name above its row names.
        cells = [names[column] if column < len(names) else "" for column in columns]
        words = [cell for cell in cells if is_word(cell)]
        numbers = sum(bool(parse(cell)) for cell in cells)
        point = numbers >= len(words) or (len(words) == 1 and is_mistyped(words[0]))
        title = len(row.filled) == 1 and width > 1 and (row.filled == [0] or len(columns) > 2)
        misfit = len(names) != width and (delimiter == " " or comment or len(names) <= columns[-1])
        if point or title or misfit:
            continue
        rank = (len(set(names[:width]) - {""}), not comment)
        if best is None or rank > best_rank or (rank == best_rank and _is_title(above[best], row)):
            best, best_rank = index, rank
    return best


def _is_title(upper: Row, lower: Row) -> bool:
    """Of two rows that could each be the header, whether the upper one is not."""
    prose = len(upper.filled) == 1 and " " in upper.text
    return prose or upper.text.startswith(("#", "```")) or lower.line > upper.line + 1


def _damaged_point(row: Row, columns: list[int], width: int, has_header: bool | None) -> bool:
    if re.match(r"#(?![A-Z/0]+[!?]|N/A)|```", row.text) or written(row.cell(0)).endswith(":"):
        return False
    cells = [row.cell(column) for column in columns]
    if any(cell != "" and (not is_word(cell) or is_mistyped(cell)) for cell in cells):
        return len(row.cells) == width or not is_word(row.cell(0))
    return has_header is False and len(row.filled) == width


def _units(row: Row, columns: list[int], width: int) -> bool:
    cells = [written(cell) for column in columns if (cell := row.cell(column)) not in ("", "-")]
    if not cells:
        return width > len(columns) and row.filled == columns  # Dashes for no unit, and no id beside them.
    if not all(is_word(cell) and not is_mistyped(cell) for cell in cells):
        return False
    return len(cells) > 1 or cells[0][0] in "([" or (width > len(columns) and len(row.filled) == 1)


def _refuse_narrow_header(above: list[Row], body: list[Row], width: int, delimiter: str | None) -> None:
    if above and delimiter not in (None, " ") and not above[-1].text.startswith("#"):
        last = above[-1]
        if 1 < len(last.cells) < width and all(is_word(c) and " " not in written(c) for c in last.cells):
            raise _too_few_names(last, body[0], width)


def _refuse_unless_row_names(header: Row, body: list[Row], width: int) -> None:
    first = [written(row.cell(0)) for row in body]
    names = all(is_word(cell) for cell in first)
    counts = all(cell.isdecimal() for cell in first) and len(set(first)) == len(first)
    if not (names or counts):
        raise _too_few_names(header, body[0], width)


def _too_few_names(header: Row, point: Row, width: int) -> ValueError:
    return ValueError(
        f"line {header.line} names {len(header.cells)} columns, but line {point.line} has {width} fields. "
        f"Check --delimiter, or pass over the names with --skip-rows {header.line}"
    )
