"""Objectives that add up a matrix over the pairs that share a cluster."""

from permclust.objectives.pair_sums.objective import Diversity, PairSum

__all__ = ["Diversity", "PairSum"]
