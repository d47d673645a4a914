"""Local search on partitions, and the starts that suit it."""

from permclust.polish.local_search import LocalSearch
from permclust.polish.merged_cells import MergedCells

__all__ = ["LocalSearch", "MergedCells"]
