"""One silhouette: `Problem.score` beside kmedoids, and `silhouette_score` beside scikit-learn."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import kmedoids
import numpy as np
from sklearn.metrics import silhouette_score

import permclust as pc
from benchmarks.harness import best_time, geometric_mean, peer_time, print_table, run


def per_partition(score: Callable[[np.ndarray], Any], partitions: np.ndarray) -> float:
    """Milliseconds for each of ``partitions``, which are unrelated, so that nothing can be reused."""
    return 1e3 * best_time(lambda: [score(labels) for labels in partitions]) / len(partitions)


def from_matrix() -> Iterator[list[Any]]:
    rng, ratios = np.random.default_rng(0), []
    for n in (300, 1000, 3000, 8000):
        problem = pc.Problem(rng.normal(size=(n, 2)), min_cluster_size=1)
        matrix = problem.distances.copy()
        read = 1e3 * best_time(matrix.view(np.int32).max, 10)
        for k in (3, 10):
            partitions = rng.integers(0, k, (max(5, 30_000 // n), n))
            ours = per_partition(problem.score, partitions)
            peer = min(
                per_partition(partial(kmedoids.silhouette, matrix, n_cpu=cpus), partitions.astype(np.uint64))
                for cpus in (1, 2)
            )
            ratios.append(peer / ours)
            yield [n, k, ours, peer, ratios[-1], read]
    yield ["geometric mean", "", "", "", geometric_mean(ratios), ""]


def from_points() -> Iterator[list[Any]]:
    for columns in (2, 16, 784):
        for n in (1000, 10_000, 50_000):
            data = pc.datasets.blobs(n, 10, columns)
            ours, peer = (
                peer_time(partial(score, data.X, data.labels))[0]
                for score in (pc.silhouette_score, silhouette_score)
            )
            yield [n, columns, ours, peer, peer / ours]


def main(data: Path | None) -> None:
    print_table(
        ["n", "k", "Problem.score, ms", "kmedoids, ms", "times as fast", "NumPy reading the matrix once, ms"],
        from_matrix(),
    )
    print_table(["n", "columns", "silhouette_score, s", "scikit-learn, s", "times as fast"], from_points())


if __name__ == "__main__":
    run(main)
