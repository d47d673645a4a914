"""What the benchmarks share: timing, tables, data and peers."""

import argparse
import math
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from permclust import datasets


def timed(call: Callable[[], Any]) -> tuple[float, Any]:
    """The seconds that one call takes, and what it returns."""
    start = time.perf_counter()
    value = call()
    return time.perf_counter() - start, value


def best_time(call: Callable[[], Any], repeats: int = 3) -> float:
    """The least time of ``repeats`` calls."""
    return min(timed(call)[0] for _ in range(repeats))


def peer_time(call: Callable[[], Any]) -> tuple[float, Any]:
    """`timed`, at its best: a short call is repeated, also on one thread, which is often faster for it."""
    seconds, value = timed(call)
    if seconds < 2:
        seconds = min(seconds, best_time(call, 2 if seconds < 0.3 else 1))
        with threadpool_limits(1):
            seconds = min(seconds, best_time(call, 2 if seconds < 0.3 else 1))
    return seconds, value


def geometric_mean(values: Iterable[float]) -> float:
    """The mean that suits ratios."""
    return statistics.geometric_mean(values)


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Print a Markdown table, each row as soon as it is ready."""
    print(f"\n| {' | '.join(header)} |\n|{' --- |' * len(header)}")
    for row in rows:
        cells = (
            f"{cell:,.0f}" if abs(cell) >= 1000 else f"{cell:.3g}" for cell in row if isinstance(cell, float)
        )
        print(
            "| " + " | ".join(next(cells) if isinstance(cell, float) else str(cell) for cell in row) + " |",
            flush=True,
        )
    print()


def suite(data: Path | None, largest: int = 10_000) -> list[datasets.Dataset]:
    """The sets in ``data/suite`` of up to ``largest`` points, by name."""
    folder = needed(data) / "suite"
    names = sorted(
        f"{path.parent.name}/{path.name.removesuffix('.data.gz')}" for path in folder.glob("*/*.data.gz")
    )
    return [found for name in names if len((found := datasets.load(name, folder)).X) <= largest]


def needed(data: Path | None) -> Path:
    """The data folder, for a benchmark that cannot do without."""
    if data is None:
        sys.exit("This benchmark needs the data folder as its argument.")
    return data


def largest_k(n: int) -> int:
    """Where every sweep over k ends: at permclust's default limit."""
    return max(10, round(math.sqrt(n)))


def kmeans_sweep(X: np.ndarray) -> tuple[np.ndarray, float]:
    """The usual way to find k with scikit-learn: one k-means fit and one silhouette for each."""
    from sklearn.cluster import KMeans
    from sklearn.metrics import silhouette_score

    fits = (KMeans(k, random_state=0).fit_predict(X) for k in range(2, largest_k(len(X)) + 1))
    return max(((labels, float(silhouette_score(X, labels))) for labels in fits), key=lambda fit: fit[1])


def oracle(X: np.ndarray, labels: np.ndarray) -> float:
    """The silhouette in float64, by SciPy and scikit-learn, without the label -1."""
    from scipy.spatial.distance import cdist
    from sklearn.metrics import silhouette_score

    kept = labels >= 0
    return float(silhouette_score(cdist(X[kept], X[kept]), labels[kept], metric="precomputed"))


def in_new_process(code: str, **options: Any) -> str:
    """What ``code`` prints in an interpreter of its own."""
    return subprocess.run(
        [sys.executable, "-c", code], check=True, capture_output=True, text=True, **options
    ).stdout


def run(main: Callable[[Path | None], None]) -> None:
    """Call a benchmark with the data folder from the command line."""
    parser = argparse.ArgumentParser(description=sys.modules[main.__module__].__doc__)
    parser.add_argument(
        "data", nargs="?", type=Path, help="the folder of data that docs/benchmarks.md describes"
    )
    main(parser.parse_args().data)
