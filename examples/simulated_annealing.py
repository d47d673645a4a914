"""Write a whole algorithm: simulated annealing (Kirkpatrick, Gelatt and Vecchi, 1983).

The evaluator keeps the budget, the best permutation and the history, and it ends the run.
"""

from dataclasses import dataclass

import numpy as np

import permclust as pc
from permclust.operators import nearest_neighbour, neighbour_insertion, neighbour_two_opt


@dataclass(frozen=True)
class SimulatedAnnealing:
    temperature: float = 0.02
    cooling: float = 0.95
    moves_per_iteration: int = 100

    def run(self, evaluator, rng: np.random.Generator) -> None:
        problem, temperature = evaluator.problem, self.temperature
        current = nearest_neighbour(problem, rng)
        score = evaluator.evaluate(current)
        for _ in evaluator.iterations():
            for _ in range(self.moves_per_iteration):
                move = neighbour_two_opt if rng.random() < 0.5 else neighbour_insertion
                candidate = move(current, problem, rng)
                candidate_score = evaluator.evaluate(candidate)
                # A loss is accepted with probability exp(-loss / temperature).
                if score - candidate_score <= temperature * rng.exponential():
                    current, score = candidate, candidate_score
            temperature *= self.cooling


problem = pc.Problem(pc.datasets.blobs(120, n_clusters=4, spread=1.8).X, n_clusters=4)
for algorithm in (pc.RandomSearch(), pc.Construction(nearest_neighbour), SimulatedAnnealing()):
    result = pc.solve(problem, algorithm, stop=pc.Stop(evaluations=10_000), seed=0)
    print(f"{result.algorithm:20} score {result.score:.3f}, evaluations {result.evaluations:,}")
