"""Fronts of the sum of squares and connectivity, on the suite's two-dimensional sets."""

import time
from collections.abc import Iterator
from pathlib import Path

import moocore
import numpy as np

import permclust as pc
from benchmarks import mock
from benchmarks.harness import geometric_mean, print_table, run, suite, timed
from permclust.datasets import Dataset, agreement

OBJECTIVES = ["sum_of_squares", "connectivity"]
GENERATIONS = 100  # Of pymoo's run.
BUDGETS = [round(25 * 2 ** (step / 2)) for step in range(20)]
MOST_ROWS = 2000  # For the race: MOCK's starts need the whole matrix.


def quality(sets: list[Dataset]) -> Iterator[list[object]]:
    found = []
    for one in sets:
        seconds, result = timed(lambda one=one: pc.solve(pc.Problem(one.X, objective=OBJECTIVES), seed=0))
        best = max(agreement(member.labels, list(one.labelings))[0] for member in result.front)
        found.append([best, agreement(result.labels, list(one.labelings))[0], seconds])
        yield [one.name, len(one.X), len(result.front), *found[-1]]
    yield ["mean", "", "", *np.mean(found, axis=0)]


def peer(X: np.ndarray, most: int) -> list[tuple[float, np.ndarray]]:
    """The time and the front after each generation."""
    began = time.perf_counter()
    problem = mock.Clustering(X, most)
    search = mock.algorithm(problem, seed=0)
    search.setup(problem, termination=("n_gen", GENERATIONS), seed=0)
    steps = []
    while search.has_next():
        search.next()
        steps.append((time.perf_counter() - began, search.opt.get("F")))
    return steps


def race(X: np.ndarray) -> tuple[float, float]:
    """Seconds for each to reach the hypervolume that pymoo ends with. Infinite if we never do."""
    steps = peer(X, pc.Problem(X, objective=OBJECTIVES).max_clusters)
    reference = 1.1 * steps[-1][1].max(axis=0)
    volumes = [moocore.hypervolume(front, ref=reference) for _, front in steps]
    theirs = next(
        seconds for (seconds, _), volume in zip(steps, volumes, strict=True) if volume >= volumes[-1]
    )
    for budget in BUDGETS:
        stop = pc.Stop(evaluations=budget)
        ours, result = timed(
            lambda stop=stop: pc.solve(pc.Problem(X, objective=OBJECTIVES), stop=stop, seed=0)
        )
        if moocore.hypervolume([member.values for member in result.front], ref=reference) >= volumes[-1]:
            return ours, theirs
    return np.inf, theirs


def races(sets: list[Dataset]) -> Iterator[list[object]]:
    race(sets[0].X[::2])  # Compiles both.
    ratios = []
    for one in sets:
        ours, theirs = race(one.X)
        ratios.append(theirs / ours)
        yield [one.name, len(one.X), ours, theirs, ratios[-1]]
    reached = [ratio for ratio in ratios if ratio]
    yield [
        f"geometric mean of the {len(reached)} of {len(ratios)} reached",
        "",
        "",
        "",
        geometric_mean(reached),
    ]


def main(data: Path | None) -> None:
    sets = [one for one in suite(data) if one.X.shape[1] == 2]
    print_table(["set", "rows", "front", "best ARI", "knee's ARI", "seconds"], quality(sets))
    small = [one for one in sets if len(one.X) <= MOST_ROWS]
    print_table(["set", "rows", "seconds", "pymoo's seconds", "times sooner"], races(small))


if __name__ == "__main__":
    run(main)
