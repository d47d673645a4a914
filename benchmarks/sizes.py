"""Equal and nearly equal sizes: the time to reach the value of k-means-constrained, on one thread."""

import math
import statistics
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from k_means_constrained import KMeansConstrained
from threadpoolctl import threadpool_limits

import permclust as pc
from benchmarks.harness import best_time, geometric_mean, needed, print_table, run, timed

SEEDS = range(5)
ROUNDING = 1e-9
IRIS_OPTIMUM = 81.2778
#: A set of the suite, k, and the share by which a size may differ from the mean.
CASES = [
    ("other/iris", 3, 0.0),
    ("uci/wine", 3, 0.0),
    ("uci/ecoli", 8, 0.0),
    ("uci/ionosphere", 10, 0.0),
    ("uci/wdbc", 2, 0.0),
    ("uci/wdbc", 10, 0.1),
    ("uci/yeast", 10, 0.0),
    ("uci/yeast", 10, 0.1),
    ("sipu/flame", 10, 0.1),
    ("sipu/jain", 20, 0.0),
    ("sipu/r15", 15, 0.0),
    ("sipu/aggregation", 7, 0.0),
    ("wut/smile", 25, 0.0),
    ("sipu/a1", 20, 0.0),
    ("sipu/d31", 31, 0.0),
    ("sipu/s3", 15, 0.05),
    ("sipu/unbalance", 8, 0.0),
]


def solve(X: np.ndarray, k: int, sizes: tuple[int, int], stop: pc.Stop | None, seed: int) -> pc.Result:
    problem = pc.Problem(
        X, k, objective="sum_of_squares", min_cluster_size=sizes[0], max_cluster_size=sizes[1]
    )
    return pc.solve(problem, stop=stop, seed=seed)


def compare(X: np.ndarray, k: int, slack: float) -> list[Any]:
    """The peer runs at its defaults, with ten starts. Our times include building the problem."""
    mean = len(X) / k
    sizes = math.floor(mean * (1 - slack)), math.ceil(mean * (1 + slack))
    peer = KMeansConstrained(k, size_min=sizes[0], size_max=sizes[1], random_state=0)
    peer_seconds, _ = timed(lambda: peer.fit(X))
    if peer_seconds < 1:
        peer_seconds = best_time(lambda: peer.fit(X))
    value = pc.Problem(X, k, objective="sum_of_squares").value(peer.labels_)

    stop = pc.Stop(target=-value * (1 + ROUNDING), seconds=max(1, peer_seconds))
    reached = [timed(lambda seed=seed: solve(X, k, sizes, stop, seed)) for seed in SEEDS]
    sooner = peer_seconds / statistics.median(seconds for seconds, _ in reached)
    defaults = [timed(lambda seed=seed: solve(X, k, sizes, None, seed)) for seed in SEEDS]
    assert all(result.feasible for _, result in reached + defaults)
    faster = peer_seconds / statistics.median(seconds for seconds, _ in defaults)
    worst_gap = max(result.value for _, result in defaults) / value - 1
    misses = sum(result.stop_reason != "target" for _, result in reached)
    return [f"{sizes[0]} to {sizes[1]}", peer_seconds, sooner, misses, faster, f"{worst_gap:+.3%}"]


def rows(data: Path) -> Iterator[list[Any]]:
    ratios = []
    for name, k, slack in CASES:
        row = compare(pc.datasets.load(name, data / "suite").X, k, slack)
        ratios.append(row[2])
        yield [name, k, *row]
    yield ["geometric mean", "", "", "", geometric_mean(ratios), "", "", ""]


def main(data: Path | None) -> None:
    from sklearn.datasets import load_iris

    with threadpool_limits(1), pc.threads.limit(1):
        values = [solve(load_iris().data, 3, (50, 50), None, seed).value for seed in SEEDS]  # Also compiles.
        print(f"Iris in three clusters of 50: at worst {max(values):.4f}; the optimum is {IRIS_OPTIMUM}.")
        header = ["set", "k", "sizes", "peer, s", "times sooner", "misses"]
        print_table([*header, "default run, times faster", "its worst gap"], rows(needed(data)))


if __name__ == "__main__":
    run(main)
