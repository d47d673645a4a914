"""Capacitated p-median problems beside their records and HiGHS; territories; and many equal clusters."""

import resource
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import LinearConstraint, milp
from scipy.spatial.distance import cdist

import permclust as pc
from benchmarks.harness import geometric_mean, needed, print_table, run, timed

MATCH = 0.01
PROVED_SECONDS, OPEN_SECONDS, HIGHS_SECONDS = 10, 60, 300
HIGHS_MOST_POINTS = 200


def instances(data: Path | None) -> Iterator[tuple[Any, np.ndarray, np.ndarray]]:
    """Each row of ``values.csv``, with its distances and loads."""
    folder = needed(data) / "capacitated"
    for row in pd.read_csv(folder / "values.csv").itertuples():
        frame = pd.read_csv(folder / f"{row.name}.csv.gz")
        distances = cdist(frame[["x", "y"]], frame[["x", "y"]])
        yield row, np.floor(distances) if row.floored else distances, frame["load"].to_numpy(float)


def solved(row: Any, distances: np.ndarray, loads: np.ndarray, stop: pc.Stop) -> tuple[float, pc.Result]:
    """The seconds, with the building of the problem, and the result."""
    settings = {"metric": "precomputed", "objective": "medoids", "loads": loads, "max_load": row.max_load}
    seconds, result = timed(lambda: pc.solve(pc.Problem(distances, row.k, **settings), stop=stop, seed=0))
    assert np.bincount(result.labels, loads).max() <= row.max_load
    return seconds, result


def records(data: Path | None, proved: bool) -> None:
    """Print the gap on each instance whose optimum is, or is not, ``proved``."""
    rows = []
    for row, distances, loads in instances(data):
        if row.proved == proved:
            to_the_optimum = pc.Stop(target=-row.best - MATCH, seconds=PROVED_SECONDS)
            seconds, result = solved(
                row, distances, loads, to_the_optimum if proved else pc.Stop(seconds=OPEN_SECONDS)
            )
            rows.append([row.name, seconds, f"{result.value:.2f}", 100 * (result.value / row.best - 1)])
    print_table(
        ["instance", "seconds", "value", "gap, %"],
        [*rows, ["mean", "", "", np.mean([row[-1] for row in rows])]],
    )


def by_highs(distances: np.ndarray, loads: np.ndarray, k: int, most: float, seconds: float) -> Any:
    """The textbook model: x[i, j] says that site i serves point j, and x[i, i] that it is open."""
    n = len(loads)
    each, is_open = sparse.eye_array(n), sparse.eye_array(n * n).tocsr()[:: n + 1]
    constraints = [
        LinearConstraint(sparse.kron(np.ones((1, n)), each), 1, 1),
        LinearConstraint(is_open.sum(axis=0), k, k),
        LinearConstraint(sparse.kron(each, loads[None]) - most * is_open, ub=0),
        LinearConstraint(sparse.eye_array(n * n) - is_open[np.repeat(np.arange(n), n)], ub=0),
    ]
    return milp(
        distances.ravel(),
        constraints=constraints,
        integrality=1,
        bounds=(0, 1),
        options={"time_limit": seconds, "mip_rel_gap": 0},
    )


def beside_highs(data: Path | None) -> None:
    """HiGHS gets 20 times our time.

    If it has not found the optimum by then, we are at least so much sooner.
    """
    rows = []
    for row, distances, loads in instances(data):
        if row.proved and row.n <= HIGHS_MOST_POINTS:
            ours, _ = solved(row, distances, loads, pc.Stop(target=-row.best - MATCH, seconds=PROVED_SECONDS))
            allowed = min(20 * ours, HIGHS_SECONDS)
            found = by_highs(distances, loads, row.k, row.max_load, allowed).fun
            rows.append([row.name, ours, allowed, "yes" if found and found <= row.best + MATCH else "no"])
    print_table(["instance", "our seconds", "HiGHS' seconds", "has it found the optimum?"], rows)
    print(f"Our geometric mean: {geometric_mean(row[1] for row in rows):.3f} s")


def territories(
    places: np.ndarray, loads: np.ndarray, k: int, **more: Any
) -> tuple[float, pc.Problem, pc.Result]:
    """Within 5% of the mean load."""

    def work() -> tuple[pc.Problem, pc.Result]:
        limits = {"min_load": 0.95 * loads.sum() / k, "max_load": 1.05 * loads.sum() / k}
        problem = pc.Problem(
            places, k, metric="haversine", objective="medoids", loads=loads, **limits, **more
        )
        return problem, pc.solve(problem, seed=0)

    seconds, (problem, result) = timed(work)
    return seconds, problem, result


def cities(data: Path | None) -> None:
    """Print the time for 8 territories, and their gap to the bound of HiGHS for the same centres."""
    frame, k = pd.read_csv(needed(data) / "files" / "us_cities.csv"), 8
    places, loads = frame[["lat", "lon"]].to_numpy(), frame["Population"].to_numpy(float)
    seconds, problem, result = territories(places, loads, k)
    constraints = [
        LinearConstraint(sparse.kron(np.ones((1, k)), sparse.eye_array(len(loads))), 1, 1),
        LinearConstraint(sparse.kron(sparse.eye_array(k), k * loads[None] / loads.sum()), 0.95, 1.05),
    ]
    costs = problem.distances[result.medoids].ravel().astype(float)
    bound = milp(
        costs, constraints=constraints, integrality=1, bounds=(0, 1), options={"time_limit": 30}
    ).mip_dual_bound
    fixed_seconds, _, fixed = territories(places, loads, k, centres=result.medoids)
    rows = [["free", seconds, result], ["fixed", fixed_seconds, fixed]]
    print_table(
        ["centres", "seconds", "feasible", "above the bound, %"],
        ([*row[:2], row[2].feasible, 100 * (row[2].value / bound - 1)] for row in rows),
    )


def at_scale() -> None:
    """Print the time for 100,000 weighted places in 100 territories, and for 1,000 equal clusters."""
    rng = np.random.default_rng(0)
    towns = rng.uniform([30, -120], [48, -75], (300, 2))
    places, loads = rng.normal(towns[rng.zipf(1.3, 100_000) % 300], 0.8), rng.lognormal(7, 1.3, 100_000)
    seconds, _, result = territories(places, loads, 100, sample_weight=loads)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"100,000 places: {seconds:.1f} s, {peak:,.0f} MiB, feasible: {result.feasible}")
    for width in (2, 8):
        problem = pc.Problem(
            rng.normal(size=(10_000, width)), 1000, objective="sum_of_squares", max_cluster_size=10
        )
        seconds, result = timed(lambda problem=problem: pc.solve(problem, seed=0))
        print(f"1,000 clusters of 10 in {width} columns: {seconds:.1f} s, feasible: {result.feasible}")


def main(data: Path | None) -> None:
    territories(np.random.default_rng(0).random((50, 2)), np.ones(50), 5)  # Loads the kernels.
    at_scale()
    cities(data)
    records(data, proved=True)
    beside_highs(data)
    records(data, proved=False)


if __name__ == "__main__":
    run(main)
