"""With k free: the time to reach each peer's silhouette, beside the time that the peer takes."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import kmedoids
import numpy as np
from sklearn.metrics import pairwise_distances

import permclust as pc
from benchmarks.harness import (
    geometric_mean,
    kmeans_sweep,
    largest_k,
    peer_time,
    print_table,
    run,
    suite,
    timed,
)

SEEDS = range(3)


def dynmsc(X: np.ndarray) -> tuple[np.ndarray, None]:
    """DynMSC over the same range of k, from the points."""
    return kmedoids.dynmsc(
        pairwise_distances(X.astype(np.float32)), largest_k(len(X)), random_state=0
    ).labels, None


def ours(X: np.ndarray, stop: pc.Stop | None) -> tuple[float, list[pc.Result]]:
    """The median time, problem included, and the result of each seed."""
    runs = [
        timed(lambda seed=seed: pc.solve(pc.Problem(X, min_cluster_size=1), stop=stop, seed=seed))
        for seed in SEEDS
    ]
    return float(np.median([seconds for seconds, _ in runs])), [result for _, result in runs]


def rows(data: Path | None) -> Iterator[list[Any]]:
    sets, table, misses = suite(data), [], 0
    for dataset in sets:
        X, row = dataset.X, []
        whole, _ = ours(X, None)
        for peer in (kmeans_sweep, dynmsc):
            seconds, (labels, _) = peer_time(partial(peer, X))
            target = pc.silhouette_score(X, labels) - 1e-7
            reached, results = ours(X, pc.Stop(target=target, seconds=10 + seconds))
            misses += sum(result.stop_reason != "target" for result in results)
            row += [seconds, seconds / reached]
        table.append([*row, whole / row[0]])
        yield [dataset.name, len(X), *table[-1]]
    for name, summary in (("geometric mean", geometric_mean), ("least", min), ("greatest", max)):
        yield [name, "", *map(summary, zip(*table, strict=True))]
    yield [f"runs that missed: {misses} of {2 * len(SEEDS) * len(sets)}", *[""] * 6]


def main(data: Path | None) -> None:
    header = [
        "set",
        "n",
        "k-means sweep, s",
        "times sooner",
        "DynMSC, s",
        "times sooner",
        "default run / sweep",
    ]
    print_table(header, rows(data))


if __name__ == "__main__":
    run(main)
