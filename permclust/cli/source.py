"""From a table that was read to the data, metric and pairs of a problem, and back to its lines."""

import re
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from permclust import progress
from permclust._support.arrays import Ints
from permclust._support.columns import Columns
from permclust.metrics import CheckedData, Gower, MetricSetting, can_be_placed, checked, haversine
from permclust.model import Model
from permclust.tables import Layout, ReadOptions, Table, read_table
from permclust.tables.columns import listed

_LATITUDE = re.compile(r"lat(itude)?", re.IGNORECASE)
_LONGITUDE = re.compile(r"lon(g|gitude)?|lng", re.IGNORECASE)
_ROWS_IN_MESSAGE = re.compile(r"\brow(s?) (\d+\b(?:(?:, | and )\d+\b(?! more))*)")


def read(path: str | Path, options: ReadOptions, like: Layout | None = None) -> Table:
    """`read_table`, with its progress shown on a terminal."""
    with progress.shown(sys.stderr.isatty() and path != "-"):
        return read_table(path, options, like=like)


def as_places(table: Table) -> Table | None:
    """The table with latitude first, if its only columns are latitudes and longitudes by name and range."""
    if len(table.used) != 2 or table.categories:
        return None
    for order in ([0, 1], [1, 0]):
        first, second = (table.columns[position].strip() for position in order)
        if _LATITUDE.fullmatch(first) and _LONGITUDE.fullmatch(second):
            points = np.ascontiguousarray(table.points[:, order])
            try:
                haversine.check_places(points, Columns(2))
            except ValueError:  # Not degrees.
                return None
            return replace(table, points=points, used=[table.used[position] for position in order])
    return None


def data_of(table: Table, metric: MetricSetting) -> CheckedData:
    """The table's points, with the names and levels of their columns, for ``metric``."""
    names = table.columns
    levels = {names.index(name): tuple(levels) for name, levels in table.categories.items()}
    columns = Columns(len(names), tuple(names) if table.header is not None else None, levels)
    if metric == "gower":
        metric = Gower(tuple(levels))
    elif levels and metric != "auto" and not isinstance(metric, Gower):
        raise ValueError(
            f"only the metrics auto and gower take categories, such as {listed(list(table.categories))}"
        )
    check_gaps(table, metric)
    if metric == "precomputed":
        return CheckedData(checked(table.points, metric).values, columns, metric)
    return CheckedData(table.points, columns, metric)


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
            f"line {table.row(row).line} has no value for {table.columns[column]!r}, and this metric "
            "needs every cell. The metrics auto and gower use the cells that are present"
        )


def labels_for(table: Table, model: Model, path: str) -> Ints:
    """The cluster of each row of a table that was read from ``path`` in the model's layout."""
    metric = model.data.metric
    rows = np.flatnonzero(can_be_placed(table.points, metric))
    labels = np.full(len(table.points), -1)
    try:
        check_gaps(table, metric)
        if len(rows):
            # Categories are codes already, which `read` would take for new levels.
            new = table.points[rows] if table.categories else model.read(table.points[rows])
            labels[rows] = model.predict(new)
    except ValueError as error:
        raise ValueError(f"{path}: {in_lines(str(error), table, rows)}") from None
    return labels


def read_pairs(path: str, table: Table) -> list[tuple[int, int]]:
    """The pairs in a file of line numbers of ``table``, as its rows from 0."""
    options = ReadOptions(columns=("1", "2"), skip_footer=0, decimal=".")
    pairs = read_table(path, options)
    if pairs.header is not None and all(cell.strip().isdigit() for cell in pairs.header):
        pairs = read_table(path, replace(options, header=False))
    if len(pairs.names) != 2 or pairs.categories or len(pairs.used) != 2:
        raise ValueError(f"{path} must have two columns, each of line numbers")
    row_at = {table.row(number).line: number for number in range(len(table.points))}
    for number, pair in enumerate(pairs.points.tolist()):
        for line in pair:
            if line not in row_at:
                raise ValueError(
                    f"{path}, line {pairs.row(number).line}: the table has no point on line {line:g}. "
                    f"Its points are on lines {min(row_at)} to {max(row_at)}, as an editor numbers them"
                )
    return [(row_at[first], row_at[second]) for first, second in pairs.points.tolist()]


def in_lines(message: str, table: Table, rows: Ints) -> str:
    """A message of the library about some ``rows`` of the table, with each that it names as a line."""

    def line(number: re.Match[str]) -> str:
        return str(table.row(rows[int(number[0])]).line)

    def lines(match: re.Match[str]) -> str:
        return f"line{match[1]} " + re.sub(r"\d+", line, match[2])

    return _ROWS_IN_MESSAGE.sub(lines, message)
