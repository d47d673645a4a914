"""The command's territories: the file of centres, and each territory's load, centre and distances."""

from dataclasses import replace
from typing import Any, cast

import numpy as np

from permclust._support.arrays import Floats, Ints
from permclust._support.words import counted
from permclust.cli import descriptions, source
from permclust.metrics.fitted import FittedMetric
from permclust.model import Model
from permclust.tables import ReadOptions, Table, read_table

_LIMITS = ("min_load", "max_load")
_MOST_DESCRIBED = 40
_HEAVY = 0.1  # Of the mean load.


def read_centres(path: str, table: Table) -> dict[str, Any]:
    """The ``centres`` in a file, as rows of ``table``, and any limits on loads that it has columns for.

    It lists line numbers of the table's file, or else rows of that file, which are known by their
    coordinates.
    """
    file = read_table(path, ReadOptions(columns=("1",), skip_footer=0))
    names = [name.strip().lower() for name in file.source.names]
    found: dict[str, Any] = {
        name: file.source.matrix([names.index(name)])[:, 0].tolist() for name in _LIMITS if name in names
    }
    if len(names) == 1 + len(found) and not file.categories:
        return found | {"centres": [row for (row,) in source.read_lines(path, table, 1)]}
    places = read_table(path, ReadOptions(skip_footer=0), like=table.layout)
    centres = []
    for line, place in zip(places.lines, places.points, strict=True):
        rows = np.flatnonzero(np.isclose(table.points, place, rtol=1e-9, atol=0).all(axis=1))
        if not len(rows):
            raise ValueError(
                f"{path}, line {line}: the table has no row at this place. Add one, with a load of 0"
            )
        centres.append(int(rows[0]))
    return found | {"centres": centres}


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
