"""The climber for medoids and the sum of squares, where loads are bounded or centres are fixed."""

from permclust.objectives.capacitated.bisection import balanced_start
from permclust.objectives.capacitated.climber import CapacitatedClimber

__all__ = ["CapacitatedClimber", "balanced_start"]
