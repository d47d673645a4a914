"""How solutions are ordered: feasible above infeasible, and then by score."""

import math
from typing import TypeAlias

#: Minus the violation, then the score. Tuples compare in that order, so the greater rank is the better.
Rank: TypeAlias = tuple[float, float]

WORST: Rank = (-math.inf, -math.inf)
ROUNDING = 1e-10  # Scores that differ by less than this share of their size are equal.


def beats(rank: Rank, other: Rank) -> bool:
    """Whether ``rank`` is better than ``other`` by more than rounding."""
    if rank[0] != other[0]:
        return rank[0] > other[0]
    return rank[1] > other[1] + ROUNDING * abs(other[1])


def best_level(ranks: list[Rank]) -> int:
    """The position of the best rank: the last, so the coarsest, of those equal but for rounding."""
    best_feasibility, best_score = max(ranks)
    good_enough = best_feasibility, best_score - ROUNDING * abs(best_score)
    return next(level for level in reversed(range(len(ranks))) if ranks[level] >= good_enough)


def highest_level(scores: list[float]) -> int:
    """`best_level` by score alone."""
    return best_level([(0.0, score) for score in scores])
