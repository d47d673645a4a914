"""A start that looks at every k for the price of one evaluation."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from typing import Any

import numpy as np

from permclust._support import partitions
from permclust.objectives import Scorer
from permclust.polish.cells import cover
from permclust.polish.recipes import Recipe, first_recipe, later_recipe
from permclust.problem import Problem
from permclust.reduction import sampling
from permclust.search.evaluator import Evaluator
from permclust.search.solution import Builder
from permclust_operators.protocols import Labels, Permutation
from permclust_operators.traits import Traits

_ALWAYS_AFFORDABLE = 128  # Under a time limit, starts go beyond this k only as far as the time left allows.
_CLOCK_TICK = 1e-6


@dataclass(frozen=True)
class MergedCells:
    """A construction: covers the points with small cells, merges those bottom-up, and keeps the best level.

    Called on its own, and as the first start of a run, it merges as Ward's method does. The second start
    favours far-off groups, and later ones vary the seeding, the rule and the range of k. An objective that
    has a `start` of its own supplies the labels instead. If it has none and is not compact, each start in a
    run is the best by score of this and some random partitions.
    """

    def __call__(self, problem: Problem, rng: np.random.Generator) -> Permutation:
        labels = problem.objective.start(problem, rng)
        if labels is None:
            labels = first_recipe(problem.limits).build(problem.scorer(), rng)
        return problem.join(labels)

    def in_run(self, evaluator: Evaluator) -> Callable[..., Any]:
        """The construction for one run, which varies its starts and charges for them."""
        return _Starts(evaluator)


class _Starts:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._limits = evaluator.problem.limits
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
        problem, budget = self._evaluator.problem, self._evaluator.budget
        if (labels := problem.objective.start(problem, rng)) is not None:
            return lambda scorer, rng: labels
        build = self._compact_start(rng)
        limits = problem.limits
        counts = {limits.fewest, math.isqrt(limits.fewest * limits.most), limits.most}
        if problem.objective.is_compact or budget.remaining < len(counts) + 3:  # Two are left for a climb.
            return build
        budget.spend(computed=1 + len(counts))
        return partial(self._best_beside_random, build, sorted(counts))

    def _best_beside_random(
        self, build: Builder, counts: list[int], scorer: Scorer, rng: np.random.Generator
    ) -> Labels:
        problem = self._evaluator.problem
        rivals = [build(scorer, rng), *(rng.permutation(problem.n_points) % k for k in counts)]
        fitted = [problem.feasible_set.fit_to_rules(partitions.numbered(labels)[0]) for labels in rivals]
        return max((partitions.numbered(labels)[0] for labels in fitted), key=scorer.rank)

    def _compact_start(self, rng: np.random.Generator) -> Builder:
        problem, budget, best = self._evaluator.problem, self._evaluator.budget, self._evaluator.best
        turn = next(self._turns)
        if turn == 0 or best is None:
            recipe = first_recipe(self._limits)
        else:
            recipe = later_recipe(turn, self._limits, best.n_clusters, rng)
        if budget.stop.seconds is not None:
            recipe = recipe.up_to(max(self._affordable_k, problem.limits.fewest))
        if budget.remaining < 2:  # Nothing is left for choosing a level.
            return lambda scorer, rng: cover(problem, recipe.fewest, recipe.power, rng)[0]
        budget.spend(computed=1)
        build = recipe.build if budget.stop.seconds is None else partial(self._build_timed, recipe)
        if best is None and problem.sampled and recipe.most == self._limits.most:
            return lambda scorer, rng: self._unflattered(build(scorer, rng), scorer, rng)
        return build

    def _build_timed(self, recipe: Recipe, scorer: Scorer, rng: np.random.Generator) -> Labels:
        """A start cannot be cut short, and its time grows at most as the square of k."""
        budget = self._evaluator.budget
        began = budget.seconds
        labels = recipe.build(scorer, rng)
        seconds = max(budget.seconds - began, _CLOCK_TICK)
        seconds_left = max(0.0, (budget.stop.seconds or 0.0) - budget.seconds)
        self._affordable_k = max(_ALWAYS_AFFORDABLE, int(recipe.most * math.sqrt(seconds_left / seconds)))
        return labels

    def _unflattered(self, first: Labels, scorer: Scorer, rng: np.random.Generator) -> Labels:
        """The first start on a sample, which also decides how many clusters the later ones look for.

        Clusters of few points fit a sample better than they fit other rows. So starts go beyond the square
        root of its size only if the first is best there, and still is on rows that were held out.
        """
        problem, k = self._evaluator.problem, int(first.max()) + 1
        usual = math.isqrt(problem.n_points)
        if not self._limits.fewest < usual < self._limits.most:
            return first
        if k <= usual:
            self._limits = replace(self._limits, most=min(max(usual, 2 * k), self._limits.most))
            return first
        fewer = replace(self._limits, most=usual)
        rival = first_recipe(fewer).build(scorer, rng)
        if _held_out_score(first, problem) > _held_out_score(rival, problem):
            return first
        self._limits = fewer
        return rival


def _held_out_score(labels: Labels, problem: Problem) -> float:
    """The score of as many points as the sample has, from outside it."""
    kept, sample = problem.space.kept, problem.space.sample.points
    drawn, _ = sampling.draw(kept.weights, 2 * len(sample), seed=1)
    others = np.sort(drawn[~np.isin(drawn, sample)][: len(sample)])
    _, nearest = np.unique(problem.extension(labels).of(others), return_inverse=True)
    value = problem.objective.value_of_rows(kept.rows[others], nearest, problem)
    return -value if problem.objective.minimised else value
