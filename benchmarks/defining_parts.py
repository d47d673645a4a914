"""In equal time: the tuned GA with and without crossover, and tabu search with and without its list.

These gains are small beside the spread between runs, so the runs of a pair share a seed and its starts.
"""

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from scipy.stats import wilcoxon

import permclust as pc
from benchmarks.ablation import HARD, hard_problem
from benchmarks.harness import needed, print_table, run

SECONDS, SEEDS = 0.5, range(100, 120)
PAIRS = {
    "crossover": (pc.GeneticAlgorithm(), pc.GeneticAlgorithm(crossover_rate=0)),
    "tabu list": (pc.TabuSearch(tenure=20), pc.TabuSearch(tenure=0)),
}


def leads(data: Path, instance: tuple[str, str, int]) -> list[list[float]]:
    """For each part and seed: the score with the part less that without, as a share of the latter."""
    problem = hard_problem(data, *instance)
    pc.solve(problem, stop=pc.Stop(iterations=3), seed=0)  # Loads the kernels.

    def lead(pair: tuple[pc.Algorithm, pc.Algorithm], seed: int) -> float:
        whole, without = (pc.solve(problem, search, pc.Stop(seconds=SECONDS), seed).score for search in pair)
        return round((whole - without) / abs(without), 9)

    return [[lead(pair, seed) for seed in SEEDS] for pair in PAIRS.values()]


def main(data: Path | None) -> None:
    with ProcessPoolExecutor(2) as pool:
        found = np.array(list(pool.map(partial(leads, needed(data)), HARD)))
    objectives = np.array([objective for _, objective, _ in HARD])
    rows = []
    for place, part in enumerate(PAIRS):
        for subset in ("all", *dict.fromkeys(objectives.tolist())):
            lead = found[(objectives == subset) | (subset == "all"), place].ravel()
            counts = (lead > 0).sum(), (lead < 0).sum()
            rows.append([part, subset, f"{lead.mean():+.3%}", *counts, float(wilcoxon(lead).pvalue)])
    print_table(["part", "instances", "mean lead", "wins", "losses", "Wilcoxon p"], rows)


if __name__ == "__main__":
    run(main)
