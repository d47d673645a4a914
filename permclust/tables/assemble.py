"""From rows of cells to points: in bulk where the file is regular, and otherwise row by row."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permclust.tables import body
from permclust.tables.cells import parse
from permclust.tables.columns import choose, date_notes, distinct_names
from permclust.tables.grid import Grid, Row
from permclust.tables.header import Top, find_top
from permclust.tables.numbers import Column, decimal_mark
from permclust.tables.table import ReadOptions, Table

#: The layout is worked out from this many rows, or from fewer if they are wide.
HEAD_ROWS, HEAD_CELLS = 100, 300


@dataclass
class _Body:
    kinds: list[str]
    values: Callable[[int], NDArray[np.float64]]
    rows: Callable[[], list[Row]]


def assemble(grid: Grid, options: ReadOptions, like: Table | None) -> Table:
    """The table in ``grid``."""
    head = _head(grid)
    if not head:
        raise ValueError("there are no rows")
    if grid.header is None:
        top = find_top(head, grid.delimiter, options.header)
    else:
        top = Top(0, len(grid.header), grid.header)
    names, notes = distinct_names(top.header, top.width), grid.notes + top.notes
    sample = [Column(name, position, head[top.start :]) for position, name in enumerate(names)]
    found = _in_bulk(grid, top, sample, options) or _row_by_row(grid, top, sample, options, notes)
    used, left_out = choose(names, top.header, found.kinds, found.values, options, like)
    points = np.array([found.values(column) for column in used]).T
    if not (like or options.columns):
        notes += date_notes([names[column] for column in used], points)
    if options.skip_footer is None and not options.matrix and like is None:
        body.refuse_bare_totals(points, found.rows)
    delimiter = ";" if grid.delimiter == ";" else ","
    return Table(points, names, top.header, used, left_out, notes, found.rows, delimiter, grid.for_excel)


def _head(grid: Grid) -> list[Row]:
    """The first rows, which reach well past any lines of prose at the top."""
    head, rows, cells = [], 0, 0
    for row in grid.rows():
        head.append(row)
        if any(map(parse, row.cells)):
            rows, cells = rows + 1, cells + len(row.cells)
        if rows >= HEAD_ROWS or (rows >= 30 and cells >= HEAD_CELLS) or len(head) > 100 * HEAD_ROWS:
            break
    return head


def _in_bulk(grid: Grid, top: Top, sample: list[Column], options: ReadOptions) -> _Body | None:
    """The body by the compiled parser, if every row is like the first ones and no note is called for."""
    head, numeric = sample[0].rows, [column.kind == "numbers" for column in sample]
    if grid.bulk is None or len(head) < 25 or options.skip_footer:
        return None
    shown = {mark for column in sample if column.kind == "numbers" for mark in ".," if column.votes[mark]}
    if not shown and grid.delimiter != "," and any(column.doubtful for column in sample):
        return None
    columns = grid.bulk(head[0].line, numeric, options.decimal or ("," if "," in shown else "."))
    if columns is None or not all(map(_as_sampled, columns, sample)):
        return None
    kinds = [column.kind for column in sample]
    return _Body(kinds, columns.__getitem__, cache(lambda: list(islice(grid.rows(), top.start, None))))


def _as_sampled(cells: NDArray[Any], sample: Column) -> bool:
    if sample.kind == "numbers":
        return True
    if sample.kind == "empty":
        return set(cells) <= set(sample.cells)
    text = "\n".join(cells).lower()
    return "total" not in text and not body.is_total(cells[-1])


def _row_by_row(grid: Grid, top: Top, sample: list[Column], options: ReadOptions, notes: list[str]) -> _Body:
    rows = list(islice(grid.rows(), top.start, None))
    rows = rows[: max(0, len(rows) - (options.skip_footer or 0))]
    if grid.header is None:
        numeric = [column.position for column in sample if column.kind == "numbers"]
        rows = body.points_among(rows, numeric, options.skip_footer is None, notes)
        body.check_widths(rows, top.width, numeric, grid.delimiter is not None)
    if not rows:
        raise ValueError("there are no rows of points")
    columns = [Column(column.name, column.position, rows) for column in sample]
    kinds = ["a category" if c.position in grid.categories else c.kind for c in columns]
    if options.skip_footer is None:
        notes += body.subtotal_notes(rows, [c.position for c in columns if c.kind == "text"])

    @cache
    def values(position: int) -> NDArray[np.float64]:
        column = columns[position]
        numbers = column.values(options.decimal or decimal_mark(column, columns, grid.delimiter, notes))
        if any(number and number.unit == "%" for number in column.numbers):
            notes.append(f"Read the percentages in column {column.name!r} as fractions: 50% is 0.5.")
        return numbers

    return _Body(kinds, values, lambda: rows)
