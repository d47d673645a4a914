"""Whether the permutation crossovers beat doing nothing, in the pure GA on the testbed."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import permclust as pc
from benchmarks.harness import print_table, run
from permclust.operators import graft

CONTROL = "no_crossover"


def rows(results: pc.Results) -> Iterator[list[Any]]:
    tests = results.compare(baseline=CONTROL)
    for method, gap in results.table.groupby("method", sort=False)["gap"].mean().items():
        verdicts = tests.loc[tests["method"] == method, "verdict"].tolist()
        yield [method, gap, verdicts.count("better"), verdicts.count("worse")]


def show(results: pc.Results) -> None:
    print(results.to_markdown(value="gap", baseline=CONTROL))
    print_table(["crossover", "mean gap, %", "instances better", "worse"], rows(results))


def main(data: Path | None) -> None:
    show(pc.compare_operator(graft, repeats=20))


if __name__ == "__main__":
    run(main)
