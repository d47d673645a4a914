"""Decides which of the rows below the header are points."""

import re

import numpy as np
from numpy.typing import NDArray

from permclust.tables.cells import is_word, parse
from permclust.tables.grid import Cell, Grid, Row, skipped, written
from permclust.tables.header import Top

_TOTAL = re.compile(
    r"((grand|sub)[ -]?)?(totals?|totale|totaal|sum|summe|gesamt|mean|average|median)\s*:?|合计|合計|итого",
    re.I,
)
#: A code fence, or a label such as "Source: ".
_REMARK = re.compile(r"```|[^\d:]+: ")
#: With fewer points, one of them may be the sum of the others by chance.
_FEWEST_FOR_BARE_TOTALS = 6


def without_comments(grid: Grid, rows: NDArray[np.intp], top: Top, notes: list[str]) -> NDArray[np.intp]:
    """``rows`` without those that start with #."""
    marked = np.intersect1d(grid.containing("#"), rows, assume_unique=True).astype(np.intp)
    comments = [index for index in marked if _is_comment(grid.row(index), top)]
    notes += skipped([grid.row(index) for index in comments], "a comment")
    return rows[~np.isin(rows, comments)]


def _is_comment(row: Row, top: Top) -> bool:
    first = written(row.cell(0))
    if not first.startswith("#") or not (is_word(first) or first.endswith("#")):
        return False  # #N/A and #DIV/0! are cells.
    # Among names, an id such as #12 starts a point.
    has_id = 0 not in top.numeric and first.split()[0] != "#"
    is_named_gap = " " not in first and len(row.cells) == top.width
    return not (has_id and (_has_number(row, top) or is_named_gap))


def without_footer(grid: Grid, rows: NDArray[np.intp], top: Top, notes: list[str]) -> NDArray[np.intp]:
    """``rows`` without the text and the labelled totals below the table."""
    end = len(rows)
    while end > 1 and _is_prose(grid.row(rows[end - 1]), top):
        end -= 1
    # A row with no number is still a point, unless something sets it apart.
    while end < len(rows) and not _is_apart(grid.row(rows[end]), grid.row(rows[end - 1]), top):
        end += 1
    notes += skipped([grid.row(index) for index in rows[end:]], "text below the table")

    last = end
    while end > 2 and top.numeric and any(map(_is_total, grid.cells(rows[end - 1]))):
        end -= 1
    totals = [grid.row(index) for index in rows[end:last]]
    points = [grid.row(index) for index in rows[:end]] if totals else []
    if totals and _is_level(totals[-1], points):
        return rows[:last]
    for row in totals:
        if _has_number(row, top) and not _summarises(row, points, top):
            raise _may_be_totals(row, len(rows) - end)
    notes += skipped(totals, "totals")
    return rows[:end]


def _has_number(row: Row, top: Top) -> bool:
    return any(parse(row.cell(column)) for column in top.numeric)


def _is_prose(row: Row, top: Top) -> bool:
    first = written(row.cell(0))
    if first.startswith("```") or (first.endswith(":") and not _is_total(first)):
        return True
    cells = [row.cell(column) for column in top.numeric]
    return all(cell == "" or is_word(cell) for cell in cells) if cells else len(row.cells) < top.width


def _is_apart(row: Row, above: Row, top: Top) -> bool:
    """Whether ``row`` is a remark, or a sentence that follows a blank line or is not split into cells."""
    is_detached = row.line > above.line + 1 or len(row.cells) == 1 or (0 in top.numeric and row.filled == [0])
    return bool(_REMARK.match(row.text)) or (" " in row.text and is_detached)


def _is_total(cell: Cell) -> bool:
    return isinstance(cell, str) and bool(_TOTAL.fullmatch(cell.strip()))


def _is_level(row: Row, points: list[Row]) -> bool:
    """Whether the label is an ordinary value of its column, as "average" is among ratings."""
    column = next(column for column, cell in enumerate(row.cells) if _is_total(cell))
    label = written(row.cell(column))
    return "total" not in label.lower() and any(point.cell(column) == label for point in points)


def _summarises(row: Row, points: list[Row], top: Top) -> bool:
    """Whether some number in ``row`` is the sum or the mean of its column, to three digits."""
    for column in top.numeric:
        total = parse(row.cell(column))
        numbers = [number for point in points if (number := parse(point.cell(column)))]
        if not total or not numbers:
            continue
        for mark, value in total.values.items():
            values = [number.values.get(mark, np.nan) for number in numbers]
            if np.isclose(value, [np.sum(values), np.mean(values)], rtol=1e-3, atol=0).any():
                return True
    return False


def refuse_bare_totals(points: NDArray[np.float64], last_row: Row) -> None:
    """Refuse a last row that has no label, but is the sum of the others in every column that it fills."""
    if len(points) < _FEWEST_FOR_BARE_TOTALS:
        return
    filled = ~np.isnan(points[-1])
    with np.errstate(over="ignore", invalid="ignore"):
        sums = points[:-1].sum(axis=0, where=~np.isnan(points[:-1]))
        if not np.allclose(sums[filled], points[-1, filled], rtol=1e-4, atol=0):
            return
    n_terms = (np.abs(points[:-1, filled]) > 0).sum(axis=0)
    if (n_terms > 2).any():
        raise _may_be_totals(last_row, 1)


def _may_be_totals(row: Row, count: int) -> ValueError:
    return ValueError(
        f"line {row.line} looks like a row of totals. "
        f"Leave it out with --skip-footer {count}, or keep it as a point with --skip-footer 0"
    )


def subtotal_notes(grid: Grid, rows: NDArray[np.intp]) -> list[str]:
    """A note if a point is labelled like a row of totals."""
    for index in grid.containing("otal"):  # Total, total or Subtotal.
        labels = [cell for cell in grid.cells(index) if _is_total(cell)]
        if labels and index in rows:
            return [f"Line {grid.lines[index]} is labelled {labels[0]!r}, and was kept as a point."]
    return []


def check_widths(grid: Grid, rows: NDArray[np.intp], width: int, numeric: list[int]) -> None:
    """Refuse a row whose cells may have slipped: one that stops before a number, or goes past the end."""
    needed = max(numeric, default=-1) + 1
    for index in rows[(grid.widths[rows] < needed) | (grid.widths[rows] > width)]:
        row = grid.row(index)
        count = len(row.cells)
        if count < needed or row.filled[-1] >= width:
            fields = "1 field" if count == 1 else f"{count} fields"
            advice = "If it is not a point, use --skip-footer" if index == rows[-1] else "Check --delimiter"
            raise ValueError(
                f"line {row.line} has {fields}, where the table has {width}. Correct the line. {advice}"
            )
