"""From a table that was read to the data, metric and pairs of a problem, and back to its lines."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from permclust import progress
from permclust._support.arrays import Ints
from permclust._support.words import listed
from permclust.cli.console import in_options
from permclust.columns import Columns
from permclust.metrics import CheckedData, Gower, MetricSetting, checked
from permclust.tables import Layout, ReadOptions, Table, read_table

_ROWS_IN_MESSAGE = re.compile(r"\brow(s?) (\d+\b(?:(?:, | and )\d+\b(?! more))*)")


def read(path: str | Path, options: ReadOptions, like: Layout | None = None) -> Table:
    """`read_table`, with its progress shown on a terminal."""
    with progress.shown(sys.stderr.isatty() and path != "-"):
        return read_table(path, options, like=like)


def data_of(table: Table, metric: MetricSetting) -> CheckedData:
    """The table's points, with the names and levels of their columns, for ``metric``."""
    columns = Columns.of(table.layout.of_the_used())
    levels = columns.levels
    if metric == "gower":
        metric = Gower(tuple(levels))
    elif levels and metric != "auto" and not isinstance(metric, Gower):
        raise ValueError(
            f"only the metrics auto and gower take categories, such as {listed(list(table.categories))}"
        )
    check_gaps(table, metric)
    if metric == "precomputed":
        return CheckedData(checked(table.points, metric).values, columns, metric)
    return CheckedData(np.ascontiguousarray(table.points), columns, metric)


def check_gaps(table: Table, metric: MetricSetting) -> None:
    """Refuse a row with some cells missing, unless the metric can use the rest or leaves the row out."""
    if metric in ("auto", "gower", "haversine") or isinstance(metric, Gower):
        return
    gaps = np.isnan(table.points)
    if metric != "precomputed":
        gaps[gaps.all(axis=1)] = False
    if gaps.any():
        row, column = np.argwhere(gaps)[0]
        raise ValueError(
            f"line {table.lines[row]} has no value for {table.columns[column]!r}, and this metric "
            "needs every cell. The metrics auto and gower use the cells that are present"
        )


def read_lines(path: str, table: Table, width: int = 2) -> list[tuple[int, ...]]:
    """The pairs, or other tuples, in a file of line numbers of ``table``, as its rows from 0."""
    options = ReadOptions(columns=("1", "2")[:width], skip_footer=0, decimal=".")
    pairs = read_table(path, options)
    if (header := pairs.source.header) and all(cell.strip().isdigit() for cell in header):
        pairs = read_table(path, replace(options, header=False))
    if width == 2 and (len(pairs.layout.names) != 2 or pairs.categories or len(pairs.columns) != 2):
        raise ValueError(f"{path} must have two columns, each of line numbers")
    row_at = {line: number for number, line in enumerate(table.lines.tolist())}
    for number, pair in enumerate(pairs.points.tolist()):
        for line in pair:
            if line not in row_at:
                raise ValueError(
                    f"{path}, line {pairs.lines[number]}: the table has no point on line {line:g}. "
                    f"Its points are on lines {min(row_at)} to {max(row_at)}, as an editor numbers them"
                )
    return [tuple(map(row_at.__getitem__, lines)) for lines in pairs.points.tolist()]


def in_lines(message: str, table: Table, rows: Ints) -> str:
    """A message of the library about some ``rows`` of the table, with each that it names as a line."""

    def line(number: re.Match[str]) -> str:
        return str(table.lines[rows[int(number[0])]])

    def lines(match: re.Match[str]) -> str:
        return f"line{match[1]} " + re.sub(r"\d+", line, match[2])

    return _ROWS_IN_MESSAGE.sub(lines, message)


@contextmanager
def in_the_users_terms(table: Table) -> Iterator[None]:
    """Words the library's refusals with options and lines, in place of settings and rows."""
    try:
        yield
    except (ValueError, MemoryError) as error:
        rows = np.arange(len(table.points))
        raise ValueError(in_lines(in_options(str(error)), table, rows)) from None
