"""With k given and default settings: agreement with the reference labels, beside k-means with 10 restarts."""

from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans

import permclust as pc
from benchmarks.harness import print_table, run, suite


def main(data: Path | None) -> None:
    rows = []
    for dataset in suite(data):
        k = dataset.n_clusters
        result = pc.solve(pc.Problem(dataset.X, k), seed=0)
        found = result.labels, KMeans(k, n_init=10, random_state=0).fit_predict(dataset.X)
        scores = [pc.datasets.agreement(labels, dataset.labelings)[0] for labels in found]
        rows.append([dataset.name, k, result.sizes.min(), len(result.outliers), *scores])
    rows.append(["mean", "", "", "", *np.mean([row[-2:] for row in rows], axis=0)])
    print_table(["set", "k", "smallest cluster", "outliers", "ARI", "k-means ARI"], rows)


if __name__ == "__main__":
    run(main)
