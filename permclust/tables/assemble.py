"""From a grid of cells to a typed table: finds the header and the rows that are points."""

import numpy as np

from permclust.columns import Kind
from permclust.tables import body, limits, totals
from permclust.tables.grid import Grid, skipped
from permclust.tables.header import find_top
from permclust.tables.spelt import Spelt
from permclust.tables.table import ReadOptions


def assemble(grid: Grid, options: ReadOptions, notes: list[str]) -> Spelt:
    """The table in ``grid``. What is passed over is added to ``notes``."""
    if len(grid.lines) == 0:
        raise ValueError("there are no rows")
    limits.check_shape(1, int(grid.widths.max()))
    notes += grid.notes
    top = find_top(grid, options.header, notes)
    rows = np.arange(top.start, len(grid.lines) - (options.skip_footer or 0))
    rows = body.without_comments(grid, rows, top, notes)
    if len(rows) == 0:
        raise ValueError("there are no rows of points")
    labelled = []
    if options.skip_footer is None:
        rows = body.without_footer(grid, rows, top, notes)
        labelled = totals.labelled_totals(grid, rows) if top.numeric else []
        rows = rows[: len(rows) - len(labelled)]
    limits.check_shape(len(rows), top.width)

    table = Spelt(grid, rows, top, options.decimal)
    numeric = [column for column, kind in enumerate(table.kinds) if kind == Kind.NUMBERS]
    body.check_widths(grid, rows, top.width, numeric)
    totals.check_labelled_totals(labelled, table, numeric)
    notes += skipped(labelled, "totals")
    if options.skip_footer is None and Kind.TEXT in table.kinds:
        notes += totals.subtotal_notes(grid, rows)
    return table
