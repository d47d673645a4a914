"""`Result.order` beside SciPy's optimal leaf ordering: the length of the path, and the time to find it."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist

import permclust as pc
from benchmarks.harness import best_time, geometric_mean, print_table, run, timed
from benchmarks.tables import tables

MOST_ROWS = 4000  # SciPy's time grows as the cube of the rows.
LINKAGES = ("average", "complete", "ward")


def length(X: np.ndarray, order: np.ndarray) -> float:
    return float(np.linalg.norm(np.diff(X[order], axis=0), axis=1).sum())


def leaf_order(X: np.ndarray, method: str) -> np.ndarray:
    return hierarchy.leaves_list(hierarchy.linkage(pdist(X), method, optimal_ordering=True))


def compared(X: np.ndarray, linkages: tuple[str, ...]) -> tuple[float, float, float]:
    """Our length as a share of that of SciPy's best linkage; our seconds, and those of its fastest."""
    result = pc.solve(pc.Problem(X), seed=0)
    seconds, orders = zip(
        *(timed(lambda method=method: leaf_order(X, method)) for method in linkages), strict=True
    )
    ratio = length(X, result.order) / min(length(X, order) for order in orders)
    return ratio, best_time(lambda: replace(result).order), min(seconds)


def on_tables(data: Path | None) -> Iterator[list[object]]:
    ratios = []
    for table in tables(data):
        X = table.X[np.random.default_rng(0).permutation(len(table.X))[:MOST_ROWS]]
        ratio, ours, theirs = compared(X, LINKAGES if len(X) < 2000 else LINKAGES[:1])
        ratios.append(ratio)
        yield [table.name, len(X), f"{ratio:.3f}", ours, theirs, theirs / ours]
    yield ["geometric mean", "", f"{geometric_mean(ratios):.3f}", "", "", ""]


def on_blobs() -> Iterator[list[object]]:
    for n in (2000, 4000):
        ratio, ours, theirs = compared(pc.datasets.blobs(n, 8, 10).X, LINKAGES[:1])
        yield ["blobs", n, f"{ratio:.3f}", ours, theirs, theirs / ours]
    for n in (100_000, 1_000_000):
        problem = pc.Problem(pc.datasets.blobs(n, 8, 10).X, 8, objective="sum_of_squares")
        result = pc.solve(problem, seed=0)
        yield ["blobs", n, "", timed(lambda result=result: result.order)[0], "", ""]


def main(data: Path | None) -> None:
    header = ["set", "rows", "length / SciPy's", "seconds", "SciPy's seconds", "times sooner"]
    print_table(header, on_tables(data))
    print_table(header, on_blobs())


if __name__ == "__main__":
    run(main)
