"""Gives each level of a category a column of its own, so that no level lies between two others."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from permclust.metrics.base import Rows
from permclust.metrics.euclidean import Points
from permclust.reduction.isolation import FEWEST_ROWS

_MOST_LEVELS = 50  # Of one category. It bounds the width where a column is close to an identifier.


@dataclass(frozen=True, eq=False)
class Indicators:
    """Adds a column for each of the ``codes``, which is 1 where the column in ``owners`` holds that code.

    The columns of ``categories`` become 0 and stay in place, so that the others keep their positions.
    """

    categories: Rows
    owners: Rows
    codes: Points

    def transform(self, rows: Points) -> Points:
        """``rows`` and their indicators. A rare or unseen level has none, and a missing one has NaN."""
        if not len(self.categories):
            return rows
        cells = rows[:, self.owners]
        extended = np.hstack([rows, np.where(np.isnan(cells), np.nan, cells == self.codes)])
        extended[:, self.categories] = 0
        return extended


def of(values: Points, rows: Rows, categories: Sequence[int]) -> Indicators:
    """The indicators of the commonest levels in the columns of ``categories``, among some ``rows``."""
    columns = np.unique(np.array(categories, dtype=np.int64))
    owners, codes = [], []
    for column in columns:
        cells = values[rows, column]
        cells = cells[~np.isnan(cells)]
        levels, first_rows, counts = np.unique(cells, return_index=True, return_counts=True)
        commonest = np.lexsort([first_rows, -counts])[:_MOST_LEVELS]  # The codes' values decide nothing.
        shared = commonest[counts[commonest] >= np.clip(len(rows) // 20, 2, FEWEST_ROWS)]
        owners += [column] * len(shared)
        codes += levels[shared].tolist()
    return Indicators(columns, np.array(owners, dtype=np.int64), np.array(codes, dtype=np.float64))
