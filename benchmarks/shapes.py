"""How well metric="shape" recovers the reference clusters with k free, beside k-means and HDBSCAN."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
from sklearn.cluster import HDBSCAN

import permclust as pc
from benchmarks.harness import geometric_mean, kmeans_sweep, peer_time, print_table, run, suite
from permclust import datasets

PAPER = ("sipu/flame", "sipu/jain", "sipu/spiral", "sipu/pathbased")
SWEEP = "k-means sweep"
METHODS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "shape": lambda X: pc.solve(pc.Problem(X, metric="shape"), seed=0).labels,
    SWEEP: lambda X: kmeans_sweep(X)[0],
    "HDBSCAN": lambda X: HDBSCAN(copy=True).fit_predict(X),
    "HDBSCAN, 2% size": lambda X: HDBSCAN(max(2, round(0.02 * len(X))), copy=True).fit_predict(X),
}


class Outcome(NamedTuple):
    """One method's answer on one set."""

    ari: float
    k: int
    right_k: bool
    seconds: float

    def __str__(self) -> str:
        return f"{self.ari:.2f} ({self.k})"


def measure(dataset: datasets.Dataset) -> dict[str, Outcome]:
    """Every method on one set."""
    outcomes = {}
    for name, method in METHODS.items():
        seconds, labels = peer_time(partial(method, dataset.X))
        ari, right_k = datasets.agreement(labels, dataset.labelings)
        outcomes[name] = Outcome(ari, labels.max() + 1, right_k, seconds)
    return outcomes


def main(data: Path | None) -> None:
    """Print the results for each set, the means over each half of the sets, the losses and the times."""
    sets = {dataset.name: dataset for dataset in suite(data)}
    measure(datasets.moons(1000))  # Imports and compiles.
    results = {name: measure(dataset) for name, dataset in sets.items()}
    # The constants of the shape distance were chosen on these sets and on generated data.
    tuning = [name for i, name in enumerate(sets) if i % 2 == 0 or name in PAPER]
    halves = {"tuning": tuning, "held out": [name for name in sets if name not in tuning]}
    ratios = {name: found["shape"].seconds / found[SWEEP].seconds for name, found in results.items()}

    def table(title: str, names: list[str]) -> None:
        print(f"{title}: ARI (k)")
        rows = []
        for name in names:
            found, dataset = results[name], sets[name]
            true = " or ".join(map(str, sorted({labels.max() + 1 for labels in dataset.labelings})))
            times = found["shape"].seconds, found[SWEEP].seconds
            rows.append([name, len(dataset.X), true, *found.values(), *times])
        print_table(["Set", "Points", "True k", *METHODS, "shape, s", "sweep, s"], rows)

    def summary(names: list[str], method: str) -> str:
        found = [results[name][method] for name in names]
        return f"{fmean(one.ari for one in found):.3f} ({sum(one.right_k for one in found)})"

    table("The paper's sets", [name for name in PAPER if name in sets])
    for half, names in halves.items():
        table(f"The sets, {half}", names)
    lost = [
        name
        for name, row in results.items()
        if max(one.ari for one in row.values()) > row["shape"].ari + 0.05
    ]
    table("Where a peer is more than 0.05 ahead", lost)
    print("Mean ARI (sets with the right k), and the time of shape over that of the sweep")
    print_table(
        ["Sets", "Count", *METHODS, "Time, geometric mean", "Time, worst"],
        (
            [half, len(names), *(summary(names, method) for method in METHODS)]
            + [geometric_mean(ratios[name] for name in names), max(ratios[name] for name in names)]
            for half, names in (halves | {"all": list(sets)}).items()
            if names
        ),
    )


if __name__ == "__main__":
    run(main)
