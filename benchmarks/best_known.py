"""Searches again for the testbed's best known values, and rescores them in float64 by outside code."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist, pdist

import permclust as pc
from benchmarks.harness import oracle, print_table, run
from permclust.experiment import testbed

#: The searches, the number of seeds for each, and the budget. The instances for operators need far less.
LIGHT = [pc.GeneticAlgorithm()], 3, pc.Stop(evaluations=10_000)
HEAVY = [pc.GeneticAlgorithm(), pc.ParticleSwarm()], 2, pc.Stop(evaluations=100_000)
MATCH = 1e-6  # Relatively.


def rescored(problem: pc.Problem, labels: np.ndarray) -> float:
    """The value of ``labels``, by code that is not permclust's."""
    if problem.objective_name == "silhouette":
        return oracle(problem.X, labels)
    X, clusters = problem.X, [np.flatnonzero(labels == label) for label in np.unique(labels)]
    of_a_cluster = {
        "sum_of_squares": lambda rows: ((X[rows] - X[rows].mean(axis=0)) ** 2).sum(),
        "medoids": lambda rows: cdist(X[rows], X[rows]).sum(axis=0).min(),
        "diversity": lambda rows: pdist(X[rows]).sum(),
        "pair_sum": lambda rows: np.triu(X[np.ix_(rows, rows)].astype(np.float64), 1).sum(),
    }[problem.objective_name]
    return float(sum(map(of_a_cluster, clusters)))


def keeps_the_rules(problem: pc.Problem, labels: np.ndarray) -> bool:
    """Whether ``labels`` have the right k, sizes and loads, also by code that is not permclust's."""
    sizes, settings = np.bincount(labels), problem.settings
    if problem.n_clusters not in (None, np.count_nonzero(sizes)):
        return False
    if problem.objective_name == "diversity":
        return bool(np.ptp(sizes) <= 1)
    loads = settings.get("loads")
    return loads is None or bool((np.bincount(labels, loads) <= settings["max_load"]).all())


def rows() -> Iterator[list[str]]:
    for name, problem in testbed.problems(decoder=pc.Separators()).items():
        searches, seeds, stop = LIGHT if name in testbed.FOR_OPERATORS else HEAVY
        results = [pc.solve(problem, search, stop, seed) for search in searches for seed in range(seeds)]
        best = max(results, key=lambda result: (result.feasible, result.score))
        agreeing = sum(np.isclose(result.score, best.score, rtol=MATCH, atol=0) for result in results)
        found, known = rescored(problem, best.labels), testbed.BEST_KNOWN[name]
        gain = (known - found if problem.objective.minimised else found - known) / known
        verdict = "matched" if abs(gain) <= MATCH else "beaten" if gain > 0 else "missed"
        if not keeps_the_rules(problem, best.labels):
            verdict = "infeasible"
        yield [name, f"{known:.9g}", f"{found:.9g}", f"{agreeing} of {len(results)}", verdict]


def main(data: Path | None) -> None:
    print_table(["instance", "best known", "found", "by runs", "verdict"], rows())


if __name__ == "__main__":
    run(main)
