"""On how many of the testbed's instances ten repeats tell two of the three tuned searches apart."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

import permclust as pc
from benchmarks.harness import print_table, run
from permclust.experiment import testbed

REPEATS = 10
STOP = pc.Stop(evaluations=5_000)
SEARCHES = {"GA": pc.GeneticAlgorithm(), "tabu": pc.TabuSearch(), "PSO": pc.ParticleSwarm()}


def rows(results: pc.Results, differences: pd.DataFrame) -> Iterator[list[object]]:
    gaps = results.summary().set_index(["problem", "method"])["gap"]
    for name in results.plan.problems:
        found = differences[differences["problem"] == name].itertuples()
        verdicts = "; ".join(f"{test.method} {test.verdict} than {test.against}" for test in found)
        yield [name, *(f"{gaps[name, search]:z.3f}" for search in SEARCHES), verdicts]


def main(data: Path | None) -> None:
    problems = testbed.problems(decoder=None)
    results = pc.Experiment(problems, SEARCHES, REPEATS, STOP, seed=0, best_known=testbed.BEST_KNOWN).run()
    tests = results.compare()  # Holm's correction is over every test on every instance.
    differences = tests[tests["verdict"].isin(["better", "worse"])]
    header = ["instance", *(f"{search}: mean gap, %" for search in SEARCHES), "differences found"]
    print_table(header, rows(results, differences))
    print(f"Separated on {differences['problem'].nunique()} of {len(problems)} instances.")


if __name__ == "__main__":
    run(main)
