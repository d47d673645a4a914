"""The best published Davies-Bouldin and Dunn indices, beside `solve` in 2 s (10 s above 1,100 points).

The peer is the best of k-means and four linkages. Every value is measured again by scikit-learn or SciPy.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist
from sklearn.cluster import KMeans
from sklearn.metrics import davies_bouldin_score

import permclust as pc
from benchmarks.harness import needed, print_table, run, timed

MATCH = 1e-4
FLOORS = {"davies_bouldin": 2, "dunn": 1}  # Singletons would make the first trivial.


def oracle_score(objective: str, X: np.ndarray, labels: np.ndarray) -> float:
    """The index, negated if lower is better."""
    if objective == "davies_bouldin":
        return -float(davies_bouldin_score(X, labels))
    distances, within = pdist(X), pdist(labels[:, None]) == 0
    return float(distances[~within].min() / distances[within].max())


def peer_score(objective: str, X: np.ndarray, k: int) -> float:
    """The best score of the usual methods' partitions that keep to k and the floor."""
    methods = "single", "average", "complete", "ward"
    labelings = [fcluster(linkage(X, method), k, "maxclust") - 1 for method in methods]
    labelings.append(KMeans(k, n_init=10, random_state=0).fit_predict(X))
    return max(
        oracle_score(objective, X, labels)
        for labels in labelings
        if labels.max() == k - 1 and np.bincount(labels).min() >= FLOORS[objective]
    )


def search(objective: str, X: np.ndarray, k: int, target: float | None) -> pc.Result:
    problem = pc.Problem(X, k, objective=objective, min_cluster_size=FLOORS[objective])
    return pc.solve(problem, stop=pc.Stop(seconds=2 if len(X) <= 1100 else 10, target=target), seed=0)


def rows(data: Path) -> Iterator[list[Any]]:
    published = pd.read_csv(data / "published_indices.csv")
    verdicts = []
    for name, _, k, objective, value, _ in published.itertuples(index=False):
        X = pc.datasets.load(name, data / "suite").X
        best = -value if objective == "davies_bouldin" else value
        seconds, result = timed(lambda: search(objective, X, k, best - MATCH * value))  # noqa: B023
        score = oracle_score(objective, X[result.labels >= 0], result.labels[result.labels >= 0])
        if (result.labels < 0).any():
            verdicts.append("miss")  # The published value is for all the points.
        else:
            gain = (score - best) / value
            verdicts.append("record" if gain > MATCH else "match" if gain >= -MATCH else "miss")
        values = (f"{abs(each):.5f}" for each in (best, peer_score(objective, X, k), score))
        yield [name, k, objective, *values, seconds, verdicts[-1]]
    counts = (f"{verdict}: {verdicts.count(verdict)}" for verdict in ("record", "match", "miss"))
    yield [", ".join(counts), *[""] * 7]


def main(data: Path | None) -> None:
    for objective in FLOORS:  # Compiles.
        problem = pc.Problem(
            np.random.default_rng(0).random((200, 2)), 4, "euclidean", 2, objective=objective
        )
        pc.solve(problem, stop=pc.Stop(iterations=10), seed=0)
    header = ["set", "k", "index", "published", "peers", "found", "seconds to match", "verdict"]
    print_table(header, rows(needed(data)))


if __name__ == "__main__":
    run(main)
