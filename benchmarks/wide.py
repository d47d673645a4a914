"""The sum of squares in many columns, beside faiss' k-means; and the estimator beside a randomised PCA."""

from collections.abc import Iterator
from pathlib import Path

import faiss
import numpy as np
from sklearn.decomposition import PCA

import permclust as pc
from benchmarks.harness import geometric_mean, print_table, run, timed

#: Rows, columns and k.
SIZES = [(5000, 128, 50), (20_000, 256, 200), (50_000, 384, 100), (50_000, 384, 1000), (20_000, 1024, 100)]
MOST_TIMES = 20  # We stop at this multiple of faiss' time.


def embeddings(n: int, width: int) -> np.ndarray:
    """Unit vectors around 300 topics of unlike sizes, with a spectrum that falls as a power."""
    rng = np.random.default_rng(0)
    topics = rng.choice(300, n, p=rng.dirichlet(np.ones(300)))
    X = (rng.normal(size=(300, width))[topics] + rng.normal(size=(n, width))) / np.arange(1, width + 1) ** 0.4
    X = X @ np.linalg.qr(rng.normal(size=(width, width)))[0]
    return (X / np.linalg.norm(X, axis=1, keepdims=True)).astype(np.float32)


def by_faiss(X: np.ndarray, k: int) -> np.ndarray:
    model = faiss.Kmeans(X.shape[1], k, seed=0, min_points_per_centroid=1)
    model.train(X)
    return model.assign(X)[1]


def race(X: np.ndarray, k: int) -> tuple[float, float, bool]:
    """Our seconds to faiss' value, its own, and whether we got there."""
    theirs, labels = timed(lambda: by_faiss(X, k))
    target = pc.Problem(X, k, objective="sum_of_squares").score(labels)
    stop = pc.Stop(target=target, seconds=MOST_TIMES * theirs)
    ours, result = timed(lambda: pc.solve(pc.Problem(X, k, objective="sum_of_squares"), stop=stop, seed=0))
    return ours, theirs, result.score >= target


def races() -> Iterator[list[object]]:
    pc.solve(pc.Problem(embeddings(2000, 128), 40, objective="sum_of_squares"))  # Loads the kernels.
    ratios = []
    for n, width, k in SIZES:
        ours, theirs, has_reached = race(embeddings(n, width), k)
        ratios.append(theirs / ours)
        yield [n, width, k, ours, theirs, ratios[-1], "yes" if has_reached else "no"]
    yield ["geometric mean", "", "", "", "", geometric_mean(ratios), ""]


def estimator() -> Iterator[list[object]]:
    """Counts in eight groups."""
    rng = np.random.default_rng(0)
    rates = np.exp(rng.normal(-1, 1, 10_000) + 0.3 * rng.normal(size=(8, 10_000)))
    X = rng.poisson(rates[rng.integers(8, size=2000)]).astype(float)
    pc.PermutationClustering().fit(X[:400, :500])
    theirs, _ = timed(lambda: PCA(50, svd_solver="randomized").fit_transform(X))
    ours, model = timed(lambda: pc.PermutationClustering().fit(X))
    yield [model.n_clusters_, ours, theirs, ours / theirs]


def main(data: Path | None) -> None:
    print_table(["rows", "columns", "k", "seconds", "faiss' seconds", "times sooner", "reached"], races())
    print_table(["k found", "seconds", "PCA's seconds", "times as long"], estimator())


if __name__ == "__main__":
    run(main)
