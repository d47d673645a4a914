"""The best published silhouettes, beside what `solve` finds in 2 s (10 s above 1,100 points)."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

import permclust as pc
from benchmarks.harness import needed, oracle, print_table, run

MATCH = 1e-4


def raw_problem(data: Path, name: str, k: int | None) -> pc.Problem:
    """A set of the suite with no size limit, and a decoder that can express every partition."""
    return pc.Problem(
        pc.datasets.load(name, data / "suite").X, k, min_cluster_size=1, decoder=pc.Separators()
    )


def rows(data: Path) -> Iterator[list[Any]]:
    published, verdicts = pd.read_csv(data / "published_silhouettes.csv"), []
    for name, n, _, k, best, smallest in published.itertuples(index=False):
        problem = raw_problem(data, name, k)
        result = pc.solve(problem, stop=pc.Stop(seconds=2 if n <= 1100 else 10), seed=0)
        score = oracle(problem.X, result.labels)
        verdicts.append("record" if score > best + MATCH else "match" if score >= best - MATCH else "miss")
        yield [name, k, f"{best:.5f}", f"{score:.5f}", smallest, result.sizes.min(), verdicts[-1]]
    yield [
        ", ".join(f"{verdict}: {verdicts.count(verdict)}" for verdict in ("record", "match", "miss")),
        *[""] * 6,
    ]


def main(data: Path | None) -> None:
    pc.solve(raw_problem(needed(data), "sipu/flame", 3), stop=pc.Stop(2000))  # Compiles.
    print_table(
        ["set", "k", "published", "found", "smallest cluster, published", "found", "verdict"],
        rows(needed(data)),
    )


if __name__ == "__main__":
    run(main)
