"""What the estimator, the table reader and the command add to the work that they wrap."""

import csv
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import permclust as pc
from benchmarks.harness import best_time, print_table, run
from permclust.tables import read_table
from permclust.tables.cells import parse


def estimator_row(n: int) -> list[str]:
    """One fit beside the same search by `solve`. The estimator also weighs the evidence."""
    X = pc.datasets.blobs(n, 5, seed=0).X
    model = pc.PermutationClustering(metric="euclidean").fit(X)  # Also loads the kernels.
    direct = best_time(lambda: pc.solve(pc.Problem(X), seed=0), repeats=9)
    wrapped = best_time(lambda: model.fit(X), repeats=9)
    return [f"{n:,}", f"{1000 * direct:.1f}", f"{1000 * wrapped:.1f}", f"{wrapped / direct - 1:+.1%}"]


def reader_rows(n: int, n_wide: int) -> list[list[str]]:
    """Files of ``n`` rows by 10 columns, and 50 by ``n_wide``. pandas is told the dialect."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(0, 50, (n, 10))).add_prefix("x")
    wide = pd.DataFrame(rng.normal(0, 50, (50, n_wide))).add_prefix("x")
    named = frame.round(4).assign(x0=[f"p{i}" for i in range(n)])
    files = {
        "full precision": (frame, {}),
        "4 decimals": (frame.round(4), {}),
        "text ids": (named, {}),
        "semicolons, decimal commas": (frame.round(4), {"sep": ";", "decimal": ","}),
        "5% missing": (frame.round(4).mask(rng.random(frame.shape) < 0.05), {}),
        "quoted ids": (named, {"quoting": csv.QUOTE_NONNUMERIC}),
        f"50 rows of {n_wide:,} columns": (wide.round(4), {}),
        f"50 rows of {n_wide:,} counts": (wide.abs().astype(int), {}),
    }
    with tempfile.TemporaryDirectory() as folder:
        return [_reader_row(name, Path(folder, "table.csv"), *file) for name, file in files.items()]


def _reader_row(name: str, path: Path, frame: pd.DataFrame, dialect: dict[str, Any]) -> list[str]:
    def read() -> None:
        parse.cache_clear()  # A user reads a file once.
        assert len(read_table(path).points) == len(frame)

    frame.to_csv(path, index=False, **dialect)
    theirs, ours = best_time(lambda: pd.read_csv(path, **dialect), repeats=5), best_time(read, repeats=5)
    return [name, f"{1000 * theirs:.0f}", f"{1000 * ours:.0f}", f"{ours / theirs:.2f}"]


def help_row() -> list[str]:
    """The time of ``permclust --help``, and whether it imports the two slow libraries."""
    words = ["-m", "permclust", "--help"]
    log = subprocess.run([sys.executable, "-X", "importtime", *words], capture_output=True, text=True).stderr
    imported = {line.split("|")[-1].strip() for line in log.splitlines()}
    seconds = best_time(lambda: subprocess.run([sys.executable, *words], capture_output=True, check=True))
    return [f"{seconds:.2f}", *("yes" if name in imported else "no" for name in ("numba", "sklearn"))]


def main(data: Path | None) -> None:
    """Print the three tables. No outside data is needed."""
    print_table(
        ["Points", "solve, ms", "Estimator, ms", "Added"], [estimator_row(n) for n in (300, 1000, 3000)]
    )
    print_table(
        ["100,000 rows of 10 columns", "pandas, ms", "read_table, ms", "Ratio"], reader_rows(100_000, 20_000)
    )
    print_table(["permclust --help, s", "Imports Numba", "Imports scikit-learn"], [help_row()])


if __name__ == "__main__":
    run(main)
