"""Diversity beside anticlust's three-phase search, and the pair sum beside CP-Lib's best known values."""

import csv
from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform
from scipy.stats import wilcoxon
from sklearn.cluster import KMeans

import permclust as pc
from benchmarks.data import mixture
from benchmarks.harness import best_time, needed, print_table, run, timed

ROUNDING = 1e-7  # Of the recorded values, and of float32 distances.


def instances(folder: Path) -> Iterator[tuple[dict[str, str], Any]]:
    with open(folder / "values.csv") as file:
        for row in csv.DictReader(file):
            yield row, np.load(folder / f"{row['name']}.npz")


def grouping(arrays: Any, k: int) -> pc.Problem:
    if "X" in arrays:
        return pc.Problem(arrays["X"], k, objective="diversity")
    return pc.Problem(squareform(arrays["upper"]), k, "precomputed", objective="diversity")


def partitioning(arrays: Any) -> pc.Problem:
    return pc.Problem(squareform(arrays["upper"]), metric="affinity", objective="pair_sum")


def groups(folder: Path, seed: int = 0) -> Iterator[list[Any]]:
    """The peer's time is a recorded multiple of that of `pdist`. Ours includes building the problem."""
    rows = np.random.default_rng(0).random((3000, 50))
    unit, ratios = best_time(lambda: pdist(rows)), []
    for row, arrays in instances(folder):
        k, target, theirs = int(row["k"]), float(row["three_phase"]), unit * float(row["three_phase_time"])
        stop = pc.Stop(target=target * (1 - ROUNDING), seconds=theirs)
        pc.solve(grouping(arrays, k), stop=pc.Stop(evaluations=300), seed=1)  # Loads the kernels.
        ours, result = timed(
            lambda arrays=arrays, k=k, stop=stop: pc.solve(grouping(arrays, k), stop=stop, seed=seed)
        )
        ratios.append(theirs / ours)
        yield [row["name"], theirs, ours, ratios[-1], result.stop_reason == "target"]
    yield ["geometric mean", "", "", geometric_mean(ratios), ""]


def cliques(folder: Path, seed: int = 0) -> Iterator[list[Any]]:
    for row, arrays in instances(folder):
        best, is_proved, is_large = int(row["best"]), row["proved"] == "True", int(row["n"]) > 500
        stop = pc.Stop(target=best, seconds=3 if is_proved else 60 if is_large else 30)
        pc.solve(partitioning(arrays), stop=pc.Stop(evaluations=30), seed=1)
        result = pc.solve(partitioning(arrays), stop=stop, seed=seed)
        yield [row["name"], is_proved, result.seconds, f"{1 - result.value / best:.4%}"]


def parts(data: Path, seconds: float = 0.4, repeats: int = 4) -> Iterator[list[Any]]:
    """Each search against itself without its defining part, on unproved instances of 200 to 500 points."""
    problems = [
        grouping(arrays, int(row["k"]))
        for row, arrays in instances(data / "groups")
        if 200 <= int(row["n"]) <= 500
    ]
    for row, arrays in instances(data / "cliques"):
        if row["proved"] == "False" and 200 <= int(row["n"]) <= 500:
            problems.append(partitioning(arrays))
    rivals = {
        "tabu search, tenure=0": (pc.TabuSearch(), pc.TabuSearch(tenure=0)),
        "GA, no crossover": (pc.GeneticAlgorithm(), pc.GeneticAlgorithm(crossover_rate=0)),
    }
    for name, searches in rivals.items():
        pc.solve(problems[0], searches[0], pc.Stop(evaluations=300), seed=0)
        leads = []
        for problem, seed in product(problems, range(repeats)):
            whole, without = (
                pc.solve(problem, search, pc.Stop(seconds=seconds), seed).value for search in searches
            )
            leads.append(whole / without - 1)
        wins, losses = np.greater(leads, 0).sum(), np.less(leads, 0).sum()
        yield [name, f"{wins}-{losses}", f"{np.mean(leads):.3%}", wilcoxon(leads).pvalue]


def balanced(folder: Path) -> Iterator[list[Any]]:
    """The farthest mean, in standard deviations, and the widest difference in a level's counts."""
    pupils = pd.read_csv(folder / "hsb2.csv")
    many = pd.DataFrame(mixture(1_000_000, columns=10)[0]).add_prefix("x")
    kinds = np.random.default_rng(0).integers(7, size=(2, len(many)))
    mixed = many.assign(x0=pd.Categorical(kinds[0]), x1=pd.Categorical(kinds[1]))
    pc.balanced_groups(pupils, 8, seed=1)
    peer = best_time(lambda: KMeans(8, random_state=0).fit(many))
    for name, table in {
        "hsb2": pupils,
        "a million rows": many,
        "the same, two of them categories": mixed,
    }.items():
        seconds, result = timed(partial(pc.balanced_groups, table, 8, seed=0))
        gaps, measured = (
            result.details["gaps"],
            set(table.select_dtypes(exclude=["object", "category", "string"])),
        )
        means, counts = (
            [gap for name, gap in gaps.items() if (name in measured) == is_mean] for is_mean in (True, False)
        )
        yield [name, seconds, "" if table is pupils else seconds / peer, max(means), max(counts, default="")]


def main(data: Path | None) -> None:
    print_table(
        ["8 groups", "seconds", "over one k-means", "means", "counts"], list(balanced(needed(data) / "files"))
    )
    print_table(
        ["set", "three-phase, s", "ours, s", "sooner", "reached"], list(groups(needed(data) / "groups"))
    )
    print_table(["set", "proved", "seconds", "gap"], list(cliques(needed(data) / "cliques")))
    print_table(["search, against", "wins-losses", "mean lead", "p"], list(parts(needed(data))))


if __name__ == "__main__":
    run(main)
