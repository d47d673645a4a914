"""Write an objective that runs at full speed, by giving it a compiled, incremental climber.

The objective is the weighted sum of squares: each point counts by its weight, as towns do by their
population when depots are placed. With equal weights it is the built-in "sum_of_squares".
"""

from dataclasses import dataclass
from typing import NamedTuple

import numba
import numpy as np

import permclust as pc


@dataclass(frozen=True, eq=False)
class WeightedSquares(pc.Objective):
    weights: np.ndarray

    minimised = True
    is_compact = True  # Random starts would be wasted on it.
    needs_k = True
    needs_matrix = False  # Operators then work from coordinates.

    def value(self, labels, problem):
        return means_and_cost(problem.points, self.weights, labels)[2]

    def climber(self, problem):
        return HartiganClimber(problem.points, self.weights, problem.limits.floor)


class Clusters(NamedTuple):
    sizes: np.ndarray
    masses: np.ndarray
    means: np.ndarray  # One column for each cluster.
    changed: np.ndarray


class HartiganClimber:
    """Moves one point at a time to the cluster in which it costs least."""

    def __init__(self, points, weights, floor):
        self.points, self.weights, self.floor = points, weights, floor
        self.columns = points.T.copy()

    def start(self, labels):
        means, masses, self.cost = means_and_cost(self.points, self.weights, labels)
        self.clusters = Clusters(np.bincount(labels), masses, means, np.ones(len(masses), dtype=bool))
        self.labels = labels
        # What each point costs where it is, and at least what it would cost elsewhere.
        self.here, self.elsewhere = np.full((2, len(labels)), 1e300)
        return -self.cost  # A score is higher for better.

    def sweep(self, effort, rng):
        state = self.weights, self.labels, self.clusters, self.here, self.elsewhere
        remeasure(self.columns, *state)
        self.cost -= move_points(self.points, *state, self.floor)
        return pc.Sweep(-self.cost, trial_moves=len(self.labels))


kernel = numba.njit(fastmath=True, error_model="numpy")  # Both options let loops vectorise.


@kernel
def means_and_cost(points, weights, labels):
    masses = np.zeros(labels.max() + 1)
    means = np.zeros((points.shape[1], len(masses)))
    for i, c in enumerate(labels):
        masses[c] += weights[i]
        for axis in range(len(means)):
            means[axis, c] += weights[i] * points[i, axis]
    means /= masses
    cost = 0.0
    for i, c in enumerate(labels):
        for axis in range(len(means)):
            cost += weights[i] * (points[i, axis] - means[axis, c]) ** 2
    return means, masses, cost


@kernel
def fill_squares(columns, place, squares):
    squares[:] = 0.0
    for axis in range(len(place)):
        column, value = columns[axis], place[axis]
        for j in range(len(squares)):
            squares[j] += (column[j] - value) ** 2


@kernel
def remeasure(columns, weights, labels, clusters, here, elsewhere):
    """Only the clusters that have changed can alter what a point costs."""
    squares = np.empty(len(labels))
    for c in np.flatnonzero(clusters.changed):
        fill_squares(columns, clusters.means[:, c], squares)
        mass = clusters.masses[c]
        for i in range(len(labels)):
            inside, own, other = labels[i] == c, here[i], elsewhere[i]
            cost = weights[i] * mass / (mass + (-weights[i] if inside else weights[i]) + 1e-300) * squares[i]
            here[i] = cost if inside else own
            elsewhere[i] = other if inside | (other < cost) else cost
    clusters.changed[:] = False


@kernel
def move_points(points, weights, labels, clusters, here, elsewhere, floor):
    """Make each move that gains, and return the total gain."""
    sizes, masses, means, changed = clusters
    costs, gain = np.empty(len(sizes)), 0.0
    for i, weight in enumerate(weights):
        own = labels[i]
        if elsewhere[i] >= here[i] or sizes[own] == floor:
            continue
        fill_squares(means, points[i], costs)
        saving = weight * masses[own] / (masses[own] - weight) * costs[own]
        for c in range(len(costs)):
            costs[c] *= weight * masses[c] / (masses[c] + weight)
        costs[own] = 1e300
        best = costs.argmin()
        elsewhere[i] = costs[best]
        if costs[best] >= saving:
            continue
        for c, sign in ((own, -1), (best, 1)):
            sizes[c] += sign
            masses[c] += sign * weight
            changed[c] = True
            for axis in range(len(means)):
                means[axis, c] += sign * weight / masses[c] * (points[i, axis] - means[axis, c])
        labels[i] = best
        gain += saving - costs[best]
    return gain


if __name__ == "__main__":
    towns = pc.datasets.blobs(1000, n_clusters=10, spread=4).X
    populations = np.random.default_rng(0).lognormal(size=len(towns))
    weighted = pc.Problem(towns, 20, objective=WeightedSquares(populations))
    unweighted = pc.solve(pc.Problem(towns, 20, objective="sum_of_squares"), seed=0)
    print(f"Ignoring the weights: {weighted.value(unweighted.labels):.1f}")
    print(f"Searching with them:  {pc.solve(weighted, seed=0).value:.1f}")
