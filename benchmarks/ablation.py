"""On the ten hardest cases, in equal time: each search beside restarts, and beside itself less each part."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
from scipy.stats import wilcoxon

import permclust as pc
from benchmarks.harness import needed, print_table, run
from benchmarks.records import raw_problem
from permclust.algorithms.search import CLUSTER_MOVES
from permclust.operators import ox, random_permutation, two_opt

SECONDS, SEEDS = 0.3, 10
#: Cases on which short runs with different seeds disagree. None leaves k free.
HARDEST = [
    ("graves/parabolic", 4), ("graves/zigzag_noisy", 5), ("other/hdbscan", 6), ("sipu/aggregation", 7),
    ("uci/ecoli", 8), ("uci/yeast", 10), ("wut/z2", 5),
    ("sipu/spiral", None), ("wut/circles", None), ("wut/smile", None),
]  # fmt: skip


def variants() -> dict[str, Any]:
    """Every method to run, by name. The parts that all three share inside are taken out of the GA alone."""
    shared: dict[str, dict[str, Any]] = {
        "local search": {"local_search": None},
        "merged cells": {"construction": random_permutation},
        "restarts": {"restart_after": None},
    }
    of_ga = {
        "cluster mutations": {"mutation": two_opt},
        "crossover": {"crossover_rate": 0},
        "whole clusters (OX instead)": {"crossover": ox},
        "abandoning climbs": {"local_search": pc.LocalSearch(hope=1e12)},
    } | {move.__name__: {"mutation": [m for m in CLUSTER_MOVES if m is not move]} for move in CLUSTER_MOVES}
    of_tabu = {
        "cluster mutations": {"neighbourhood": two_opt},
        "tabu list": {"tenure": 0},
        "incremental scoring": {"incremental": False},
    }
    of_swarm = {
        "cluster mutations": {"mutation": two_opt},
        "whole clusters (swaps instead)": {"attraction": None},
    }
    methods: dict[str, Any] = {
        "restarts": pc.RandomSearch(construction=pc.MergedCells(), local_search=pc.LocalSearch())
    }
    for name, search, own in [
        ("GA", pc.GeneticAlgorithm(), of_ga),
        ("tabu", pc.TabuSearch(), of_tabu),
        ("PSO", pc.ParticleSwarm(), of_swarm),
    ]:
        methods[name] = search
        methods |= {f"{name} without {part}": replace(search, **off) for part, off in (shared | own).items()}
    return methods


def rows(table: pd.DataFrame) -> Iterator[list[Any]]:
    scores = table.pivot(index=["problem", "repeat"], columns="method", values="score")
    best = scores.max(axis=1).groupby("problem").transform("max")
    for name in table["method"].unique():
        rival = name.partition(" without ")[0] if " without " in name else "restarts"
        lead = (scores[name] - scores[rival]).round(7)
        p = float(wilcoxon(lead).pvalue) if lead.any() else ""
        yield [name, 1e3 * (best - scores[name]).mean(), rival, (lead > 0).sum(), (lead < 0).sum(), p]


def main(data: Path | None) -> None:
    problems = {f"{name}, k={k}": raw_problem(needed(data), name, k) for name, k in HARDEST}
    results = pc.Experiment(problems, variants(), SEEDS, pc.Stop(seconds=SECONDS), seed=0).run(workers=2)
    if len(results.failures):
        raise RuntimeError(str(results))
    header = ["method", "mean gap to the best found, x 1,000", "against", "wins", "losses", "Wilcoxon p"]
    print_table(header, rows(results.table))


if __name__ == "__main__":
    run(main)
