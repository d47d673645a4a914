"""Every public feature, on small and large inputs, each beside a peer or a baseline."""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import cdist, pdist
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.metrics import silhouette_score

import permclust as pc
from benchmarks.harness import peer_time, print_table, run
from permclust import operators

SIZES = (500, 5000)
Call = Callable[[], Any]
Case = tuple[str, Call, str, Call]


def inputs(n: int) -> dict[str, tuple[np.ndarray, int]]:
    """Generated data unlike the suite's, each with its k."""
    rng = np.random.default_rng(n)

    def mixture(k: int, columns: int) -> tuple[np.ndarray, int]:
        centres = rng.normal(size=(k, columns)) * 3 * k ** (1 / columns) / columns**0.25
        return centres[rng.integers(0, k, n)] + rng.normal(size=(n, columns)), k

    made = {
        f"k={k}, {columns} columns": mixture(k, columns)
        for k, columns in [(2, 2), (10, 2), (100, 2), (10, 16), (100, 64), (10, 784)]
    }
    return made | {
        "ties": (rng.integers(0, 4, (n, 3)).astype(float), 8),
        "no structure": (rng.normal(size=(n, 10)), 10),
    }


def default_run(X: np.ndarray, k: int | None = None, **settings: Any) -> pc.Result:
    return pc.solve(pc.Problem(X, k, **settings), seed=0)


def kmeans(X: np.ndarray, k: int) -> float:
    return silhouette_score(X, KMeans(k, n_init=10, random_state=0).fit_predict(X))


def data_cases(n: int) -> Iterator[Case]:
    for name, (X, k) in inputs(n).items():
        for given in (k, None):
            yield (
                f"{name}, k {'given' if given else 'free'}",
                partial(default_run, X, given),
                "k-means x 10 at the true k, scored",
                partial(kmeans, X, k),
            )
        yield (
            f"{name}, shape",
            partial(default_run, X, metric="shape"),
            "HDBSCAN",
            partial(HDBSCAN(copy=True).fit, X),
        )


def setting_cases(n: int) -> Iterator[Case]:
    X, k = inputs(n)["k=10, 16 columns"]
    default, matrix, problem = partial(default_run, X), cdist(X, X), pc.Problem(X, k, decoder=pc.LongEdges())
    for metric in ("euclidean", "cityblock", "cosine", "mahalanobis"):
        yield (
            f"Problem, {metric}",
            partial(pc.Problem, X, metric=metric),
            "SciPy pdist",
            partial(pdist, X, metric),
        )
    yield (
        "Problem, minimax",
        partial(pc.Problem, X, metric="minimax"),
        "SciPy single linkage",
        partial(linkage, X),
    )
    yield (
        "Problem, precomputed",
        partial(pc.Problem, matrix, metric="precomputed"),
        "SciPy pdist",
        partial(pdist, X),
    )
    few, function = X[: n // 10], lambda u, v: np.abs(u - v).sum()
    yield (
        "Problem, a function, n/10",
        partial(pc.Problem, few, metric=function),
        "SciPy pdist",
        partial(pdist, few, function),
    )
    for objective in ("pooled_silhouette", "macro_silhouette"):
        yield objective, partial(default, objective=objective), "default run", default
    for decoder in (pc.LongEdges(), pc.Separators(), pc.Threshold()):
        yield type(decoder).__name__, partial(default, decoder=decoder), "default run", default
    for search in (pc.TabuSearch(), pc.ParticleSwarm()):
        yield (
            type(search).__name__,
            lambda search=search: pc.solve(pc.Problem(X), search, seed=0),
            "default run",
            default,
        )
    solve = partial(pc.solve, problem, seed=0)
    for name in (
        "nearest_neighbour",
        "greedy_edge",
        *(f"{kind}_insertion" for kind in ("nearest", "cheapest", "arbitrary", "farthest")),
    ):
        yield (
            name,
            partial(solve, pc.Construction(getattr(operators, name))),
            "SciPy single linkage",
            partial(linkage, X),
        )
    yield "KMeans", partial(solve, pc.KMeans()), "scikit-learn, scored", partial(kmeans, X, k)
    yield "Linkage", partial(solve, pc.Linkage("ward")), "SciPy", partial(linkage, X, "ward")
    labels = solve().labels
    for metric in ("cityblock", "cosine"):
        ours, peer = (
            partial(score, X, labels, metric=metric) for score in (pc.silhouette_score, silhouette_score)
        )
        yield f"silhouette_score, {metric}", ours, "scikit-learn", peer


def interface_cases(n: int) -> Iterator[Case]:
    X, k = inputs(n)["k=10, 2 columns"]
    default, new = partial(default_run, X), np.repeat(X, 10, axis=0) + 0.01
    fitted, peer = pc.PermutationClustering(random_state=0).fit(X), KMeans(k).fit(X)
    yield "estimator, fit", partial(pc.PermutationClustering(random_state=0).fit, X), "default run", default
    yield "estimator, predict 10 n", partial(fitted.predict, new), "k-means", partial(peer.predict, new)
    problem = pc.Problem(X)
    result = pc.solve(problem, seed=0)

    def drawn(draw: Callable[[Any], Any]) -> None:
        figure = Figure()
        draw(figure.subplots())
        figure.savefig(Path(folder, "plot.png"))

    with tempfile.TemporaryDirectory() as folder:
        for plot in (pc.plotting.clusters, pc.plotting.edge_lengths, pc.plotting.silhouettes):
            yield (
                f"plot {plot.__name__}",
                partial(drawn, lambda ax, plot=plot: plot(problem, result, ax=ax)),
                "a scatter plot",
                partial(drawn, lambda ax: ax.scatter(*X.T)),
            )
        np.savetxt(Path(folder, "in.csv"), X, delimiter=",")
        python = partial(subprocess.run, cwd=folder, check=True, capture_output=True)
        yield (
            "command, with output",
            partial(python, [sys.executable, "-m", "permclust", "cluster", "in.csv", "--output", "out.csv"]),
            "importing scikit-learn's k-means",
            partial(python, [sys.executable, "-c", "import sklearn.cluster"]),
        )


def rows() -> Iterator[list[Any]]:
    for cases in (data_cases, setting_cases, interface_cases):
        for both in zip(*(cases(n) for n in SIZES), strict=True):
            times = [(peer_time(ours)[0], peer_time(peer)[0]) for _, ours, _, peer in both]
            yield [
                both[0][0],
                both[0][2],
                *(value for ours, peer in times for value in (1e3 * ours, ours / peer)),
            ]


def main(data: Path | None) -> None:
    print_table(["feature", "beside", *(text for n in SIZES for text in (f"n = {n:,}, ms", "ratio"))], rows())


if __name__ == "__main__":
    run(main)
