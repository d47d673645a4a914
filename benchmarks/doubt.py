"""Confidence, noise beside HDBSCAN, and how well a model that was saved without its rows still predicts."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import HDBSCAN
from sklearn.metrics import confusion_matrix, f1_score, roc_auc_score

import permclust as pc
from benchmarks.harness import print_table, run, suite
from benchmarks.tables import blobs, tables
from permclust.datasets import Dataset

#: Rows, columns, clusters, and the distance between their centres in standard deviations.
OVERLAPPING = [
    (600, 2, 2, 4),
    (900, 3, 3, 4),
    (2000, 5, 4, 4),
    (1500, 10, 5, 4.5),
    (5000, 8, 3, 3.5),
    (900, 20, 6, 5),
]
HDBSCAN_SIZES = (5, 10, 15, 25, 50)
FITTED = 0.8  # The share of a set's rows that is fitted. The others are new.


def confidence() -> None:
    """Print how well it ranks the wrong labels, and how near its mean is to the share that are right."""
    rng, rows = np.random.default_rng(1), []
    for n, width, k, distance in OVERLAPPING:
        classes = rng.integers(k, size=n)
        X = rng.normal(size=(n, width)) + distance / np.sqrt(2) * np.eye(k, width)[classes]
        model = pc.PermutationClustering().fit(X)
        _, names = linear_sum_assignment(-confusion_matrix(model.labels_.clip(0), classes))
        is_right = names[model.labels_] == classes
        figures = roc_auc_score(is_right, model.confidence_), model.confidence_.mean(), is_right.mean()
        rows.append([f"{n} by {width}, k={k}", model.n_clusters_, *figures])
    print_table(["overlapping", "k", "AUC", "mean confidence", "share right"], rows)


def strewn() -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Blobs with 5 to 25% as many rows of noise in a box around them, and marks for those."""
    rng = np.random.default_rng(0)
    for dataset in list(blobs())[1::2]:
        (n, width), margin = dataset.X.shape, 0.1 * np.ptp(dataset.X, axis=0)
        shape = int(n * rng.choice([0.05, 0.1, 0.25])), width
        X = np.vstack(
            [dataset.X, rng.uniform(dataset.X.min(axis=0) - margin, dataset.X.max(axis=0) + margin, shape)]
        )
        yield X, np.arange(len(X)) >= n


def noise(sets: list[Dataset], clean: list[Dataset]) -> None:
    """Print the mean F1 of the noise, and the share of clean sets' rows that are called so."""

    def marks(X: np.ndarray) -> np.ndarray:
        return pc.PermutationClustering(noise=True).fit_predict(X) < 0

    noisy = {one.name: (one.X, y < 0) for one in sets for y in one.labelings[::-1] if y.min() < 0}
    rows = []
    for name, cases in (("suite", list(noisy.values())), ("generated", list(strewn()))):
        ours = np.mean([f1_score(truth, marks(X)) for X, truth in cases])
        peers = [
            np.mean([f1_score(truth, HDBSCAN(size, copy=True).fit_predict(X) < 0) for X, truth in cases])
            for size in HDBSCAN_SIZES
        ]
        rows.append([name, len(cases), ours, max(peers)])
    print_table(["noisy", "sets", "F1", "HDBSCAN at its best setting"], rows)
    shares = {one.name: marks(one.X).mean() for one in (*sets, *clean) if one.name not in noisy}
    worst = max(shares, key=shares.__getitem__)
    print(
        f"Clean sets: {np.mean(list(shares.values())):.2%} called noise; "
        f"at most {shares[worst]:.1%}, in {worst}."
    )


def saved(sets: list[Dataset]) -> None:
    """Print the agreement of loaded models with their estimators."""
    rows = []
    for metric in ("auto", "euclidean", "cityblock", "gower"):
        shares = []
        for dataset in sets:
            X = np.random.default_rng(0).permutation(dataset.X)
            n = int(FITTED * len(X))
            model = pc.PermutationClustering(metric=metric).fit(X[:n])
            with tempfile.TemporaryDirectory() as folder:
                model.save(Path(folder, "model"))
                agrees = pc.PermutationClustering.load(Path(folder, "model")).predict(X) == model.predict(X)
            shares.append([agrees[:n].mean(), agrees[n:].mean()])
        rows.append([metric, *np.mean(shares, axis=0), *np.min(shares, axis=0)])
    print_table(["metric", "fitted rows", "new rows", "fitted, at least", "new, at least"], rows)


def main(data: Path | None) -> None:
    confidence()
    noise(suite(data), list(blobs())[::2])
    saved([*tables(data), *suite(data, largest=2500)])


if __name__ == "__main__":
    run(main)
