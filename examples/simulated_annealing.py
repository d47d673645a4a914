"""Write a whole algorithm: simulated annealing (Kirkpatrick, Gelatt and Vecchi, 1983) over local optima.

The evaluator keeps the budget, the best permutation and the history, and it ends the run.
"""

from dataclasses import dataclass

import permclust as pc
from permclust.operators import refound_cluster


@dataclass(frozen=True)
class SimulatedAnnealing:
    temperature: float = 0.005  # As a share of the score.
    cooling: float = 0.99

    def run(self, evaluator, rng):
        problem, temperature = evaluator.problem, self.temperature
        current, score = evaluator.improve(pc.MergedCells()(problem, rng))
        for _ in evaluator.iterations():
            candidate, candidate_score = evaluator.improve(refound_cluster(current, problem, rng))
            # A loss is accepted with probability exp(-loss / temperature).
            if score - candidate_score <= temperature * abs(score) * rng.exponential():
                current, score = candidate, candidate_score
            temperature *= self.cooling


X = pc.datasets.blobs(600, n_clusters=30, spread=4).X
for objective in ("silhouette", "sum_of_squares"):
    problem = pc.Problem(X, n_clusters=20, objective=objective)
    for algorithm in (SimulatedAnnealing(), pc.GeneticAlgorithm()):
        result = pc.solve(problem, algorithm, stop=pc.Stop(evaluations=5000), seed=0)
        print(f"{result.algorithm:20} {objective} {result.value:.5g}")
