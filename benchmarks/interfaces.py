"""What the estimator, the table reader and the command add to the work that they wrap."""

import csv
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import permclust as pc
from benchmarks.data import mixture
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
        "Windows line ends": (frame.round(4), {"lineterminator": "\r\n"}),
        "accented ids": (named.assign(x0="Café " + named["x0"]), {}),
        "quoted ids": (named, {"quoting": csv.QUOTE_NONNUMERIC}),
        f"50 rows of {n_wide:,} columns": (wide.round(4), {}),
        f"50 rows of {n_wide:,} counts": (wide.abs().astype(int), {}),
    }
    files["a million rows"] = (pd.concat([frame.round(4)] * 10), {})
    with tempfile.TemporaryDirectory() as folder:
        return [_reader_row(name, Path(folder, "table.csv"), *file) for name, file in files.items()]


def _reader_row(name: str, path: Path, frame: pd.DataFrame, dialect: dict[str, Any]) -> list[str]:
    def read() -> None:
        parse.cache_clear()  # A user reads a file once.
        assert len(read_table(path).points) == len(frame)

    frame.to_csv(path, index=False, **dialect)
    told = {name: value for name, value in dialect.items() if name != "lineterminator"}
    theirs, ours = best_time(lambda: pd.read_csv(path, **told), repeats=5), best_time(read, repeats=5)
    return [name, f"{1000 * theirs:.0f}", f"{1000 * ours:.0f}", f"{ours / theirs:.2f}"]


def workbook_row(n: int) -> list[str]:
    """A sheet of ``n`` rows, with one column of text and nine of numbers."""
    frame = pd.DataFrame(np.random.default_rng(0).normal(0, 50, (n, 10))).round(4).add_prefix("x")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.xlsx")
        frame.assign(x0=[f"p{i}" for i in range(n)]).to_excel(path, index=False)
        readers = [partial(pd.read_excel, engine=engine) for engine in ("openpyxl", "calamine")]
        return [f"{best_time(partial(read, path), repeats=2):.2f}" for read in (*readers, read_table)]


def command_row(n: int) -> list[str]:
    """The whole command with ``--output``, beside its three steps in a process that is already running."""
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "in.csv"), Path(folder, "out.csv")
        pd.DataFrame(mixture(n)[0]).round(4).add_prefix("x").to_csv(source, index=False)

        def steps() -> None:
            frame = pd.read_csv(source)
            frame.assign(cluster=pc.PermutationClustering().fit(frame).labels_).to_csv(output, index=False)

        words = [sys.executable, "-m", "permclust", "cluster", str(source), "--output", str(output)]
        theirs = best_time(steps, repeats=2)
        ours = best_time(lambda: subprocess.run(words, capture_output=True, check=True), repeats=2)
    return [f"{theirs:.1f}", f"{ours:.1f}", f"{ours / theirs:.2f}"]


def help_row() -> list[str]:
    """The time of ``permclust --help``, and whether it imports the two slow libraries."""
    words = ["-m", "permclust", "--help"]
    log = subprocess.run([sys.executable, "-X", "importtime", *words], capture_output=True, text=True).stderr
    imported = {line.split("|")[-1].strip() for line in log.splitlines()}
    seconds = best_time(lambda: subprocess.run([sys.executable, *words], capture_output=True, check=True))
    return [f"{seconds:.2f}", *("yes" if name in imported else "no" for name in ("numba", "sklearn"))]


def main(data: Path | None) -> None:
    """Print the tables. No outside data is needed."""
    print_table(
        ["Points", "solve, ms", "Estimator, ms", "Added"], [estimator_row(n) for n in (300, 1000, 3000)]
    )
    print_table(
        ["100,000 rows of 10 columns", "pandas, ms", "read_table, ms", "Ratio"], reader_rows(100_000, 20_000)
    )
    print_table(
        ["20,000 rows of a workbook: openpyxl, s", "calamine, s", "read_table, s"], [workbook_row(20_000)]
    )
    print_table(["500,000 rows: read, fit and write, s", "The command, s", "Ratio"], [command_row(500_000)])
    print_table(["permclust --help, s", "Imports Numba", "Imports scikit-learn"], [help_row()])


if __name__ == "__main__":
    run(main)
