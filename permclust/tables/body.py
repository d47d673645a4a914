"""Decides which of the rows below the header are points."""

import re

import numpy as np

from permclust._support.arrays import Ints
from permclust.tables.grid import Grid, Row, skipped, written
from permclust.tables.header import Top
from permclust.tables.totals import total_label

#: A code fence, or a label such as "Source: ".
_REMARK = re.compile(r"```|[^\d:]+: ")


def without_comments(grid: Grid, rows: Ints, top: Top, notes: list[str]) -> Ints:
    """``rows`` without those that start with #."""
    marked = [index for index in grid.containing("#") if len(rows) and rows[0] <= index <= rows[-1]]
    comments = [index for index in marked if top.is_comment(grid.row(index))]
    notes += skipped(list(map(grid.row, comments)), "a comment")
    return rows[~np.isin(rows, comments)] if comments else rows


def without_footer(grid: Grid, rows: Ints, top: Top, notes: list[str]) -> Ints:
    """``rows`` without the text below the table."""
    end = len(rows)
    while end > 1 and _is_prose(grid.row(rows[end - 1]), top):
        end -= 1
    # A row with no number is still a point, unless something sets it apart.
    while end < len(rows) and not _is_apart(grid.row(rows[end]), grid.row(rows[end - 1]), top):
        end += 1
    notes += skipped(list(map(grid.row, rows[end:])), "text below the table")
    return rows[:end]


def _is_prose(row: Row, top: Top) -> bool:
    first = written(row.cell(0))
    if first.startswith("```") or (first.endswith(":") and not total_label(row)):
        return True
    return not top.census(row).may_be_point if top.numeric else len(row.cells) < top.width


def _is_apart(row: Row, above: Row, top: Top) -> bool:
    """Whether ``row`` is a remark, or a sentence that follows a blank line or is not split into cells."""
    is_detached = row.line > above.line + 1 or len(row.cells) == 1 or (0 in top.numeric and row.filled == [0])
    return bool(_REMARK.match(row.text)) or (" " in row.text and is_detached)


def check_widths(grid: Grid, rows: Ints, width: int, numeric: list[int]) -> None:
    """Refuse a row whose cells may have slipped: one that stops before a number, or goes past the end."""
    needed = max(numeric, default=-1) + 1
    misfits = np.flatnonzero((grid.widths < needed) | (grid.widths > width))
    for index in misfits[np.isin(misfits, rows)]:
        row = grid.row(index)
        count = len(row.cells)
        if count < needed or row.filled[-1] >= width:
            fields = "1 field" if count == 1 else f"{count} fields"
            advice = "If it is not a point, use --skip-footer" if index == rows[-1] else "Check --delimiter"
            raise ValueError(
                f"line {row.line} has {fields}, where the table has {width}. Correct the line. {advice}"
            )
