"""Each compiled metric beside Euclidean and SciPy, and the memory that a sparse matrix needs."""

import resource
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

import permclust as pc
from benchmarks.harness import best_time, in_new_process, print_table, run, timed
from permclust import metrics

N_TOPICS = 10
ENTRIES = 50  # In each row: half from the words of its topic, and half from all words.
TOPIC_WORDS = 500


def matrix(X: np.ndarray, metric: str) -> np.ndarray:
    data = metrics.checked(X, metric)
    rows = np.arange(len(X))
    return metrics.build(data.values, data.metric, rows, np.ones(len(rows))).matrix(rows)


def dense(n: int = 4000) -> Iterator[list[Any]]:
    for width in (2, 16, 256):
        X = np.random.default_rng(0).normal(size=(n, width))
        euclidean = best_time(partial(matrix, X, "euclidean"))
        yield [width, "euclidean", euclidean, 1.0, timed(partial(cdist, X, X))[0]]
        for metric in ("cosine", "correlation", "cityblock"):
            ours = best_time(partial(matrix, X, metric))
            yield [width, metric, ours, ours / euclidean, timed(partial(cdist, X, X, metric))[0]]
        for metric in ("gower", "haversine") if width == 2 else ("gower",):
            ours = best_time(partial(matrix, X, metric))
            yield [width, metric, ours, ours / euclidean, ""]


def documents(n: int, n_words: int) -> tuple[sparse.coo_array, np.ndarray]:
    """Weights of words, and each row's topic."""
    rng = np.random.default_rng(0)
    topics = rng.integers(N_TOPICS, size=n)
    own = TOPIC_WORDS * topics[:, None] + rng.integers(TOPIC_WORDS, size=(n, ENTRIES // 2))
    words = np.hstack([own, rng.integers(n_words, size=own.shape)]).ravel()
    rows = np.repeat(np.arange(n), ENTRIES)
    return sparse.coo_array((rng.uniform(0.5, 1.5, len(words)), (rows, words)), shape=(n, n_words)), topics


def cluster_documents(n: int, n_words: int) -> None:
    """Print the seconds, the peak GiB of this process on Linux, k and the adjusted Rand index."""
    X, topics = documents(n, n_words)
    seconds, result = timed(lambda: pc.solve(pc.Problem(X, metric="cosine"), seed=0))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(seconds, peak, result.n_clusters, pc.datasets.agreement(result.labels, [topics])[0])


def sparse_runs(sizes: tuple[int, ...] = (5000, 20_000), n_words: int = 50_000) -> Iterator[list[Any]]:
    for n in sizes:
        code = f"from benchmarks.inputs import cluster_documents; cluster_documents({n}, {n_words})"
        yield [n, n_words, *map(float, in_new_process(code).split())]


def main(data: Path | None) -> None:
    print_table(["columns", "metric", "matrix of 4,000 points, s", "over Euclidean", "cdist, s"], dense())
    print_table(["rows", "columns", "cosine, s", "peak GiB", "k", "ARI"], sparse_runs())


if __name__ == "__main__":
    run(main)
