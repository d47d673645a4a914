"""On the ten hardest cases, in equal time: each search beside restarts, and beside itself less each part."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import wilcoxon

import permclust as pc
from benchmarks.harness import needed, print_table, run
from benchmarks.records import raw_problem
from permclust.algorithms.search import CLUSTER_MOVES
from permclust.operators import ox, random_permutation

SECONDS, SEEDS = 0.25, 10
#: The published cases of up to 2,500 points that the default search takes longest to settle.
HARDEST = [
    ("graves/parabolic", 4), ("graves/zigzag", 3), ("graves/zigzag_noisy", 5), ("other/hdbscan", 6),
    ("sipu/aggregation", 7), ("uci/ecoli", 8), ("uci/yeast", 10), ("wut/mk3", 3), ("wut/smile", 4),
    ("wut/z2", 5),
]  # fmt: skip


def variants() -> dict[str, Any]:
    """Every method to run, by name. The three searches share their starts, local search and mutations."""
    methods: dict[str, Any] = {
        "restarts": pc.RandomSearch(construction=pc.MergedCells(), local_search=pc.LocalSearch())
    }
    own: dict[str, tuple[Any, dict[str, dict[str, Any]]]] = {
        "GA": (
            pc.GeneticAlgorithm(),
            {"crossover": {"crossover_rate": 0}, "whole clusters (OX instead)": {"crossover": ox}},
        ),
        "tabu": (
            pc.TabuSearch(),
            {"tabu list": {"tenure": 0}, "incremental scoring": {"incremental": False}},
        ),
        "PSO": (pc.ParticleSwarm(), {"whole clusters (swaps instead)": {"attraction": None}}),
    }
    for name, (search, parts) in own.items():
        field = "neighbourhood" if name == "tabu" else "mutation"
        parts = parts | {
            "local search": {"local_search": None},
            "merged cells": {"construction": random_permutation},
            "restarts": {"restart_after": None},
            "group moves": {"local_search": pc.LocalSearch(group=1)},
        }
        parts |= {
            move.__name__: {field: [m for m in CLUSTER_MOVES if m is not move]} for move in CLUSTER_MOVES
        }
        methods |= {name: search} | {
            f"{name} without {part}": replace(search, **off) for part, off in parts.items()
        }
    return methods


def scores(data: Path, methods: dict[str, Any]) -> dict[str, np.ndarray]:
    """For each method, its score on each case with each seed."""
    problems, stop = [raw_problem(data, *case) for case in HARDEST], pc.Stop(seconds=SECONDS)
    for method in methods.values():
        pc.solve(problems[0], method, pc.Stop(300), seed=0)  # Compiles.
    return {
        name: np.array(
            [[pc.solve(problem, method, stop, seed).score for seed in range(SEEDS)] for problem in problems]
        )
        for name, method in methods.items()
    }


def rows(found: dict[str, np.ndarray]) -> Iterator[list[Any]]:
    best = np.max(list(found.values()), axis=(0, 2))[:, None]
    for name, mine in found.items():
        rival = name.partition(" without ")[0] if " without " in name else "restarts"
        lead = (mine - found[rival]).round(7)
        p = float(wilcoxon(lead.ravel()).pvalue) if lead.any() else ""
        yield [name, 1e3 * (best - mine).mean(), rival, (lead > 0).sum(), (lead < 0).sum(), p]


def main(data: Path | None) -> None:
    header = ["method", "mean gap to the best found, x 1,000", "against", "wins", "losses", "Wilcoxon p"]
    print_table(header, rows(scores(needed(data), variants())))


if __name__ == "__main__":
    run(main)
