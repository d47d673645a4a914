"""How a start of merged cells is built, and how its recipe varies from one start to the next."""

from typing import NamedTuple

import numpy as np

from permclust._support import partitions
from permclust.constraints import Limits
from permclust.objectives import Scorer
from permclust.objectives.ranks import highest_level
from permclust.polish.agglomeration import MergeCost, agglomerate
from permclust.polish.cells import HIGHEST_POWER, cover
from permclust_operators.draws import below
from permclust_operators.protocols import Labels

_WARD = MergeCost(1.0)
_COSTS = (MergeCost(0.0), MergeCost(0.5), _WARD)
_SPARE_CELLS = 8  # Beyond those for the clusters, so that even a small k has cells to choose from.
_MOST_EXTRA_CELLS = 100  # Merging costs the square of their number.
_GOLDEN_RATIO = 0.618  # Steps of this size cover a range evenly, however few they are.
_BELOW, _ABOVE = 0.75, 1.4  # A later start looks at this range of multiples of its k.
_NEAR_THE_BEST_EVERY = 4  # One start in this many looks near the best k so far,
_DENSE_EVERY = 3  # and one in this many for dense clusters that lie close, beside sparse ones.


class Recipe(NamedTuple):
    """The range of k, the number of cells, the power by which their seeds are drawn, and how they merge."""

    fewest: int
    most: int
    cells: int
    power: int | None
    cost: MergeCost

    def up_to(self, most: int) -> "Recipe":
        """The same recipe, for at most ``most`` clusters."""
        if self.most <= most:
            return self
        cells = min(self.cells, most + _MOST_EXTRA_CELLS)
        return self._replace(fewest=min(self.fewest, most), most=most, cells=cells)

    def build(self, scorer: Scorer, rng: np.random.Generator) -> Labels:
        """Cover the points with cells, merge them, and return the level that scores best."""
        problem = scorer.problem
        cells, n_cells = cover(problem, min(self.cells, problem.n_points), self.power, rng)
        if n_cells <= self.fewest:
            return cells
        between = scorer.table.between(cells)
        merges, forced = agglomerate(
            cells, problem.geometry, between, self.cost, problem.limits.floor, self.fewest
        )
        level = min(max(forced, n_cells - self.most), len(merges))
        if level < len(merges):
            # By score alone: whole cells break rules on borders, which the climb will mend.
            level += highest_level(scorer.score_levels(cells, merges, skip=level))
        scorer.table.expect_merges(cells, merges[:level])
        return partitions.merged(cells, merges[:level])[0]


def first_recipe(limits: Limits) -> Recipe:
    """Ward's method, over every k."""
    cells = limits.most + min(limits.most // 2, _MOST_EXTRA_CELLS) + _SPARE_CELLS
    return Recipe(limits.fewest, limits.most, cells, None, _WARD)


def later_recipe(turn: int, limits: Limits, best_k: int, rng: np.random.Generator) -> Recipe:
    """The recipe of start number ``turn``, from 1."""
    first = first_recipe(limits)
    if turn == 1:
        return first._replace(power=HIGHEST_POWER, cost=MergeCost(0.0))

    fewest, most = _range_of_k(turn, limits, best_k, rng)
    most_cells = min(first.cells, 3 * most + _SPARE_CELLS)
    if (turn + 1) % _DENSE_EVERY == 0:
        return Recipe(fewest, most, most_cells, 0, MergeCost(0.5, relative=True))
    cells = int(most * (most_cells / most) ** rng.random())
    return Recipe(fewest, most, cells, None, _COSTS[below(len(_COSTS), rng)])


def _range_of_k(turn: int, limits: Limits, best_k: int, rng: np.random.Generator) -> tuple[int, int]:
    place = (turn * _GOLDEN_RATIO + 0.1 * rng.random()) % 1
    middle = limits.fewest * (limits.most / limits.fewest) ** place
    if (turn + 1) % _NEAR_THE_BEST_EVERY == 0:
        middle = min(max(best_k, limits.fewest), limits.most)
    return max(limits.fewest, int(middle * _BELOW)), min(limits.most, int(middle * _ABOVE) + 1)
