"""The sum of squares on one thread: the time to reach the values of HG-means and of k-means."""

import statistics
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris
from threadpoolctl import threadpool_limits

import permclust as pc
from benchmarks.harness import best_time, geometric_mean, in_new_process, needed, print_table, run, timed
from examples.incremental_objective import WeightedSquares

SEEDS = range(9)
MATCH = 1e-6
# Proved optima for k = 2 to 10, to six digits.
IRIS_OPTIMA = [152.348, 78.8514, 57.2285, 46.4462, 39.0400, 34.2982, 29.9889, 27.7861, 25.8341]


def solve(
    X: np.ndarray, k: int, stop: pc.Stop | None, seed: int, objective: Any = "sum_of_squares"
) -> pc.Result:
    return pc.solve(pc.Problem(X, k, objective=objective), stop=stop, seed=seed)


def time_to(X: np.ndarray, k: int, values: list[float], limit: float) -> tuple[float, int]:
    """The median time, problem included, to reach each seed's value; and the seeds that missed it."""
    times, misses = [], 0
    for seed, value in zip(SEEDS, values, strict=True):
        stop = pc.Stop(target=-value * (1 + MATCH), seconds=limit)
        seconds, result = timed(lambda stop=stop, seed=seed: solve(X, k, stop, seed))
        times.append(seconds)
        misses += result.stop_reason != "target"
    return statistics.median(times), misses


def instances(data: Path) -> Iterator[tuple[Any, np.ndarray]]:
    folder = data / "sum_of_squares"
    for row in pd.read_csv(folder / "reference.csv").itertuples():
        yield row, np.loadtxt(folder / f"{row.dataset}.data.gz")


def against_peers(data: Path) -> Iterator[list[Any]]:
    ratios = []
    for row, X in instances(data):
        fits = [timed(lambda X=X, k=row.k, s=s: KMeans(k, n_init=10, random_state=s).fit(X)) for s in SEEDS]
        kmeans_seconds = min(seconds for seconds, _ in fits)
        hg_seconds = row.hg_means_time * kmeans_seconds
        to_kmeans, kmeans_misses = time_to(X, row.k, [fit.inertia_ for _, fit in fits], hg_seconds)
        to_hg, hg_misses = time_to(X, row.k, [row.hg_means] * len(SEEDS), hg_seconds)
        seconds, default = timed(lambda X=X, k=row.k: solve(X, k, None, 0))
        ratios.append((kmeans_seconds / to_kmeans, hg_seconds / to_hg, seconds / kmeans_seconds))
        gap = f"{default.value / row.hg_means - 1:+.2%}"
        yield [row.dataset, row.k, 1e3 * kmeans_seconds, *ratios[-1], gap, kmeans_misses + hg_misses]
    yield ["geometric mean", "", "", *map(geometric_mean, zip(*ratios, strict=True)), "", ""]


def descend(problem: pc.Problem, starts: list[np.ndarray]) -> None:
    """Climb from each start by Hartigan's moves alone. With no tries, the built-in makes no relocation."""
    climber, rng = problem.scorer().climber(), np.random.default_rng(0)
    effort = pc.Effort(allowance=10**9, tries=0, merge=False, thorough=False)
    for labels in starts:
        score = climber.start(labels.copy())
        while (found := climber.sweep(effort, rng).score) > score:
            score = found


def measure(X: np.ndarray, k: int, objective: Any) -> tuple[list[float], float]:
    """The seconds for the same descents, for default runs and for one of their evaluations; their value."""
    problem = pc.Problem(X, k, objective=objective)
    starts = [problem.cut(pc.MergedCells()(problem, np.random.default_rng(seed))) for seed in SEEDS]
    descents = best_time(lambda: descend(problem, starts))
    seconds, results = timed(lambda: [solve(X, k, None, seed, objective) for seed in SEEDS])
    evaluations = sum(result.evaluations for result in results)
    return [descents, seconds, seconds / evaluations], statistics.fmean(result.value for result in results)


def plug_in(data: Path) -> Iterator[list[Any]]:
    """The example's objective with equal weights, as a multiple of the built-in one."""
    ratios = []
    for row, X in instances(data):
        built_in, built_in_value = measure(X, row.k, "sum_of_squares")
        example, example_value = measure(X, row.k, WeightedSquares(np.ones(len(X))))
        ratios.append(np.divide(example, built_in).tolist())
        yield [row.dataset, row.k, *ratios[-1], f"{example_value / built_in_value - 1:+.2%}"]
    yield ["geometric mean", "", *map(geometric_mean, zip(*ratios, strict=True)), ""]


def iris() -> None:
    X = load_iris().data
    found = [
        solve(X, k, None, seed).value < optimum * (1 + 5e-6)
        for k, optimum in enumerate(IRIS_OPTIMA, start=2)
        for seed in SEEDS
    ]
    print(f"Iris, k = 2 to 10, default stop: {sum(found)} of {len(found)} runs end at the optimum.\n")


def birch(data: Path) -> None:
    X = pc.datasets.load("sipu/birch1", data / "suite").X
    seconds, fit = timed(lambda: KMeans(100, n_init=10, random_state=0).fit(X))
    reached, _ = timed(lambda: solve(X, 100, pc.Stop(target=-fit.inertia_, seconds=seconds), 0))
    code = f"""
import permclust as pc
X = pc.datasets.load("sipu/birch1", {str(data / "suite")!r}).X
result = pc.solve(pc.Problem(X, 100, objective="sum_of_squares"), stop=pc.Stop(seconds={seconds}), seed=0)
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM")).split()[1]
print(result.value, int(peak) / 1024)
"""
    value, peak = map(float, in_new_process(code).split())
    print(f"birch1, k = 100: k-means {fit.inertia_:.5g} in {seconds:.1f} s, reached in {reached:.2f} s.")
    print(f"In the same time: {value:.5g}, with a peak of {peak:.0f} MiB.")


def main(data: Path | None) -> None:
    folder = needed(data)
    with threadpool_limits(1), pc.threads.limit(1):
        solve(load_iris().data, 10, pc.Stop(5000), 0)  # Compiles.
        header = ["set", "k", "k-means, ms", "sooner than k-means", "sooner than HG-means"]
        print_table([*header, "default run / k-means", "its gap", "misses"], against_peers(folder))
        header = ["example / built-in", "k", "the same descents", "default run", "an evaluation", "value"]
        print_table(header, plug_in(folder))
        iris()
        birch(folder)


if __name__ == "__main__":
    run(main)
