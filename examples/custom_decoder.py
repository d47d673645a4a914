"""Write a decoder: cut the path into clusters of equal size, as for teams or delivery rounds."""

from dataclasses import dataclass

import numpy as np

import permclust as pc
from permclust.operators import greedy_edge, swap, two_opt


@dataclass(frozen=True)
class EqualPieces:
    """The first n/k points of the permutation are one cluster, the next n/k another, and so on."""

    def decode(self, permutation: np.ndarray, problem: pc.Problem) -> np.ndarray:
        labels = np.empty(problem.n_points, dtype=np.int64)
        labels[permutation] = np.arange(problem.n_points) * problem.n_clusters // problem.n_points
        return labels


X = np.random.default_rng(0).normal(size=(80, 2))
problem = pc.Problem(X, n_clusters=4, decoder=EqualPieces())
algorithm = pc.GeneticAlgorithm.paper(construction=greedy_edge, mutation=[swap, two_opt], mutation_rate=0.9)
print(pc.solve(problem, algorithm, stop=pc.Stop(evaluations=10_000), seed=0))
