"""Evaluations a second of the published searches, beside a plain DEAP GA scored by scikit-learn."""

import random
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
from deap import algorithms, base, tools
from numba.core.dispatcher import Dispatcher
from scipy.spatial.distance import cdist
from sklearn.metrics import silhouette_score

import permclust as pc
from benchmarks.harness import best_time, geometric_mean, print_table, run, timed
from permclust.deap_adapter import Individual

K = 5


def plain_deap_rate(X: np.ndarray) -> float:
    """The same GA as anyone would write it: lists, ``eaSimple``, and a cut at the longest edges."""
    n, matrix = len(X), cdist(X, X)

    def evaluate(individual: list[int]) -> tuple[float]:
        path, labels = np.array(individual), np.empty(n, dtype=int)
        cuts = np.sort(np.argsort(matrix[path[:-1], path[1:]])[1 - K :])
        labels[path] = np.searchsorted(cuts, np.arange(n))
        return (silhouette_score(matrix, labels, metric="precomputed"),)

    toolbox = base.Toolbox()
    toolbox.register("evaluate", evaluate)
    toolbox.register("mate", tools.cxPartialyMatched)
    toolbox.register("mutate", tools.mutInversion)
    toolbox.register("select", tools.selTournament, tournsize=3)
    random.seed(0)
    population = [Individual(random.sample(range(n), n)) for _ in range(50)]
    seconds, (_, log) = timed(
        lambda: algorithms.eaSimple(population, toolbox, 0.9, 0.2, 3000 // n, verbose=False)
    )
    return sum(log.select("nevals")) / seconds


def seconds_in_kernels(call: Callable[[], Any]) -> float:
    """The time that ``call``, on one thread, spends inside compiled kernels."""
    total = 0.0

    def clocked(kernel: Any, *arguments: Any) -> Any:
        nonlocal total
        start = time.perf_counter()
        value = kernel(*arguments)
        total += time.perf_counter() - start
        return value

    with ExitStack() as patches:
        for module in [module for name, module in sys.modules.items() if name.startswith("permclust")]:
            for name, value in list(vars(module).items()):
                if isinstance(value, Dispatcher):
                    patches.enter_context(mock.patch.object(module, name, partial(clocked, value)))
        call()
    return total


def rows() -> Iterator[list[Any]]:
    ratios = []
    for n in (300, 600, 1000, 1500, 3000, 8000):
        X = pc.datasets.blobs(n, K).X
        problem, budget = pc.Problem(X, K, decoder=pc.LongEdges()), 5000 if n <= 1500 else 1000
        row: list[Any] = [n, plain_deap_rate(X)]
        for search in (pc.GeneticAlgorithm, pc.TabuSearch, pc.ParticleSwarm):
            solve = partial(pc.solve, problem, search.paper(), pc.Stop(budget), seed=0)
            row.append(budget / best_time(solve, 3 if n <= 1500 else 1))
            if search is pc.GeneticAlgorithm:
                row.append(row[2] / row[1])
                ratios += row[-1:] * (n <= 1500)
                continue
            with pc.threads.limit(1):
                row.append(f"{1 - seconds_in_kernels(solve) / best_time(solve, 2):.0%}")
        yield row
    yield ["300 to 1,500", "", "", geometric_mean(ratios), "", "", "", ""]


def main(data: Path | None) -> None:
    print_table(
        ["n", "plain DEAP", "GA", "times as many", "tabu", "tabu in Python", "PSO", "PSO in Python"], rows()
    )


if __name__ == "__main__":
    run(main)
