"""The Davies-Bouldin index (1979)."""

from permclust.objectives.davies_bouldin.objective import DaviesBouldin

__all__ = ["DaviesBouldin"]
