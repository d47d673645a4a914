"""Medoids: the proved optima of the OR-Library's p-median problems, and a race with FasterPAM."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import kmedoids
import numpy as np
import pandas as pd
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import cdist

import permclust as pc
from benchmarks.harness import geometric_mean, needed, peer_time, print_table, run, suite, timed

SECONDS = 10
PEER_RUNS = 10
SEEDS = 3
ROUNDING = 1e-9


def p_median(path: Path) -> tuple[np.ndarray, int]:
    """The shortest paths of an instance, and its k."""
    lines = np.loadtxt(path, dtype=np.int64)
    n, _, k = lines[0]
    edges = np.zeros((n, n))
    for start, end, length in lines[1:]:  # The last of repeated edges wins.
        edges[start - 1, end - 1] = edges[end - 1, start - 1] = length
    return shortest_path(edges, directed=False), int(k)


def fasterpam(data: np.ndarray, k: int, metric: str) -> float:
    """The least cost of ten runs, which share one matrix."""
    matrix = data if metric == "precomputed" else cdist(data, data)
    runs = (kmedoids.fasterpam(matrix, k, random_state=seed, n_cpu=1) for seed in range(PEER_RUNS))
    return min(float(found.loss) for found in runs)


def search(data: np.ndarray, k: int, metric: str, cost: float, seed: int) -> pc.Result:
    """Build the problem, and solve it until it reaches ``cost``."""
    problem = pc.Problem(data, k, metric, objective="medoids")
    return pc.solve(problem, stop=pc.Stop(seconds=SECONDS, target=-cost * (1 + ROUNDING)), seed=seed)


def race(data: np.ndarray, k: int, metric: str, cost: float) -> tuple[list[float], int]:
    """The seconds for each seed, and how many of them reached ``cost``."""
    runs = [timed(partial(search, data, k, metric, cost, seed)) for seed in range(SEEDS)]
    return [seconds for seconds, _ in runs], sum(result.stop_reason == "target" for _, result in runs)


def optima_rows(data: Path) -> Iterator[list[Any]]:
    for name, optimum in pd.read_csv(data / "pmed/optima.csv").itertuples(index=False):
        matrix, k = p_median(data / f"pmed/{name}.txt.gz")
        peer_seconds, peer_cost = peer_time(partial(fasterpam, matrix, k, "precomputed"))
        seconds, reached = race(matrix, k, "precomputed", optimum)
        peer = f"{peer_cost:.0f}", peer_seconds
        yield [name, len(matrix), k, optimum, *peer, f"{reached} of {SEEDS}", median(seconds), max(seconds)]


def race_rows(data: Path) -> Iterator[list[Any]]:
    speedups = []
    for dataset in suite(data, 3000):
        for k in (10, 50):
            peer_seconds, cost = peer_time(partial(fasterpam, dataset.X, k, "euclidean"))
            seconds, reached = race(dataset.X, k, "euclidean", cost)
            speedups.append(peer_seconds / median(seconds))
            times = 1000 * peer_seconds, 1000 * median(seconds)
            yield [dataset.name, len(dataset.X), k, f"{reached} of {SEEDS}", *times, speedups[-1]]
    yield ["geometric mean", *[""] * 5, geometric_mean(speedups)]
    yield ["least", *[""] * 5, min(speedups)]


def main(data: Path | None) -> None:
    points = np.random.default_rng(0).random((200, 2))
    for given, metric in (points, "euclidean"), (cdist(points, points), "precomputed"):  # Compiles.
        pc.solve(pc.Problem(given, 10, metric, objective="medoids"), stop=pc.Stop(iterations=10), seed=0)
    print_table(
        ["instance", "n", "k", "optimum", "FasterPAM x10", "its seconds", "reached", "median s", "longest s"],
        optima_rows(needed(data)),
    )
    print_table(
        ["set", "n", "k", "reached", "FasterPAM x10, ms", "permclust, ms", "times sooner"],
        race_rows(needed(data)),
    )


if __name__ == "__main__":
    run(main)
