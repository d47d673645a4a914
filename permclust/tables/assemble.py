"""From a grid of cells to a table of points."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from permclust.tables import body, limits, totals
from permclust.tables.columns import choose, date_notes, distinct_names, weights_in
from permclust.tables.grid import Grid, Row, skipped
from permclust.tables.header import Top, find_top
from permclust.tables.numbers import Values
from permclust.tables.table import Layout, ReadOptions, Table


def assemble(grid: Grid, options: ReadOptions, like: Layout | None) -> Table:
    """The table in ``grid``."""
    if len(grid.lines) == 0:
        raise ValueError("there are no rows")
    limits.check_shape(1, int(grid.widths.max()))
    notes = list(grid.notes)
    if like and not like.has_header and len(like.categories) == len(like.used):
        options = replace(options, header=options.header or False)  # Text alone cannot show a header.
    top, rows, labelled = _rows_of_points(grid, options, notes)
    limits.check_shape(len(rows), top.width)

    names = distinct_names(top.header, top.width)
    values = Values(grid, rows, names, top.numeric, options.decimal)
    numeric = [column for column, kind in enumerate(values.kinds) if kind == "numbers"]
    body.check_widths(grid, rows, top.width, numeric)
    used, left_out = choose(values, names, top.header, options, like)
    categories = _encode_categories(values, names, used, like)
    quantities = [column for column in used if names[column] not in categories]
    weights = weights_in(options, names)
    if weights and values.kinds[weights[0]] != "numbers":
        raise ValueError(
            f"the weights must be numbers, but column {names[weights[0]]!r} is {values.kinds[weights[0]]}"
        )
    for fault in values.read(quantities + weights).values():
        raise fault
    points = values.matrix[:, used]

    for column in quantities + weights:
        notes += values.notes.get(column, [])
    if like is None and not options.columns:
        notes += date_notes([names[column] for column in used], points)
    if options.skip_footer is None and not grid.only_points:
        totals.check_labelled_totals(labelled, values.matrix, numeric)
        notes += skipped(labelled, "totals")
        if "text" in values.kinds:
            notes += totals.subtotal_notes(grid, rows)
        if like is None and not options.matrix:
            measured = values.matrix[:, quantities] if categories else points
            totals.refuse_bare_totals(measured, grid.row(rows[-1]))
    return Table(
        points=points,
        names=names,
        header=top.header,
        used=used,
        left_out=left_out,
        notes=notes,
        row=values.row,
        cells=values.cells,
        delimiter=";" if grid.delimiter == ";" else ",",
        for_excel=grid.for_excel,
        categories=categories,
        weights=values.matrix[:, weights[0]].copy() if weights else None,
    )


def _rows_of_points(
    grid: Grid, options: ReadOptions, notes: list[str]
) -> tuple[Top, NDArray[np.intp], list[Row]]:
    """The top of the table, the indices of the rows that are points, and the labelled totals below them."""
    rows = np.arange(len(grid.lines) - (options.skip_footer or 0))
    if grid.only_points:
        top = Top(0, int(grid.widths[0]), [], grid.header)
    else:
        top = find_top(grid, options.header, notes)
        rows = body.without_comments(grid, rows[top.start :], top, notes)
    if len(rows) == 0:
        raise ValueError("there are no rows of points")
    if grid.only_points or options.skip_footer is not None:
        return top, rows, []
    rows = body.without_footer(grid, rows, top, notes)
    labelled = totals.labelled_totals(grid, rows) if top.numeric else []
    return top, rows[: len(rows) - len(labelled)], labelled


def _encode_categories(
    values: Values, names: list[str], used: list[int], like: Layout | None
) -> dict[str, list[str]]:
    """The levels of each used column that is text, or that was a category in ``like``."""
    if like is None:
        known: dict[int, list[str]] = {column: [] for column in used if values.kinds[column] != "numbers"}
    else:
        pairs = zip(used, like.columns, strict=True)
        known = {column: list(like.categories[name]) for column, name in pairs if name in like.categories}
    return {names[column]: values.encode(column, levels) for column, levels in known.items()}
