"""Tells a header made of numbers, such as years, from a first point."""

from itertools import pairwise

from permclust.tables.cells import parse
from permclust.tables.grid import Row, quoted, written


def numbers_are_names(rows: list[Row], columns: list[int], may_ask: bool) -> bool:
    """Whether the first row is a header such as 2019, 2020 or 0, 1, 2. Refuses where it may be either."""
    head, body = rows[0], rows[1:]
    columns = [column for column in columns if parse(head.cell(column))]
    if not body or not columns or not all(written(head.cell(column)).isdecimal() for column in columns):
        return False
    names = [int(written(head.cell(column))) for column in columns]
    steps = {b - a for a, b in pairwise(names)}
    below = [row.cell(column) for row in body for column in columns]
    values = [min(number.values.values()) for cell in below if (number := parse(cell))]
    fractions = not any(written(cell).lstrip("-").isdecimal() for cell in below)
    corner = head.cell(0) == "" and all(row.cell(0) != "" for row in body)
    if all(1900 <= name <= 2100 for name in names) and 0 not in steps:
        ordered = len({step > 0 for step in steps}) == 1
        unlike = sum(1900 <= value <= 2100 for value in values) < len(values) / 2
        far = not any(1000 <= value <= 4000 for value in values)
        sure = ordered and (far or fractions or corner or (unlike and steps == {1}))
        doubt = (far and len(body) > 2) or (ordered and unlike and len(steps) == 1)
    elif not may_ask:
        return False
    elif names == list(range(len(names))):
        sure = corner or (fractions and len(names) > 1 and len(body) > 2)
        doubt = len(names) > 2 or (fractions and len(body) > 9)
    else:
        even = len(steps) == 1 and 0 not in steps
        sure, doubt = even and corner, even and len(names) > 2 and fractions
    if doubt and not sure and may_ask:
        raise ValueError(
            f"line {head.line} ({quoted(head.text)}) could be column names or a point. "
            "Say which with --header or --no-header"
        )
    return sure
