"""Write a mutation, check it, and run the paper's GA with it."""

import numpy as np

import permclust as pc
from permclust.operators import two_opt


def mend_long_edge(permutation: np.ndarray, problem: pc.Problem, rng: np.random.Generator) -> np.ndarray:
    """Pick an edge, long ones more often, and reverse a segment so that a near neighbour comes next."""
    lengths = problem.distances[permutation[:-1], permutation[1:]].cumsum()
    i = lengths.searchsorted(rng.random() * lengths[-1])
    neighbour = rng.choice(problem.neighbours[permutation[i]])
    j = np.flatnonzero(permutation == neighbour)[0]
    segment = slice(min(i, j) + 1, max(i, j) + 1)
    child = permutation.copy()  # An operator never changes its input.
    child[segment] = permutation[segment][::-1]
    return child


problem = pc.Problem(pc.datasets.blobs(90, n_clusters=3).X, n_clusters=3, decoder=pc.LongEdges())
print(pc.check_operator(mend_long_edge, problem), end="\n\n")

for mutation in (two_opt, mend_long_edge):
    algorithm = pc.GeneticAlgorithm.paper(mutation=mutation, mutation_rate=0.9)
    result = pc.solve(problem, algorithm, stop=pc.Stop(evaluations=10_000), seed=0)
    count = result.operators[mutation.__name__]
    print(f"{mutation.__name__:15} score {result.score:.3f}; {count.improvements}/{count.calls} improved")
