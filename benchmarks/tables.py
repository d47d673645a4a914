"""The estimator with no setting given: agreement with known classes, and time, beside two sweeps."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import silhouette_score
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import scale

import permclust as pc
from benchmarks.harness import geometric_mean, needed, peer_time, print_table, run, suite
from permclust.datasets import Dataset

#: Rows, columns, clusters, columns in which they differ, the typical distance of centres, shared factors.
GENERATED = [
    (80, 3000, 2, 150, 13, 4),
    (150, 1500, 4, 100, 12, 0),
    (400, 800, 6, 60, 10, 6),
    (600, 200, 15, 200, 10, 0),
    (500, 4, 3, 4, 4.5, 0),
    (900, 12, 5, 12, 5, 2),
    (400, 25, 3, 5, 6, 0),
    (1500, 6, 2, 6, 4, 1),
]
BLANKED = 0.05  # The share of cells that are blanked, at random.
BLANKINGS = 3


def tables(data: Path | None) -> Iterator[Dataset]:
    """The real tables, whose last column is the class."""
    for path in sorted((needed(data) / "tables").glob("*.csv.gz")):
        frame = pd.read_csv(path)
        classes = pd.factorize(frame.pop("class"))[0]
        yield Dataset(path.name.removesuffix(".csv.gz"), frame.to_numpy(float), (classes,))


def corpus(data: Path | None) -> Iterator[Dataset]:
    """More real tables, of many kinds, some with thousands of columns."""
    for path in sorted((needed(data) / "corpus").glob("*.npz")):
        with np.load(path) as stored:
            yield Dataset(path.stem, stored["X"].astype(float), (pd.factorize(stored["y"])[0],))


def blobs(count: int = 30) -> Iterator[Dataset]:
    """From 2 to 60 Gaussian clusters in few columns, touching or far apart: round, unequal or slanted."""
    rng = np.random.default_rng(5)
    for number in range(count):
        k, width = rng.choice([2, 3, 3, 4, 5, 6, 8, 12, 20, 35, 60]), rng.choice([2, 2, 2, 3, 4, 6, 10, 30])
        n, distance = int(k * rng.uniform(12, 40) + rng.choice([60, 200, 600])), rng.choice([4, 5, 7, 10, 20])
        centres, side = [], distance * k ** (1 / width)
        while len(centres) < k:
            centre, side = rng.uniform(0, side, width), side * 1.001
            if all(np.linalg.norm(centre - other) > distance for other in centres):
                centres.append(centre)
        classes = rng.choice(k, n, p=rng.dirichlet(np.full(k, rng.choice([3, 30]))))
        X = rng.normal(size=(n, width))
        if number % 3 == 1:
            X *= rng.uniform(0.4, 1.3, k)[classes, None]
        X += np.array(centres)[classes]
        if number % 3 == 2:
            X = X @ (np.eye(width) + 0.7 * rng.normal(size=(width, width)) / np.sqrt(width))
        yield Dataset(f"{n} by {width}, k={k}, {distance} apart", X, (classes,))


def generated() -> Iterator[Dataset]:
    """Gaussian clusters of unequal sizes, some in very many columns and some overlapping."""
    rng = np.random.default_rng(1)
    for n, width, k, differing, distance, n_factors in GENERATED:
        classes = rng.choice(k, n, p=rng.dirichlet(np.full(k, 8)))
        X = rng.normal(size=(n, width))
        X[:, :differing] += rng.normal(scale=distance / np.sqrt(2 * differing), size=(k, differing))[classes]
        X += rng.normal(size=(n, n_factors)) @ rng.normal(scale=2.5 / np.sqrt(width), size=(n_factors, width))
        yield Dataset(f"{n} by {width}, k={k}", X, (classes,))


def leading(X: np.ndarray, count: int) -> np.ndarray:
    """Up to ``count`` principal components."""
    return PCA(count, random_state=0).fit_transform(X) if X.shape[1] > count else X


def mixture_sweep(X: np.ndarray) -> np.ndarray:
    """The lowest BIC over three kinds of covariance and k from 1 to 12."""
    points = leading(X, 10)
    fits = (
        GaussianMixture(k, covariance_type=kind, random_state=0).fit(points)
        for kind in ("full", "diag", "tied")
        for k in range(1, 13)
    )
    return min(fits, key=lambda fit: fit.bic(points)).predict(points)


def kmeans_sweep(X: np.ndarray) -> np.ndarray:
    """The best silhouette for k from 2 to 15."""
    points = leading(X, 50)
    fits = (KMeans(k, random_state=0).fit_predict(points) for k in range(2, 16))
    return max(fits, key=partial(silhouette_score, points))


def ari(dataset: Dataset, labels: np.ndarray) -> float:
    """The agreement with the best of the reference labelings."""
    return float(pc.datasets.agreement(labels, dataset.labelings)[0])


def compare(datasets: list[Dataset]) -> None:
    """Print a row for each set, and their means."""
    rows, scores, ratios = [], [], []
    for dataset in datasets:
        seconds, model = peer_time(partial(pc.PermutationClustering().fit, dataset.X))
        whole = np.where(
            np.isnan(dataset.X), np.nanmean(dataset.X, axis=0), dataset.X
        )  # The peers take no gaps.
        peer_seconds, mixture = peer_time(partial(mixture_sweep, whole))
        ours = [ari(dataset, result.labels) for result in (model.result_, *model.alternatives_)]
        peers = kmeans_sweep(whole), mixture, mixture_sweep(scale(whole))
        scores.append([ours[0], max(ours), *(ari(dataset, labels) for labels in peers)])
        ratios.append(seconds / peer_seconds)
        rows.append([dataset.name, model.result_.metric, model.n_clusters_, *scores[-1], ratios[-1]])
    rows.append(["mean", "", "", *np.mean(scores, axis=0), geometric_mean(ratios)])
    peer_names = ["k-means sweep", "mixtures", "mixtures, standardised"]
    print_table(["set", "metric", "k", "ARI", "with alternatives", *peer_names, "time / mixtures'"], rows)


def with_gaps(datasets: list[Dataset]) -> None:
    """Print each set's agreement when it is complete, and its mean over some random blankings."""
    rows, scores = [], []
    for dataset in datasets:
        masks = np.random.default_rng(0).random((BLANKINGS, *dataset.X.shape)) < BLANKED
        versions = dataset.X, *(np.where(mask, np.nan, dataset.X) for mask in masks)
        complete, *blanked = (ari(dataset, pc.PermutationClustering().fit_predict(X)) for X in versions)
        scores.append([complete, np.mean(blanked), complete - np.mean(blanked)])
        rows.append([dataset.name, *scores[-1]])
    rows.append(["mean", *np.mean(scores, axis=0)])
    print_table(["set", "ARI", f"with {BLANKED:.0%} of the cells blank", "loss"], rows)


def main(data: Path | None) -> None:
    pc.PermutationClustering().fit(pc.datasets.moons().X)  # Loads the kernels.
    compare(list(tables(data)))
    compare(list(corpus(data)))
    with_gaps(list(tables(data)))
    compare(list(generated()))
    compare(suite(data))


if __name__ == "__main__":
    run(main)
