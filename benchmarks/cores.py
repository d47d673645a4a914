"""The same search of a second or more, on one thread and on two."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import permclust as pc
from benchmarks.data import mixture
from benchmarks.harness import geometric_mean, print_table, run

SIZES = (2500, 5000, 10_000)
#: The mixture, the problem's settings, and the search.
CASES = {
    "GA, 10 clusters in 8 columns": ({}, {}, pc.GeneticAlgorithm()),
    "GA, 40 in the plane": ({"k": 40, "columns": 2, "spread": 0.3}, {}, pc.GeneticAlgorithm()),
    "GA, overlapping, k given": ({"spread": 4.0}, {"n_clusters": 10}, pc.GeneticAlgorithm()),
    "GA, sum of squares": (
        {"spread": 4.0},
        {"n_clusters": 20, "objective": "sum_of_squares"},
        pc.GeneticAlgorithm(),
    ),
    "tabu search": ({"spread": 2.0}, {}, pc.TabuSearch()),
    "swarm": ({"spread": 2.0}, {}, pc.ParticleSwarm()),
    "the paper's GA": ({}, {"n_clusters": 10}, pc.GeneticAlgorithm.paper()),
}


def speed_up(problem: pc.Problem, search: Any) -> float:
    """The better of two runs on each number of threads, taken in turn. All must give one result."""
    pc.solve(problem, search, pc.Stop(evaluations=60))
    with pc.threads.limit(1):
        stop = pc.Stop(iterations=max(1, pc.solve(problem, search, pc.Stop(seconds=1.2), seed=0).iterations))
    results = []
    for count in (1, 2, 1, 2):
        with pc.threads.limit(count):
            results.append(pc.solve(problem, search, stop, seed=0))
    assert all(result.history == results[0].history for result in results)
    return min(result.seconds for result in results[::2]) / min(result.seconds for result in results[1::2])


def rows() -> Iterator[list[Any]]:
    for name, (data, settings, search) in CASES.items():
        ratios = [speed_up(pc.Problem(mixture(n, **data)[0], **settings), search) for n in SIZES]
        yield [name, *ratios, geometric_mean(ratios)]


def main(data: Path | None) -> None:
    print_table(["search", *(f"n = {n:,}" for n in SIZES), "mean"], rows())


if __name__ == "__main__":
    run(main)
