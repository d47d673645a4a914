"""Must-link and cannot-link pairs: ten seeds of 3 s each, beside the best of 100 runs of COP-k-means."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import permclust as pc
from benchmarks.cop_kmeans import cop_kmeans
from benchmarks.harness import needed, print_table, run

SEEDS = range(10)
BASELINE_RUNS = 100
STOP = pc.Stop(seconds=3)
ROUNDING = 1e-9


def instance(path: Path) -> pc.Problem:
    name = path.name.split(".")[0]
    lines = [line.split() for line in path.read_text().splitlines() if line.strip()]
    return pc.Problem(
        np.loadtxt(path.with_name(f"{name}.data.gz")),
        8 if name == "ecoli" else 3,
        objective="sum_of_squares",
        must_link=[(int(i), int(j)) for kind, i, j in lines if kind == "ML"],
        cannot_link=[(int(i), int(j)) for kind, i, j in lines if kind == "CL"],
    )


def baseline_values(problem: pc.Problem) -> list[float]:
    """The value of each run of COP-k-means that ends feasible."""
    rules, k = problem.feasible_set.rules, problem.max_clusters
    runs = (
        cop_kmeans(problem.X, k, rules.must_link, rules.cannot_link, seed) for seed in range(BASELINE_RUNS)
    )
    return [problem.value(labels) for labels in runs if labels is not None and problem.is_feasible(labels)]


def rows(data: Path, stop: pc.Stop = STOP) -> Iterator[list[Any]]:
    for path in sorted((data / "pairs").glob("*.txt")):
        problem = instance(path)
        baseline = baseline_values(problem)
        defaults = [pc.solve(problem, seed=seed) for seed in SEEDS]  # The first also compiles.
        results = [pc.solve(problem, stop=stop, seed=seed) for seed in SEEDS]
        best = min(result.value for result in results)
        yield [
            path.stem,
            len(baseline),
            f"{min(baseline, default=math.inf):.7g}",
            sum(result.feasible for result in results),
            f"{best:.7g}",
            sum(result.value <= best * (1 + ROUNDING) for result in results),
            max(result.history[-1].seconds for result in results),
            f"{max(result.value for result in defaults):.7g}",
        ]


def main(data: Path | None) -> None:
    header = ["instance", "COP-k-means, feasible of 100", "its best", "feasible of 10", "our best"]
    print_table([*header, "seeds at it", "last gain, s", "worst default run"], rows(needed(data)))


if __name__ == "__main__":
    run(main)
