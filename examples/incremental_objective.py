"""Write an objective that runs at full speed, by giving it a compiled, incremental climber.

The objective is the weighted sum of squares: each point counts by its weight, as towns do by their
population when depots are placed. With equal weights it is the built-in "sum_of_squares".
"""

from dataclasses import dataclass

import numba
import numpy as np

import permclust as pc


@dataclass(frozen=True, eq=False)
class WeightedSquares(pc.Objective):
    weights: np.ndarray

    minimised = True
    needs_k = True
    needs_matrix = False  # Operators then work from coordinates.

    def value(self, labels, problem):
        return means_and_cost(problem.points, self.weights, labels)[2]

    def climber(self, problem):
        return HartiganClimber(problem.points, self.weights, problem.limits.floor)


class HartiganClimber:
    """Moves one point at a time to the cluster in which it costs least."""

    def __init__(self, points, weights, floor):
        self.points, self.weights, self.floor = points, weights, floor

    def start(self, labels):
        self.labels, self.sizes = labels, np.bincount(labels)
        self.means, self.masses, self.cost = means_and_cost(self.points, self.weights, labels)
        self.changed = np.ones(len(self.sizes), dtype=np.bool_)
        return -self.cost  # A score is higher for better.

    def sweep(self, effort, rng):
        clusters = self.sizes, self.masses, self.means, self.changed
        self.cost -= move_points(self.points, self.weights, self.labels, *clusters, self.floor)
        return pc.Sweep(-self.cost, trial_moves=len(self.labels))


@numba.njit(fastmath=True)
def square(points, i, means, c):
    total = 0.0
    for axis in range(points.shape[1]):
        total += (points[i, axis] - means[c, axis]) ** 2
    return total


@numba.njit(fastmath=True)
def means_and_cost(points, weights, labels):
    masses = np.zeros(labels.max() + 1)
    means = np.zeros((len(masses), points.shape[1]))
    for i, c in enumerate(labels):
        masses[c] += weights[i]
    for i, c in enumerate(labels):
        for axis in range(points.shape[1]):
            means[c, axis] += points[i, axis] * weights[i] / masses[c]
    cost = 0.0
    for i, c in enumerate(labels):
        cost += weights[i] * square(points, i, means, c)
    return means, masses, cost


@numba.njit(fastmath=True)
def move_points(points, weights, labels, sizes, masses, means, changed, floor):
    """Make each move that gains, and return the total gain.

    A move that failed before can gain only if one of its two clusters has changed since.
    """
    was_changed = changed.copy()
    every, recent = np.arange(len(sizes)), np.flatnonzero(changed)
    changed[:] = False
    gain = 0.0
    for i, weight in enumerate(weights):
        own = labels[i]
        if sizes[own] == floor:
            continue
        saving = weight * masses[own] / (masses[own] - weight) * square(points, i, means, own)
        best, least = own, saving
        for c in every if was_changed[own] else recent:
            cost = weight * masses[c] * square(points, i, means, c)
            if cost < least * (masses[c] + weight) and c != own:
                best, least = c, cost / (masses[c] + weight)
        if best == own:
            continue
        for c, sign in ((own, -1), (best, 1)):
            sizes[c] += sign
            masses[c] += sign * weight
            changed[c] = True
            for axis in range(points.shape[1]):
                means[c, axis] += sign * weight / masses[c] * (points[i, axis] - means[c, axis])
        labels[i] = best
        gain += saving - least
    return gain


if __name__ == "__main__":
    towns = pc.datasets.blobs(1000, n_clusters=10, spread=4).X
    populations = np.random.default_rng(0).lognormal(size=len(towns))
    weighted = pc.Problem(towns, 20, objective=WeightedSquares(populations))
    unweighted = pc.solve(pc.Problem(towns, 20, objective="sum_of_squares"), seed=0)
    print(f"Ignoring the weights: {weighted.value(unweighted.labels):.1f}")
    print(f"Searching with them:  {pc.solve(weighted, seed=0).value:.1f}")
