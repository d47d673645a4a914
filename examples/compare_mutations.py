"""Compares a new mutation with 2-opt: ten runs of each on two problems, with statistics and plots."""

import numpy as np

import permclust as pc
from permclust.operators import two_opt


def join_neighbour(permutation, problem, rng):
    """Reverse the segment that brings a random point next to one of its nearest neighbours."""
    point = rng.integers(problem.n_points)
    ends = np.isin(permutation, [point, rng.choice(problem.neighbours[point])])
    i, j = np.flatnonzero(ends)
    child = permutation.copy()
    child[i + 1 : j + 1] = permutation[j:i:-1]
    return child


data = {"three": pc.datasets.blobs(40, 3), "five": pc.datasets.blobs(40, 5)}
problems = {name: pc.Problem(d.X, n_clusters=d.labels.max() + 1) for name, d in data.items()}
methods = {m.__name__: pc.GeneticAlgorithm.paper(mutation=m) for m in (join_neighbour, two_opt)}
truth = {name: d.labels for name, d in data.items()}
experiment = pc.Experiment(problems, methods, 10, pc.Stop(evaluations=2000), seed=0, references=truth)
results = experiment.run("runs", workers=2)
print(results)  # Scores, each operator's calls and improvements, tests and ranks.
results.report("report.html")  # The same tables, with the plots.
