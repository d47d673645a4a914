"""A rule of your own that the search keeps directly: no town may be too far from its territory's medoid."""

import numpy as np

import permclust as pc


class MaximumRadius(pc.Constraint):
    def __init__(self, radius):
        self.radius = radius

    def violations_from(self, problem):
        """How far each town would be out of reach of each possible centre. The search steers by this."""
        return np.maximum(problem.distances - self.radius, 0)

    def violation(self, partition):
        """The same for a whole partition. This decides what is feasible."""
        problem, labels = partition.problem, partition.labels
        medoids = problem.objective.centres(labels, problem)
        distances = problem.distances[medoids[labels], np.arange(len(labels))]
        return np.maximum(distances - self.radius, 0).sum()


rng = np.random.default_rng(0)
towns, demand = rng.uniform(0, 100, (200, 2)), rng.integers(1, 20, 200)

for constraints in ([], [MaximumRadius(24)]):
    problem = pc.Problem(towns, 10, objective="medoids", loads=demand, max_load=230, constraints=constraints)
    result = pc.solve(problem, seed=0)
    farthest = np.linalg.norm(towns - towns[result.medoids[result.labels]], axis=1).max()
    print(f"cost {result.value:.0f}, farthest town {farthest:.1f}, heaviest load {result.loads.max():.0f}")
assert result.feasible and farthest <= 24
