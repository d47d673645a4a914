"""The sum of squared distances to the clusters' means: the objective of k-means."""

from permclust.objectives.sum_of_squares.objective import SumOfSquares

__all__ = ["SumOfSquares"]
