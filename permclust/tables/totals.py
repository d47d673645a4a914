"""Rows of totals. A last row is one if it is labelled so and adds up. With one sign alone, it is refused."""

import re
from collections.abc import Iterable

import numpy as np

from permclust._support.arrays import Ints
from permclust.columns import TypedTable
from permclust.tables.cells import parse
from permclust.tables.grid import Grid, Row, written

_TOTAL = re.compile(
    r"((grand|sub)[ -]?)?(totals?|totale|totaal|sum|summe|gesamt|mean|average|median)\s*:?|合计|合計|итого",
    re.I,
)
#: With fewer points, one of them may be the sum of the others by chance.
_FEWEST_FOR_BARE_TOTALS = 6


def total_label(row: Row) -> str:
    """The cell that labels ``row`` as totals, or ""."""
    cells = map(str.strip, map(written, row.cells))
    return next(filter(_TOTAL.fullmatch, cells), "")


def labelled_totals(grid: Grid, rows: Ints) -> list[Row]:
    """The last of ``rows``, as far up as they are labelled as totals."""
    end = len(rows)
    while end > 2 and total_label(grid.row(rows[end - 1])):
        end -= 1
    label = total_label(grid.row(rows[-1]))
    if label and "total" not in label.lower():
        above = map(grid.row, np.intersect1d(grid.containing(label), rows[:end]))
        if label in map(total_label, above):
            return []  # It is an ordinary value, as "average" is among ratings.
    return list(map(grid.row, rows[end:]))


def check_labelled_totals(totals: list[Row], table: TypedTable, columns: list[int]) -> None:
    """Refuse a row with numbers of which none is the sum or the mean of its column, to three digits."""
    for row in totals:
        matches = []
        for column in columns:
            if number := parse(row.cell(column)):
                present = table.numbers(column)[np.isfinite(table.numbers(column))]
                summaries = present.sum() / np.array([[1], [max(1, len(present))]])
                matches.append(np.isclose(list(number.values.values()), summaries, rtol=1e-3, atol=0).any())
        if matches and not any(matches):
            raise _may_be_totals(row.line, len(totals))


def refuse_bare_totals(table: TypedTable, columns: Iterable[int]) -> None:
    """Refuse a last row that has no label, but is the sum of the others in every column that it fills."""
    most_terms = 0
    for column in columns:
        others, last = table.numbers(column)[:-1], table.numbers(column)[-1]
        with np.errstate(over="ignore", invalid="ignore"):
            if abs(np.nansum(others) - last) > 1e-4 * abs(last):
                return
        most_terms = max(most_terms, 0 if np.isnan(last) else int((abs(others) > 0).sum()))
    if table.lines is not None and table.n_rows >= _FEWEST_FOR_BARE_TOTALS and most_terms > 2:
        raise _may_be_totals(table.lines[-1], 1)


def _may_be_totals(line: int, count: int) -> ValueError:
    return ValueError(
        f"line {line} looks like a row of totals. "
        f"Leave it out with --skip-footer {count}, or keep it as a point with --skip-footer 0"
    )


def subtotal_notes(grid: Grid, rows: Ints) -> list[str]:
    """A note if a point is labelled like a row of totals."""
    marked = np.array(grid.containing("otal"), dtype=np.int64)  # Total, total or Subtotal.
    for row in map(grid.row, marked[np.isin(marked, rows)]):
        if label := total_label(row):
            return [f"Line {row.line} is labelled {label!r}, and was kept as a point."]
    return []
