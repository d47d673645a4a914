"""Plain functions of unlike kinds: the default run beside a random descent by moves and swaps."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.distance import pdist, squareform

import permclust as pc
from benchmarks.harness import print_table, run

N, K, EVALUATIONS = 240, 12, 20_000


def objectives(X: np.ndarray, rng: np.random.Generator) -> dict[str, Callable[[np.ndarray], float]]:
    """Higher is better for each."""
    distances = squareform(pdist(X))
    signed = squareform(rng.normal(size=N * (N - 1) // 2))
    loads, kinds = rng.lognormal(size=N), rng.integers(8, size=N)
    first, second = rng.integers(N, size=(2, 6 * N))

    def within(matrix: np.ndarray, labels: np.ndarray) -> float:
        return float(matrix[labels[:, None] == labels].sum() / 2)

    def means(labels: np.ndarray) -> np.ndarray:
        return np.array([np.bincount(labels, column) for column in X.T]) / np.bincount(labels)

    return {
        "distances within clusters": lambda labels: within(distances, labels),
        "sum of squares": lambda labels: -float(((X - means(labels).T[labels]) ** 2).sum()),
        "signed affinities": lambda labels: within(signed, labels),
        "the heaviest load": lambda labels: -float(np.bincount(labels, loads).max()),
        "even mix of kinds": lambda labels: -float((np.bincount(8 * labels + kinds) ** 2).sum()),
        "friends together": lambda labels: float((labels[first] == labels[second]).sum()),
    }


def descent(
    value: Callable[[np.ndarray], float], floor: int, ceiling: int, rng: np.random.Generator
) -> float:
    """The peer. A trial that would break the sizes costs nothing."""
    labels = rng.permutation(N) % K
    best, used = value(labels), 1
    while used < EVALUATIONS:
        (one, other), trial = rng.integers(N, size=2), labels.copy()
        trial[one] = labels[other]
        if rng.random() < 1 / 2:
            trial[other] = labels[one]
        sizes = np.bincount(trial, minlength=K)
        if labels[one] != labels[other] and floor <= sizes.min() and sizes.max() <= ceiling:
            used += 1
            if (found := value(trial)) >= best:
                labels, best = trial, found
    return best


def rows(seed: int) -> Iterator[list[Any]]:
    rng = np.random.default_rng(seed)
    X = rng.uniform(size=(N, 4))
    for name, value in objectives(X, rng).items():
        chance = np.mean([value(rng.permutation(N) % K) for _ in range(50)])
        for ceiling in (None, N // K):
            problem = pc.Problem(
                X, K, objective=lambda labels, _, value=value: value(labels), max_cluster_size=ceiling
            )
            result = pc.solve(problem, seed=seed)
            peer = descent(value, problem.min_cluster_size, ceiling or N, rng)
            share = (result.score - chance) / (peer - chance)
            yield [name, "equal" if ceiling else "free", result.evaluations, f"{share:.1%}"]


def main(data: Path | None) -> None:
    """No outside data is needed."""
    print_table(["objective", "sizes", "evaluations", "share of the descent's gain"], list(rows(0)))


if __name__ == "__main__":
    run(main)
