"""`solve(Problem(X))` with no setting but k: agreement with known classes, beside k-means."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.preprocessing import scale

import permclust as pc
from benchmarks.harness import print_table, run, suite
from benchmarks.tables import ari, kmeans_sweep, tables
from permclust.datasets import Dataset


def rows(datasets: list[Dataset]) -> Iterator[list[Any]]:
    scores = []
    for dataset in datasets:
        X, k = dataset.X, dataset.n_clusters
        free, given = (pc.solve(pc.Problem(X, n_clusters), seed=0) for n_clusters in (None, k))
        kmeans = KMeans(k, n_init=10, random_state=0).fit_predict(X)
        scores.append(
            [ari(dataset, labels) for labels in (free.labels, kmeans_sweep(X), given.labels, kmeans)]
        )
        largest = max(free.sizes.max(), given.sizes.max()) / len(X)
        yield [dataset.name, f"{largest:.0%}", *scores[-1]]
    yield ["mean", "", *np.mean(scores, axis=0)]


def main(data: Path | None) -> None:
    raw = list(tables(data))
    standardised = [replace(dataset, X=scale(dataset.X)) for dataset in raw]
    for title, datasets in {"raw": raw, "standardised": standardised, "suite": suite(data)}.items():
        print_table(
            [title, "largest cluster", "k free", "k-means sweep", "k given", "k-means"], rows(datasets)
        )


if __name__ == "__main__":
    run(main)
