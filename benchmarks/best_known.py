"""Searches again for the testbed's best known values, with the tuned GA, and rescores them in float64."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

import permclust as pc
from benchmarks.harness import oracle, print_table, run
from permclust.experiment import testbed

SEEDS = 3
STOP = pc.Stop(evaluations=10_000)
MATCH = 1e-6  # Relatively.


def rescored(problem: pc.Problem, labels: np.ndarray) -> float:
    """The value of ``labels``, by code that is not permclust's."""
    if problem.objective_name == "silhouette":
        return oracle(problem.X, labels)
    clusters = (problem.X[labels == label] for label in np.unique(labels))
    return float(sum(((cluster - cluster.mean(axis=0)) ** 2).sum() for cluster in clusters))


def rows() -> Iterator[list[str]]:
    for name, problem in testbed.problems(decoder=pc.Separators()).items():
        results = [pc.solve(problem, pc.GeneticAlgorithm(), STOP, seed) for seed in range(SEEDS)]
        best = max(results, key=lambda result: result.score)
        agreeing = sum(np.isclose(result.score, best.score, rtol=MATCH, atol=0) for result in results)
        found, known = rescored(problem, best.labels), testbed.BEST_KNOWN[name]
        gain = (known - found if problem.objective.minimised else found - known) / known
        verdict = "matched" if abs(gain) <= MATCH else "beaten" if gain > 0 else "missed"
        yield [name, f"{known:.9g}", f"{found:.9g}", f"{agreeing} of {SEEDS}", verdict]


def main(data: Path | None) -> None:
    print_table(["instance", "best known", "found", "by runs", "verdict"], rows())


if __name__ == "__main__":
    run(main)
