"""Dunn's index (1974)."""

from permclust.objectives.dunn.objective import Dunn

__all__ = ["Dunn"]
