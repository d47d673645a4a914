"""Large data: a million points beside k-means, ten million, every size between, and the estimate's error."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

import permclust as pc
from benchmarks.data import mixture
from benchmarks.harness import in_new_process, needed, print_table, run, timed

SIZES = (1000, 2500, 5000, 5100, 8000, 12_000, 16_384, 17_000, 30_000, 31_000, 100_000, 300_000, 1_000_000)
#: The number of clusters and their spread, in a box of side 20. One cluster is a cloud with no structure.
KINDS = {"10 apart": (10, 1.0), "3 apart": (3, 1.0), "5 overlapping": (5, 4.0), "none": (1, 1.0)}

# Peak memory is the kernel's high-water mark for the process (Linux), after a small run has loaded the code.
SCRIPT = """
import json, re, time, permclust as pc
from benchmarks.data import mixture
memory = lambda kind: int(re.search(kind + r":\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1024
run = lambda X: {call}
run(mixture(40_000 if {n} > 40_000 else 500)[0])
X = mixture({n})[0]
before, start = memory("VmRSS"), time.perf_counter()
run(X)
print(json.dumps([time.perf_counter() - start, memory("VmHWM"), memory("VmHWM") - before, X.nbytes / 2**20]))
"""


def solve(X: np.ndarray, k: int | None = None) -> pc.Result:
    return pc.solve(pc.Problem(X, k), seed=0)


def fit(X: np.ndarray) -> pc.Result:
    return pc.PermutationClustering().fit(X).result_


def beside_kmeans() -> Iterator[list[Any]]:
    for name, (k, spread) in (KINDS | {"50 apart": (50, 1.0)}).items():
        X, truth = mixture(1_000_000, k, spread=spread)
        peer = timed(partial(KMeans(max(k, 2), n_init=10, random_state=0).fit, X))[0]
        row: list[Any] = [name, peer]
        for call in (solve, fit):
            seconds, result = timed(partial(call, X))
            row += [seconds, seconds / peer, result.n_clusters, adjusted_rand_score(truth, result.labels)]
        yield row


def memory() -> Iterator[list[Any]]:
    calls = {"solve": "pc.solve(pc.Problem(X), seed=0)", "estimator": "pc.PermutationClustering().fit(X)"}
    for name, call in calls.items():
        for n in (1_000_000, 10_000_000):
            seconds, peak, added, data = json.loads(in_new_process(SCRIPT.format(call=call, n=n)))
            yield [name, n, seconds, peak, peak / data, added / data]


def memory_beside_the_matrix() -> Iterator[list[Any]]:
    for search in ("GeneticAlgorithm()", "GeneticAlgorithm.paper()"):
        call = f"pc.solve(pc.Problem(X), pc.{search}, pc.Stop(200), seed=0)"
        added = json.loads(in_new_process(SCRIPT.format(call=call, n=8000)))[2]
        yield [search, added / (4 * 8000**2 / 2**20)]


def cliffs() -> Iterator[list[Any]]:
    """The median of three sets at each size, and the most that any size takes over a larger one."""
    for name, call, kind in [(name, solve, kind) for name, kind in KINDS.items()] + [
        ("estimator", fit, (10, 1.0))
    ]:
        times = [
            median(
                timed(partial(call, mixture(n, kind[0], spread=kind[1], seed=seed)[0]))[0]
                for seed in range(3)
            )
            for n in SIZES
        ]
        yield [
            name,
            *times,
            max(seconds / min(times[place + 1 :]) for place, seconds in enumerate(times[:-1])),
        ]


def estimates() -> Iterator[list[Any]]:
    rng = np.random.default_rng(0)
    sets = {name: mixture(50_000, k, spread=spread)[0] for name, (k, spread) in KINDS.items()}
    sets |= {"lognormal": rng.lognormal(size=(50_000, 4)), "Cauchy": rng.standard_cauchy((50_000, 3))}
    for name, X in sets.items():
        result = solve(X)
        yield [name, result.score, result.score_error, result.score - pc.silhouette_score(X, result.labels)]


def birch(folder: Path) -> Iterator[list[Any]]:
    X = pc.datasets.load("sipu/birch1", folder).X
    runs = {f"k {k or 'free'}": partial(solve, X, k) for k in (100, None)}
    for name, call in runs.items():
        seconds, result = timed(call)
        yield [name, seconds, result.n_clusters, pc.silhouette_score(X, result.labels)]
    seconds, labels = timed(partial(KMeans(100, n_init=10, random_state=0).fit_predict, X))
    yield ["k-means, 10 restarts", seconds, 100, pc.silhouette_score(X, labels)]


def main(data: Path | None) -> None:
    for n in (8000, 40_000):  # Load the kernels.
        solve(mixture(n)[0])
        fit(mixture(n)[0])
    measures = [
        f"{name}, {measure}" for name in ("solve", "estimator") for measure in ("s", "ratio", "k", "ARI")
    ]
    print_table(["a million points", "k-means x 10, s", *measures], beside_kmeans())
    print_table(["call", "n", "seconds", "peak, MiB", "peak / data", "added / data"], memory())
    print_table(["search, n = 8,000", "peak added / matrix"], memory_beside_the_matrix())
    print_table(["clusters", *(f"{n:,}" for n in SIZES), "worst ratio"], cliffs())
    print_table(["50,000 points", "estimate", "its error", "less the exact score"], estimates())
    print_table(["sipu/birch1", "seconds", "k", "exact score"], birch(needed(data) / "suite"))


if __name__ == "__main__":
    run(main)
