"""Run every benchmark, each in a process of its own."""

import subprocess
import sys
from pathlib import Path

from benchmarks.harness import needed, run

NAMES = """
tables weighting evidence doubt libraries defaults shapes
scoring throughput records time_to_target sum_of_squares medoids indices sizes pairs weights
any_objective pair_sums capacitated
pure crossovers best_known separation order fronts ablation defining_parts
scale wide cores inputs workbench interfaces startup features large_features
"""


def main(data: Path | None) -> None:
    for name in NAMES.split():
        print(f"## {name}", flush=True)
        subprocess.run([sys.executable, "-m", f"benchmarks.{name}", str(needed(data))], check=True)


run(main)
