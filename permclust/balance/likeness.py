"""How alike some groups are, column by column."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from permclust._support.arrays import Floats, Ints
from permclust.columns import Selection


class Likeness(NamedTuple):
    """One column, or one ``level`` of it, in each group.

    ``gaps`` are how far each group's mean is from the whole table's, in standard deviations; NaN if it has no
    value. For a level they are in rows, from an even share.
    """

    column: str
    level: str | None
    gaps: Floats


def likeness(table: Selection, labels: Ints) -> Iterator[Likeness]:
    """For each measurement, and each level of each category, over the cells that are present."""
    k = int(labels.max()) + 1
    for name, cells in zip(table.columns, table.points.T, strict=True):
        is_present = ~np.isnan(cells)
        values, groups = cells[is_present], labels[is_present]
        if levels := table.categories.get(name):
            counts = np.bincount(values.astype(np.int64) * k + groups, minlength=len(levels) * k).reshape(
                -1, k
            )
            for level, row in zip(levels, counts, strict=True):
                yield Likeness(name, level, row - row.mean())
        else:
            scores, sizes = (values - values.mean()) / (values.std() or 1), np.bincount(groups, minlength=k)
            yield Likeness(name, None, np.bincount(groups, scores, k) / np.where(sizes, sizes, np.nan))


def widest_gaps(found: list[Likeness]) -> dict[str, float]:
    """By column: the farthest mean in standard deviations, or the most by which a level's counts differ."""
    widest: dict[str, float] = {}
    for column, level, gaps in found:
        gap = np.nanmax(abs(gaps)) if level is None else round(np.ptp(gaps))
        widest[column] = max(widest.get(column, 0.0), float(gap))
    return widest
