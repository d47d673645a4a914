"""In equal time, on instances that no setting was tuned on: each search beside itself less each part."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
from scipy.stats import wilcoxon

import permclust as pc
from benchmarks.harness import needed, print_table, run
from permclust.operators import random_permutation, two_opt

SECONDS, SEEDS = 0.25, 10
#: Sets of the suite, with far more clusters than classes, so that runs with different seeds disagree.
HARD = [
    ("sipu/a1", "sum_of_squares", 100),
    ("sipu/d31", "sum_of_squares", 150),
    ("uci/yeast", "sum_of_squares", 80),
    ("wut/smile", "sum_of_squares", 100),
    ("uci/wdbc", "sum_of_squares", 100),
    ("sipu/aggregation", "silhouette", 60),
    ("sipu/r15", "silhouette", 50),
    ("uci/ecoli", "silhouette", 30),
    ("graves/parabolic", "silhouette", 60),
    ("wut/z2", "silhouette", 50),
]


def hard_problem(data: Path, name: str, objective: str, k: int) -> pc.Problem:
    X = pc.datasets.load(name, data / "suite").X
    return pc.Problem(X, k, objective=objective, decoder=pc.Separators(), safeguards=False)


def variants() -> dict[str, Any]:
    """Every method to run, by name. The parts that all three share are taken out of the GA alone."""
    parts: dict[str, tuple[Any, dict[str, dict[str, Any]]]] = {
        "GA": (
            pc.GeneticAlgorithm(),
            {
                "crossover": {"crossover_rate": 0},
                "local search": {"local_search": None},
                "merged cells": {"construction": random_permutation},
                "cluster mutations": {"mutation": two_opt},
            },
        ),
        "tabu": (pc.TabuSearch(tenure=20), {"tabu list": {"tenure": 0}}),
        "PSO": (pc.ParticleSwarm(), {"whole clusters": {"attraction": None}}),
    }
    methods: dict[str, Any] = {
        "restarts": pc.RandomSearch(construction=pc.MergedCells(), local_search=pc.LocalSearch())
    }
    for name, (search, changes) in parts.items():
        methods[name] = search
        methods |= {f"{name} without {part}": replace(search, **off) for part, off in changes.items()}
    return methods


def rows(table: pd.DataFrame) -> Iterator[list[Any]]:
    """Each whole search against a rival. Differences are shares of the best score on their instance."""
    scores = table.pivot(index=["problem", "repeat"], columns="method", values="score")
    unit = scores.max(axis=1).groupby("problem").transform("max").abs()
    for name in table["method"].unique()[1:]:
        search, rival = (name.split()[0], name) if " without " in name else (name, "restarts")
        lead = ((scores[search] - scores[rival]) / unit).round(9)
        yield [
            search,
            rival,
            f"{lead.mean():+.3%}",
            (lead > 0).sum(),
            (lead < 0).sum(),
            float(wilcoxon(lead).pvalue),
        ]


def main(data: Path | None) -> None:
    problems = {name: hard_problem(needed(data), name, objective, k) for name, objective, k in HARD}
    results = pc.Experiment(problems, variants(), SEEDS, pc.Stop(seconds=SECONDS), seed=0).run(workers=2)
    if len(results.failures):
        raise RuntimeError(str(results))
    print_table(["search", "against", "mean lead", "wins", "losses", "Wilcoxon p"], rows(results.table))


if __name__ == "__main__":
    run(main)
