"""Each metric, objective and interface on 500,000 rows, beside a default run on the same rows."""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import permclust as pc
from benchmarks.data import mixture
from benchmarks.harness import print_table, run, timed

K = 6


def solve(X: np.ndarray, k: int | None = None, **settings: Any) -> pc.Result:
    return pc.solve(pc.Problem(X, k, **settings), seed=0)


def cases(n: int, folder: str) -> Iterator[tuple[str, Callable[[], Any]]]:
    X = mixture(n, K, 12, spread=1.5, seed=7)[0]
    yield "default run", partial(solve, X)
    for metric in ("cosine", "cityblock", "mahalanobis", "chebyshev", "gower", "shape"):
        yield metric, partial(solve, X, metric=metric)
    yield "haversine", partial(solve, 4 * X[:, :2], metric="haversine")
    for objective in ("macro_silhouette", "sum_of_squares", "medoids", "calinski_harabasz", "davies_bouldin"):
        yield objective, partial(solve, X, K, objective=objective)
    yield "equal sizes", partial(solve, X, K, max_cluster_size=n // K + 1)
    yield "pairs", partial(solve, X, K, must_link=[(0, 1)], cannot_link=[(2, 3)])
    model = pc.PermutationClustering()
    yield (
        "estimator, 2% missing",
        partial(model.fit, np.where(np.random.default_rng(0).random(X.shape) < 0.02, np.nan, X)),
    )
    yield "estimator", partial(model.fit, X)
    yield "predict", partial(model.predict, X + 0.3)
    yield "save", partial(model.save, Path(folder, "model.npz"))
    pd.DataFrame(X.round(4)).add_prefix("x").to_csv(Path(folder, "in.csv"), index=False)

    def command(*words: str) -> Callable[[], Any]:
        return partial(
            subprocess.run,
            [sys.executable, "-m", "permclust", *words],
            cwd=folder,
            check=True,
            capture_output=True,
        )

    yield "command, with output", command("cluster", "in.csv", "--output", "out.csv")
    yield "command, with a plot", command("cluster", "in.csv", "--plot", "out.png")


def rows() -> Iterator[list[Any]]:
    with tempfile.TemporaryDirectory() as folder:
        for _, call in cases(31_000, folder):  # Load the kernels.
            call()
        default = None
        for name, call in cases(500_000, folder):
            seconds = timed(call)[0]
            default = default or seconds
            yield [name, seconds, seconds / default]


def main(data: Path | None) -> None:
    print_table(["feature", "seconds", "ratio to the default run"], rows())


if __name__ == "__main__":
    run(main)
