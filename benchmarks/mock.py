"""pymoo's NSGA-II with the encoding, starts and operators of MOCK (Handl and Knowles, 2007).

Gene i names a point that shares the cluster of point i. Decoding and scoring are compiled.
"""

import numpy as np
from numba import njit
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.core.mutation import Mutation
from pymoo.core.problem import Problem
from pymoo.operators.crossover.ux import UniformCrossover
from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist, squareform
from sklearn.cluster import KMeans

POPULATION = 100
NEIGHBOURS = 10


@njit(cache=True)
def scored(genes: np.ndarray, X: np.ndarray, neighbours: np.ndarray) -> tuple[float, float, int]:
    """The sum of squares, the connectivity and k."""
    n = len(genes)
    labels, k = np.full(n, -1), 0
    for first in range(n):
        point = first
        while labels[point] == -1:
            labels[point], point = -2, genes[point]
        label = k if labels[point] == -2 else labels[point]
        k += label == k
        point = first
        while labels[point] == -2:
            labels[point], point = label, genes[point]

    sums, sizes, connectivity = np.zeros((k, X.shape[1])), np.zeros(k), 0.0
    for point in range(n):
        sizes[labels[point]] += 1
        for axis in range(X.shape[1]):
            sums[labels[point], axis] += X[point, axis]
        for j in range(NEIGHBOURS):
            connectivity += (labels[neighbours[point, j]] != labels[point]) / (j + 1)
    return (X**2).sum() - ((sums**2).sum(axis=1) / sizes).sum(), connectivity, k


class Clustering(Problem):
    def __init__(self, X: np.ndarray, most: int) -> None:
        super().__init__(n_var=len(X), n_obj=2, n_ieq_constr=2, vtype=int)
        self.X, self.most = X - X.mean(axis=0), most
        self.neighbours = np.ascontiguousarray(KDTree(X).query(X, NEIGHBOURS + 1)[1][:, 1:])

    def _evaluate(self, population: np.ndarray, out: dict, *args: object, **options: object) -> None:
        found = np.array([scored(genes, self.X, self.neighbours) for genes in population.astype(np.int64)])
        out["F"], out["G"] = found[:, :2], np.column_stack([2 - found[:, 2], found[:, 2] - self.most])


class NeighbourMutation(Mutation):
    """A link to the l-th neighbour changes with the chance 1/n + (l/n)²."""

    def __init__(self, rng: np.random.Generator) -> None:
        super().__init__()
        self.rng = rng

    def _do(self, problem: Clustering, population: np.ndarray, **options: object) -> np.ndarray:
        n = problem.n_var
        for genes in population:
            most = 1 / n + ((NEIGHBOURS + 1) / n) ** 2
            drawn = self.rng.integers(n, size=self.rng.binomial(n, most))
            is_link = problem.neighbours[drawn] == genes[drawn, None]
            ranks = np.where(is_link.any(axis=1), is_link.argmax(axis=1), NEIGHBOURS) + 1
            drawn = drawn[self.rng.random(len(drawn)) * most < 1 / n + (ranks / n) ** 2]
            genes[drawn] = problem.neighbours[drawn, self.rng.integers(NEIGHBOURS, size=len(drawn))]
        return population


def starts(problem: Clustering, rng: np.random.Generator) -> np.ndarray:
    """Half cut the spanning tree's most interesting links, and half cut it where k-means does."""
    X, n = problem.X, problem.n_var
    distances = squareform(pdist(X) + 1e-12)
    _, parents = breadth_first_order(minimum_spanning_tree(distances), 0, directed=False)
    parents[0] = 0
    lengths = distances[np.arange(n), parents]
    ranks = np.minimum(
        (distances < lengths[:, None]).sum(axis=1), (distances[parents] < lengths[:, None]).sum(axis=1)
    )
    interesting = np.lexsort((-lengths, -ranks))

    population = np.tile(parents.astype(np.int64), (POPULATION, 1))
    for place, genes in enumerate(population):
        k = 2 + place // 2 % (problem.most - 1)
        if place % 2:
            genes[interesting[: k - 1]] = interesting[: k - 1]
            continue
        labels = KMeans(k, n_init=1, max_iter=10, random_state=place).fit_predict(X)
        cut = np.flatnonzero(labels != labels[parents])
        roots = np.zeros(k, dtype=np.int64)
        roots[labels[cut]] = cut  # Pieces of one cluster are linked, so that the labels decode as they are.
        roots[labels[0]] = 0
        genes[cut] = roots[labels[cut]]
    return population


def algorithm(problem: Clustering, seed: int) -> NSGA2:
    rng = np.random.default_rng(seed)
    return NSGA2(
        POPULATION,
        sampling=starts(problem, rng),
        crossover=UniformCrossover(prob=0.7),
        mutation=NeighbourMutation(rng),
        eliminate_duplicates=False,
    )
