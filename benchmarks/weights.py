"""Weights and ties: a weighted sum of squares beside k-means, and tables of few distinct rows."""

import statistics
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

import permclust as pc
from benchmarks.harness import best_time, geometric_mean, needed, print_table, run, timed
from benchmarks.sum_of_squares import MATCH, SEEDS, instances

ROWS, DISTINCT = 1_000_000, 1000


def time_to(X: np.ndarray, k: int, weights: np.ndarray, value: float, seed: int) -> tuple[float, bool]:
    """The time, problem included, to reach a value; and whether it was missed."""
    stop = pc.Stop(target=-value * (1 + MATCH), seconds=5)
    seconds, result = timed(
        lambda: pc.solve(
            pc.Problem(X, k, objective="sum_of_squares", sample_weight=weights), stop=stop, seed=seed
        )
    )
    return seconds, result.stop_reason != "target"


def against_kmeans(data: Path) -> Iterator[list[Any]]:
    """The weights are log-normal, as towns' populations are."""
    ratios = []
    for row, X in instances(data):
        weights = np.random.default_rng(0).lognormal(size=len(X))
        models = [KMeans(row.k, n_init=10, random_state=seed) for seed in SEEDS]
        theirs = min(timed(lambda m=model, X=X, w=weights: m.fit(X, sample_weight=w))[0] for model in models)
        runs = [
            time_to(X, row.k, weights, model.inertia_, seed)
            for seed, model in zip(SEEDS, models, strict=True)
        ]
        ours = statistics.median(seconds for seconds, _ in runs)
        ratios.append(theirs / ours)
        yield [row.dataset, row.k, 1e3 * theirs, 1e3 * ours, ratios[-1], sum(missed for _, missed in runs)]
    yield ["geometric mean", "", "", "", geometric_mean(ratios), ""]


def tied_tables() -> Iterator[tuple[str, np.ndarray]]:
    rng = np.random.default_rng(0)
    yield "1 column", rng.normal(size=(DISTINCT, 1))[rng.integers(DISTINCT, size=ROWS)]
    yield "3 answers from 1 to 10", rng.integers(1, 11, (ROWS, 3)).astype(float)
    yield "blobs in 8 columns", pc.datasets.blobs(DISTINCT, 5, 8).X[rng.integers(DISTINCT, size=ROWS)]


def against_unique() -> Iterator[list[Any]]:
    for name, X in tied_tables():
        unique = best_time(lambda X=X: np.unique(X, axis=0))
        calls = [
            lambda X=X: pc.solve(pc.Problem(X), seed=0),
            lambda X=X: pc.solve(pc.Problem(X, 10, objective="sum_of_squares"), seed=0),
            lambda X=X: pc.PermutationClustering().fit(X),
        ]
        yield [name, unique, *(best_time(call) / unique for call in calls)]


def main(data: Path | None) -> None:
    with threadpool_limits(1), pc.threads.limit(1):
        time_to(np.random.default_rng(0).random((300, 2)), 10, np.arange(1.0, 301), 0.0, 0)  # Compiles.
        print_table(["set", "k", "k-means, ms", "ours, ms", "sooner", "misses"], against_kmeans(needed(data)))
    header = [
        "a million rows, 1,000 distinct",
        "numpy.unique, s",
        "solve / that",
        "sum of squares",
        "estimator",
    ]
    print_table(header, against_unique())


if __name__ == "__main__":
    run(main)
