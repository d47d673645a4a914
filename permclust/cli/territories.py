"""The command's territories: the file of centres, and each territory's load, centre and distances."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, cast

import numpy as np

from permclust._support.arrays import Floats, Ints
from permclust._support.words import counted, listed
from permclust.cli import descriptions, source
from permclust.columns.table import Kind
from permclust.metrics.fitted import FittedMetric
from permclust.model import Model
from permclust.problem.specification import Specification
from permclust.tables import ReadOptions, Table, read_table

_LIMITS = ("min_load", "max_load")
_MOST_DESCRIBED = 40
_HEAVY = 0.1  # Of the mean load.


def read_centres(path: str, table: Table) -> dict[str, Any]:
    """The ``centres`` in a file, as rows of ``table``, and any limits on loads that it has columns for.

    It lists line numbers of the table's file, or else rows of that file, which are known by their
    coordinates or, if it lacks those, by their names.
    """
    file = read_table(path, ReadOptions(columns=("1",), skip_footer=0))
    names = [name.strip().lower() for name in file.source.names]
    found: dict[str, Any] = {
        name: file.source.matrix([names.index(name)])[:, 0].tolist() for name in _LIMITS if name in names
    }
    if len(names) == 1 + len(found) and not file.categories:
        return found | {"centres": [row for (row,) in source.read_lines(path, table, 1)]}
    if file.source.header and file.categories and not set(table.columns) <= set(file.source.names):
        return found | {"centres": _rows_named(path, file, table)}
    return found | {"centres": _rows_placed(path, table)}


def _rows_named(path: str, file: Table, table: Table) -> list[int]:
    """The rows of ``table`` that match those of ``file`` in every column of text that both have."""
    shared = [
        name
        for name, kind in zip(file.source.names, file.source.kinds, strict=True)
        if kind != Kind.NUMBERS and name in table.source.names
    ]
    if not shared:
        raise ValueError(
            f"{path} must hold line numbers, a column of names that the table has too, "
            f"or the columns {listed(table.columns)}"
        )
    keys, centres = np.array(_keys(table, shared)), []
    for line, key in zip(file.lines, _keys(file, shared), strict=True):
        rows = np.flatnonzero(keys == key)
        if not len(rows):
            raise ValueError(f"{path}, line {line}: the table has no row called {key!r}")
        if len(rows) > 1:
            lines = listed([str(number) for number in table.lines[rows]])
            raise ValueError(
                f"{path}, line {line}: {key!r} is on lines {lines} of the table. "
                "Add a column that tells them apart"
            )
        centres.append(int(rows[0]))
    return centres


def _keys(table: Table, names: list[str]) -> list[str]:
    columns = [table.source.values(table.source.names.index(name)) for name in names]
    return [", ".join(str(cell).strip() for cell in cells) for cells in zip(*columns, strict=True)]


def _rows_placed(path: str, table: Table) -> list[int]:
    """The first row of ``table`` at each place in the file."""
    places = read_table(path, ReadOptions(skip_footer=0), like=table.layout)
    centres = []
    for line, place in zip(places.lines, places.points, strict=True):
        rows = np.flatnonzero(np.isclose(table.points, place, rtol=1e-9, atol=0).all(axis=1))
        if not len(rows):
            raise ValueError(
                f"{path}, line {line}: the table has no row at this place. Add one, with a load of 0"
            )
        centres.append(int(rows[0]))
    return centres


@contextmanager
def explaining_limits(asked: Specification, given: dict[str, Any]) -> Iterator[None]:
    """Where a refusal names a limit on loads that was not ``given``, says where that came from."""
    try:
        yield
    except ValueError as error:
        names_a_limit = any(f"{name}=" in str(error) for name in _LIMITS)
        loads = asked.rules.loads
        is_by_depot = loads is not None and bool(np.ndim(loads.least) or np.ndim(loads.most))
        if not names_a_limit or is_by_depot or any(given.get(name) is not None for name in _LIMITS):
            raise
        raise ValueError(
            f"{error}. That limit is the mean load and its tolerance: "
            "raise --tolerance, or ask for fewer clusters"
        ) from None


def as_dicts(model: Model, table: Table) -> list[dict[str, Any]] | None:
    """For each territory: its load, its centre, and the distances to that.

    None if they are no territories.
    """
    result, fixed = model.result, model.settings.get("centres", ())
    if result.loads is None and not fixed:
        return None
    typical: Any = (
        [profile.typical_row for profile in model.profiles()] if result.medoids is None else result.medoids
    )
    described = []
    for cluster, rows in enumerate(result.members):
        centre = int((fixed if cluster < len(fixed) else typical)[cluster])
        distances = _distances(model, table, rows, centre)
        described.append(
            {
                "cluster": cluster,
                "size": len(rows),
                "load": None if result.loads is None else float(result.loads[cluster]),
                "centre": centre,
                "centre_line": int(table.lines[centre]),
                "mean_distance": float(distances.mean()),
                "max_distance": float(distances.max()),
            }
        )
    return described


def as_rows(territories: list[dict[str, Any]], model: Model, table: Table) -> list[tuple[str, str]]:
    """Two labelled lines for each territory."""
    unit, rows = " km" * (model.data.metric == "haversine"), []
    loads = model.result.loads
    for one in territories[:_MOST_DESCRIBED]:
        load = ""
        if loads is not None:
            load = f", load {one['load']:,.10g} ({one['load'] / (loads.mean() or 1) - 1:+.1%} on the mean)"
        centre = descriptions.row_in_words(one["centre"], table)
        rows.append((f"cluster {one['cluster']}", f"{counted(one['size'], 'point')}{load}, centre {centre}"))
        mean, most = (
            f"{one[key]:,.0f}" if one[key] >= 100 else f"{one[key]:.3g}"
            for key in ("mean_distance", "max_distance")
        )
        rows.append(("", f"  {mean}{unit} from the centre on average, and at most {most}{unit}"))
    if len(territories) > _MOST_DESCRIBED:
        rows.append(("", f"--json describes the {len(territories) - _MOST_DESCRIBED:,} others too"))
    return rows


def notes_on(model: Model, table: Table) -> list[str]:
    """Unless it is weighted, a heavy row costs no more to send far away than a light one."""
    loads, result = table.loads, model.result
    if (
        loads is None
        or table.weights is not None
        or not model.has_rows
        or loads.max() < _HEAVY * loads.sum() / result.n_clusters
    ):
        return []
    if (
        model.assigner(model.placed(model.standardised(table.points[[loads.argmax()]])))
        == result.labels[loads.argmax()]
    ).all():
        return []
    heaviest = descriptions.row_in_words(int(loads.argmax()), table)
    return [
        f"The heaviest row, {heaviest}, is not with its nearest centre. "
        "To keep heavy rows near, give the loads as --weights too."
    ]


def _distances(model: Model, table: Table, rows: Ints, centre: int) -> Floats:
    if model.data.metric == "precomputed":
        return table.points[centre, rows]
    points, measure = (
        model.unlearned(model.standardised(table.points[np.append(centre, rows)])),
        model.doubt.cells.places,
    )
    return (
        replace(cast(FittedMetric, measure), places=points[:1]).distances(points[1:])[:, 0].astype(np.float64)
    )
