"""The pure searches with Split: their share of the tuned GA's silhouette, and their evaluations a second."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import permclust as pc
from benchmarks.harness import best_time, print_table, run, suite
from benchmarks.throughput import K, plain_deap_rate

SEARCHES = {
    "GA": pc.GeneticAlgorithm.pure(),
    "tabu": pc.TabuSearch.pure(),
    "swarm": pc.ParticleSwarm.pure(),
}
EVALUATIONS = 5000
STOP = pc.Stop(EVALUATIONS)


def shares(data: Path, seeds: int = 2) -> Iterator[list[Any]]:
    """For each set, with k given: the tuned GA's silhouette, and each search's mean share of it."""
    table = []
    for dataset in suite(data, largest=1000):
        X, k = dataset.X, dataset.n_clusters
        floor = max(1, len(X) // (10 * k))
        tuned = pc.solve(pc.Problem(X, k, min_cluster_size=floor), pc.GeneticAlgorithm(), STOP, seed=0).score
        problem = pc.Problem(X, k, min_cluster_size=floor, decoder=pc.Split())
        row = []
        for search in SEARCHES.values():
            scores = [pc.solve(problem, search, STOP, seed).score for seed in range(seeds)]
            row.append(np.mean(scores) / tuned)
        table.append(row)
        yield [dataset.name, tuned, *(f"{share:.1%}" for share in row)]
    yield ["mean", "", *(f"{share:.1%}" for share in np.mean(table, axis=0))]


def rates(n: int = 300) -> Iterator[list[Any]]:
    """Whole runs, with the building of their starts."""
    X = pc.datasets.blobs(n, K).X
    problem, plain = pc.Problem(X, K, decoder=pc.Split()), plain_deap_rate(X)
    yield ["plain DEAP", plain, 1.0]
    for name, search in SEARCHES.items():
        rate = EVALUATIONS / best_time(partial(pc.solve, problem, search, STOP, seed=0))
        yield [name, rate, rate / plain]


def main(data: Path | None) -> None:
    print_table(["n = 300", "evaluations a second", "times as many"], rates())
    if data is not None:
        print_table(["set", "tuned GA", *SEARCHES], shares(data))


if __name__ == "__main__":
    run(main)
