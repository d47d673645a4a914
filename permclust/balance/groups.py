"""From a table to its balanced groups."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from permclust._support import checks, memory
from permclust._support.arrays import Floats, Ints
from permclust.algorithms.search import Search
from permclust.balance.imbalance import Imbalance
from permclust.balance.likeness import likeness, widest_gaps
from permclust.columns import Selection, frames
from permclust.columns.selection import select_in_frame
from permclust.problem import Problem
from permclust.problem.specification import equal_sizes
from permclust.result import Result
from permclust.search.evaluator import Evaluator
from permclust.solver import solve
from permclust.stop import Stop

_SPREAD_WEIGHT = 0.3  # Of a column's squared deviations, which even out its variance, beside its values.
#: A climb tries this many swaps in all or for each group, whichever is more, but within these passes.
_TRIALS, _TRIALS_A_GROUP, _FEWEST_PASSES, _MOST_PASSES = 4_000_000, 200, 2, 20_000
#: Up to so many, rows that are in a pair are placed by a pair sum, which needs a matrix.
_MOST_PAIRED_ROWS = 4096


def balanced_groups(
    table: Any,
    n_groups: int,
    *,
    must_link: ArrayLike | None = None,
    cannot_link: ArrayLike | None = None,
    seed: int | None = None,
) -> Result:
    """Split the rows of a ``table`` into groups that are alike.

    Sizes differ by at most one. So does each level's count: always for up to two categories and no pairs, and
    otherwise as nearly as the search can. Within that, the means and variances are evened out.

    Parameters
    ----------
    table
        An array or a frame, which may have gaps and categories. Ids and dates are left out, with a note.
    n_groups
        How many groups to make.
    must_link, cannot_link, seed
        As in `Problem` and `solve`.

    Returns
    -------
    Result
        ``details["gaps"]`` has, by column, the farthest that a group's mean is from the whole, in standard
        deviations; or for a category, the most by which a level's counts differ.
    """
    return balance(select_in_frame(frames.typed(table)), n_groups, must_link, cannot_link, seed)


def balance(table: Selection, k: int, must_link: Any, cannot_link: Any, seed: int | None) -> Result:
    """`balanced_groups`, for a table whose columns have been chosen."""
    n = len(table.points)
    checks.whole("n_groups", k, 1)
    if k > n:
        raise ValueError(f"n_groups={k} is more than the {n} rows")
    is_category = np.array([name in table.categories for name in table.columns])
    features, levels = _features(table.points[:, ~is_category]), _levels(table.points[:, is_category])
    memory.require(
        24 * k * int(levels.max(initial=0)), "counting each level in each group", "use fewer levels"
    )
    least, most = equal_sizes(n, k)
    rules: dict[str, Any] = {"min_cluster_size": least, "max_cluster_size": most}
    rules |= {"must_link": must_link, "cannot_link": cannot_link}
    n_trials = max(_TRIALS, _TRIALS_A_GROUP * k)
    passes = min(max(n_trials // n, _FEWEST_PASSES), _MOST_PASSES)
    problem = Problem(features, k, objective=Imbalance(levels, passes), **rules)

    start = None
    if len(problem.feasible_set.rules.named) and n <= _MOST_PAIRED_ROWS:
        paired = Problem(_affinities(features, levels), k, "affinity", objective="pair_sum", **rules)
        first = solve(paired, seed=seed)
        start, seed = first.labels, first.seed
    result = solve(problem, Annealing(), Stop(iterations=1), seed, start_labels=start)
    gaps = widest_gaps(list(likeness(table, result.labels)))
    return replace(result, centroids=None, notes=(*table.notes, *result.notes), details={"gaps": gaps})


@dataclass(frozen=True)
class Annealing(Search):
    """One climb, which for `Imbalance` is an annealing."""

    def run(self, evaluator: Evaluator, rng: np.random.Generator) -> None:
        self.begin(evaluator, rng).starts(1)


def _features(measurements: Floats) -> Floats:
    """Each column's standard scores, and those of their squares. A gap is 0, and so pulls no mean."""
    n, width = measurements.shape
    features = np.zeros((n, max(1, 2 * width)), order="F")
    for position, column in enumerate(measurements.T):
        is_present = ~np.isnan(column)
        scores = _standard_scores(column[is_present])
        features[is_present, position] = scores
        features[is_present, width + position] = _SPREAD_WEIGHT * _standard_scores(scores**2)
    return features


def _standard_scores(values: Floats) -> Floats:
    if not len(values) or np.allclose(values.min(), values.max(), rtol=1e-12, atol=0):
        return np.zeros(len(values))
    scaled = values / abs(values).max()  # So that no square overflows.
    return (scaled - scaled.mean()) / scaled.std()


def _levels(codes: Floats) -> Ints:
    """Numbered apart for each category. A missing cell is a level too."""
    levels = np.nan_to_num(codes + 1).astype(np.int64)
    counts = levels.max(axis=0) + 1
    return np.ascontiguousarray(levels + counts.cumsum() - counts)


def _affinities(features: Floats, levels: Ints) -> Floats:
    """Their pair sum falls with the squares of the groups' sums, and far more with each pair of one level."""
    products = features @ features.T
    shared = sum(column[:, None] == column for column in levels.T)
    return -(products + products.T) / 2 - shared * (1 + 8 * products.diagonal().mean())
