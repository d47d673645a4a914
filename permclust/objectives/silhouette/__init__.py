"""The mean silhouette (Rousseeuw, 1987), and two variants of it."""

from permclust.objectives.silhouette.objective import Silhouette

__all__ = ["Silhouette"]
