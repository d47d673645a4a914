"""The summed distance to each cluster's best member: the objective of k-medoids and of the p-median."""

from permclust.objectives.medoids.objective import Medoids

__all__ = ["Medoids"]
