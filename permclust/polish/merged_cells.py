"""A start that looks at every k for the price of one evaluation."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from permclust._support import partitions
from permclust.constraints import Limits
from permclust.objectives import Scorer
from permclust.objectives.ranks import highest_level
from permclust.polish.agglomeration import MergeCost, agglomerate
from permclust.polish.cells import HIGHEST_POWER, cover
from permclust.problem import Problem
from permclust.search.evaluator import Evaluator
from permclust.search.solution import Builder
from permclust_operators.draws import below
from permclust_operators.protocols import Labels, Permutation
from permclust_operators.traits import Traits

_WARD = MergeCost(1.0)
_COSTS = (MergeCost(0.0), MergeCost(0.5), _WARD)
_SPARE_CELLS = 8  # Beyond those for the clusters, so that even a small k has cells to choose from.
_MOST_EXTRA_CELLS = 100  # Merging costs the square of their number.
_ALWAYS_AFFORDABLE = 128  # Under a time limit, starts go beyond this k only as far as the time left allows.
_CLOCK_TICK = 1e-6
_GOLDEN_RATIO = 0.618  # Steps of this size cover a range evenly, however few they are.
_BELOW, _ABOVE = 0.75, 1.4  # A later start looks at this range of multiples of its k.
_NEAR_THE_BEST_EVERY = 4  # One start in this many looks near the best k so far,
_DENSE_EVERY = 3  # and one in this many for dense clusters that lie close, beside sparse ones.


class _Recipe(NamedTuple):
    """The range of k, the number of cells, the power by which their seeds are drawn, and how they merge."""

    fewest: int
    most: int
    cells: int
    power: int | None
    cost: MergeCost


@dataclass(frozen=True)
class MergedCells:
    """A construction: covers the points with small cells, merges those bottom-up, and keeps the best level.

    Called on its own, and as the first start of a run, it merges as Ward's method does. The second start
    favours far-off groups, and later ones vary the seeding, the rule and the range of k. An objective that
    has a `start` of its own supplies the labels instead.
    """

    def __call__(self, problem: Problem, rng: np.random.Generator) -> Permutation:
        labels = problem.objective.start(problem, rng)
        if labels is None:
            labels = _build(_first_recipe(problem), problem.scorer(), rng)
        return problem.join(labels)

    def in_run(self, evaluator: Evaluator) -> Callable[..., Any]:
        """The construction for one run, which varies its starts and charges for them."""
        return _Starts(evaluator)


class _Starts:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._turns = count()
        self._affordable_k = _ALWAYS_AFFORDABLE

    @property
    def traits(self) -> Traits:
        return Traits(self, trusted=True, label_form=self._labels)

    def __call__(self, problem: Problem, rng: np.random.Generator) -> Permutation:
        return problem.join(self._labels(problem, rng))

    def _labels(self, problem: Problem, rng: np.random.Generator) -> Labels:
        return self.plan(rng)(self._evaluator.scorer, rng)

    def plan(self, rng: np.random.Generator) -> Builder:
        """Choose the next start's recipe. Building it is most of the work, and any thread can do that."""
        evaluator, problem = self._evaluator, self._evaluator.problem
        budget = evaluator.budget
        if (labels := problem.objective.start(problem, rng)) is not None:
            return lambda scorer, rng: labels
        recipe = _recipe_for(next(self._turns), evaluator, rng)
        if budget.stop.seconds is not None:
            recipe = _up_to(recipe, max(self._affordable_k, problem.limits.fewest))
        if budget.remaining < 2:  # Nothing is left for choosing a level.
            return lambda scorer, rng: cover(problem, recipe.fewest, recipe.power, rng)[0]
        budget.spend(computed=1)
        return partial(_build if budget.stop.seconds is None else self._build_timed, recipe)

    def _build_timed(self, recipe: _Recipe, scorer: Scorer, rng: np.random.Generator) -> Labels:
        """A start cannot be cut short, and its time grows at most as the square of k."""
        budget = self._evaluator.budget
        began = budget.seconds
        labels = _build(recipe, scorer, rng)
        seconds, seconds_left = (
            budget.seconds - began,
            max(0.0, (budget.stop.seconds or 0.0) - budget.seconds),
        )
        growth = math.sqrt(seconds_left / max(seconds, _CLOCK_TICK))
        self._affordable_k = max(_ALWAYS_AFFORDABLE, int(recipe.most * growth))
        return labels


def _up_to(recipe: _Recipe, most: int) -> _Recipe:
    if recipe.most <= most:
        return recipe
    cells = min(recipe.cells, most + _MOST_EXTRA_CELLS)
    return recipe._replace(fewest=min(recipe.fewest, most), most=most, cells=cells)


def _first_recipe(problem: Problem) -> _Recipe:
    limits = problem.limits
    cells = limits.most + min(limits.most // 2, _MOST_EXTRA_CELLS) + _SPARE_CELLS
    return _Recipe(limits.fewest, limits.most, min(cells, problem.n_points), None, _WARD)


def _recipe_for(turn: int, evaluator: Evaluator, rng: np.random.Generator) -> _Recipe:
    first = _first_recipe(evaluator.problem)
    if turn == 0 or evaluator.best is None:
        return first
    if turn == 1:
        return first._replace(power=HIGHEST_POWER, cost=MergeCost(0.0))

    fewest, most = _range_of_k(turn, evaluator.problem.limits, evaluator.best.n_clusters, rng)
    most_cells = min(first.cells, 3 * most + _SPARE_CELLS)
    if (turn + 1) % _DENSE_EVERY == 0:
        return _Recipe(fewest, most, most_cells, 0, MergeCost(0.5, relative=True))
    cells = int(most * (most_cells / most) ** rng.random())
    return _Recipe(fewest, most, cells, None, _COSTS[below(len(_COSTS), rng)])


def _range_of_k(turn: int, limits: Limits, best_k: int, rng: np.random.Generator) -> tuple[int, int]:
    place = (turn * _GOLDEN_RATIO + 0.1 * rng.random()) % 1
    middle = limits.fewest * (limits.most / limits.fewest) ** place
    if (turn + 1) % _NEAR_THE_BEST_EVERY == 0:
        middle = max(best_k, limits.fewest)
    return max(limits.fewest, int(middle * _BELOW)), min(limits.most, int(middle * _ABOVE) + 1)


def _build(recipe: _Recipe, scorer: Scorer, rng: np.random.Generator) -> Labels:
    problem = scorer.problem
    cells, n_cells = cover(problem, recipe.cells, recipe.power, rng)
    if n_cells <= recipe.fewest:
        return cells
    between = scorer.table.between(cells)
    merges, forced = agglomerate(cells, between, recipe.cost, problem.limits.floor, recipe.fewest)
    level = min(max(forced, n_cells - recipe.most), len(merges))
    if level < len(merges):
        # By score alone: whole cells break rules on borders, which the climb will mend.
        level += highest_level(scorer.score_levels(cells, merges, skip=level))
    scorer.table.expect_merges(cells, merges[:level])
    return partitions.merged(cells, merges[:level])[0]
