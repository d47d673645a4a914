"""Tells a header made of numbers, such as years, from a first point."""

from itertools import pairwise

from permclust.tables.cells import parse
from permclust.tables.grid import Row, quoted, written

_YEARS = range(1900, 2101)


def numbers_are_names(rows: list[Row], columns: list[int], words: Row | None) -> bool:
    """Whether the first row is a header such as 2019, 2020 or 0, 1, 2.

    It is if it runs like one and the rows below are unlike it. If it only runs like one, the file is
    refused. A row of ``words`` above it may be the header or a title: then only years can be names.
    """
    first, body = rows[0], rows[1:]
    columns = [column for column in columns if parse(first.cell(column))]
    cells = [written(first.cell(column)) for column in columns]
    if not body or not cells or not all(cell.isdecimal() for cell in cells):
        return False
    names = [int(cell) for cell in cells]
    steps = {after - before for before, after in pairwise(names)}
    if 0 in steps:
        return False

    below = [row.cell(column) for row in body for column in columns]
    over_fractions = not any(written(cell).lstrip("-").isdecimal() for cell in below)
    has_empty_corner = first.cell(0) == "" and all(row.cell(0) != "" for row in body)
    if all(name in _YEARS for name in names):
        values = [min(number.values.values()) for cell in below if (number := parse(cell))]
        over_years = 2 * sum(int(value) in _YEARS for value in values) >= len(values)
        far_from_years = not any(1000 <= value <= 4000 for value in values)
        in_order = len({step > 0 for step in steps}) == 1
        unlike = far_from_years or over_fractions or has_empty_corner or (steps == {1} and not over_years)
        sure = in_order and unlike
        stands_out = (far_from_years or over_fractions) and len(body) > 2
        possible = stands_out or (len(steps) == 1 and not over_years and words is None)
    elif words:
        return False
    elif names == list(range(len(names))):  # As pandas names columns.
        sure = has_empty_corner or (over_fractions and len(names) > 1 and len(body) > 2)
        possible = len(names) > 2 or (over_fractions and len(body) > 9)
    else:  # Evenly spaced, like wavelengths or doses.
        sure = len(steps) == 1 and has_empty_corner
        possible = len(steps) == 1 and len(names) > 2 and over_fractions
    if possible and not sure:
        how = f"--skip-rows {words.line} --header, or --header alone" if words else "--header or --no-header"
        raise ValueError(
            f"line {first.line} ({quoted(first.text)}) could be column names or a point. Say which with {how}"
        )
    return sure
