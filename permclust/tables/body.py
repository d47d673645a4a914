"""Decides which of the rows below the header are points."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permclust.tables.cells import is_missing, parse
from permclust.tables.grid import Row, skipped, written

_TOTAL = re.compile(
    r"((grand|sub)[ -]?)?(totals?|totale|totaal|sum|summe|gesamt|mean|average|median)\s*:?|合计|合計|итого",
    re.I,
)


def is_total(cell: Any) -> bool:
    """Whether ``cell`` is the label of a row of totals."""
    return isinstance(cell, str) and bool(_TOTAL.fullmatch(cell.strip()))


def points_among(rows: list[Row], numeric: Sequence[int], trim: bool, notes: list[str]) -> list[Row]:
    """``rows`` without comments and, if ``trim``, without the text and totals below the table."""
    comments = [row for row in rows if _is_comment(row, numeric)]
    if comments:
        notes += skipped(comments, "a comment")
        lines = {row.line for row in comments}
        rows = [row for row in rows if row.line not in lines]
    end = len(rows)
    while trim and end > 1 and _is_prose(rows[end - 1], numeric):
        end -= 1
    # One row of prose may be a point whose numbers are lacking, unless something sets it apart.
    while end < len(rows) and not _is_apart(rows[end], rows[end - 1]):
        end += 1
    notes += skipped(rows[end:], "text below the table")
    last = end
    while trim and end > 2 and any(map(is_total, rows[end - 1].cells)):
        end -= 1
    for row in rows[end:last]:
        if not _summarises(row, rows[:end], numeric):
            raise _doubt(row, len(rows) - end)
    notes += skipped(rows[end:last], "totals")
    return rows[:end]


def _is_comment(row: Row, numeric: Sequence[int]) -> bool:
    first = row.cells[0]
    if not isinstance(first, str) or not first.startswith("#") or (is_missing(first) and first[-1] != "#"):
        return False
    # An id such as #12 starts a point.
    return 0 in numeric or first == "#" or not any(parse(row.cell(column)) for column in numeric)


def _is_prose(row: Row, numeric: Sequence[int]) -> bool:
    return row.text.startswith("```") or not any(parse(row.cell(column)) for column in numeric)


def _is_apart(row: Row, above: Row) -> bool:
    sentence = " " in row.text and (row.line > above.line + 1 or len(row.cells) == 1)
    return sentence or bool(re.match(r"```|[^\d:]+: ", row.text))


def _summarises(row: Row, above: list[Row], numeric: Sequence[int]) -> bool:
    """Whether some number in ``row`` is the sum or mean of its column, or ``row`` holds no number."""
    totals = {column: number for column in numeric if (number := parse(row.cell(column)))}
    for column, total in totals.items():
        numbers = [number for other in above if (number := parse(other.cell(column)))]
        for mark, value in total.values.items():
            values = [number.values.get(mark, np.nan) for number in numbers]
            if values and np.isclose(value, [np.sum(values), np.mean(values)], rtol=1e-3, atol=0).any():
                return True
    return not totals


def refuse_bare_totals(points: NDArray[np.float64], rows: Callable[[], list[Row]]) -> None:
    """Refuse a last row that has no label, but is the sum of the others in every column."""
    last = points[-1]
    with np.errstate(over="ignore", invalid="ignore"):
        sums = len(points) > 5 and np.allclose(points[:-1].sum(axis=0), last, rtol=1e-4, atol=0)
    if sums and (np.count_nonzero(points[:-1], axis=0) > 2).any():
        raise _doubt(rows()[-1], 1)


def subtotal_notes(rows: list[Row], text: Sequence[int]) -> list[str]:
    """A note if a point is labelled like a row of totals."""
    found = next(((row, c) for c in text for row in rows if is_total(row.cell(c))), None)
    if found is None:
        return []
    row, column = found
    return [f"Line {row.line} is labelled {written(row.cell(column))!r}, and was kept as a point."]


def check_widths(rows: list[Row], width: int, numeric: Sequence[int], delimited: bool) -> None:
    """Refuse a row whose cells may have slipped into the wrong columns."""
    needed = max(numeric, default=-1) + 1 if delimited else 0
    for row in rows:
        count = len(row.cells)
        if count < needed or (count > width and row.filled[-1] >= width):
            advice = "If it is not a point, use --skip-footer" if row is rows[-1] else "Check --delimiter too"
            raise ValueError(
                f"line {row.line} has {count} field{'s' * (count > 1)}, where the table has {width}. "
                f"Correct the line. {advice}"
            )


def _doubt(row: Row, count: int) -> ValueError:
    return ValueError(
        f"line {row.line} looks like a row of totals. "
        f"Leave it out with --skip-footer {count}, or keep it as a point with --skip-footer 0"
    )
