"""Time and peak memory as n grows, and 100,000 points of sipu/birch1."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score

import permclust as pc
from benchmarks.harness import in_new_process, needed, print_table, run, timed

# Peak memory is the kernel's high-water mark for the process (Linux), after a small run has loaded the code.
SCRIPT = """
import json, re, time, permclust as pc
peak = lambda: int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1024
X = {data}.X
pc.solve(pc.Problem(X[:: len(X) // 500], memory_limit=4 * 200**2, metric={metric!r}), {search}, pc.Stop(100))
before, start = peak(), time.perf_counter()
problem = pc.Problem(X, {k}, {metric!r})
result = pc.solve(problem, {search}, {stop}, seed=0)
print(json.dumps(dict(
    seconds=time.perf_counter() - start, peak=peak(), added=peak() - before,
    matrix=problem.distances.nbytes / 2**20, score=result.score, k=result.n_clusters,
    labels=result.labels.tolist(),
)))
"""


def measure(
    data: str, k: int | None = None, metric: str = "euclidean", search: str = "None", stop: str = "None"
) -> Any:
    return json.loads(in_new_process(SCRIPT.format(data=data, k=k, metric=metric, search=search, stop=stop)))


def memory() -> Iterator[list[Any]]:
    for search in ("GeneticAlgorithm", "TabuSearch", "ParticleSwarm"):
        for call in (f"{search}()", f"{search}.paper()"):
            found = measure("pc.datasets.blobs(8000, 10)", search=f"pc.{call}", stop="pc.Stop(200)")
            yield [call, found["matrix"], found["added"], found["added"] / found["matrix"]]


def growth() -> Iterator[list[Any]]:
    for metric in ("euclidean", "shape"):
        for n in (1000, 10_000, 100_000, 200_000):
            found = measure(f"pc.datasets.blobs({n}, 10)", metric=metric)
            yield [metric, n, found["seconds"], found["peak"], found["matrix"]]


def birch(folder: Path) -> Iterator[list[Any]]:
    data = pc.datasets.load("sipu/birch1", folder)
    peer = pc.silhouette_score(data.X, KMeans(100, n_init=10, random_state=0).fit_predict(data.X))
    for k in (100, None):
        found = measure(f"pc.datasets.load('sipu/birch1', {str(folder)!r})", k)
        seconds, score = timed(lambda found=found: silhouette_score(data.X, found["labels"]))
        scores = (f"{value:.6f}" for value in (found["score"], score, peer))
        yield [k or "free", found["k"], found["seconds"], seconds, found["peak"], *scores]


def main(data: Path | None) -> None:
    print_table(["search, n = 8,000", "matrix, MiB", "peak added, MiB", "ratio"], memory())
    print_table(["metric", "n", "seconds", "peak, MiB", "matrix, MiB"], growth())
    header = [
        "k",
        "k found",
        "solve, s",
        "one scikit-learn silhouette, s",
        "peak, MiB",
        "score",
        "by scikit-learn",
    ]
    print_table([*header, "k-means, 10 restarts"], birch(needed(data) / "suite"))


if __name__ == "__main__":
    run(main)
