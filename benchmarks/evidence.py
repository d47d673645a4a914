"""How often the estimator sees clusters where there are none, and misses them where it found them."""

from collections import Counter
from collections.abc import Callable
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import permclust as pc
from benchmarks.harness import print_table, run, suite
from benchmarks.tables import ari, corpus, generated, tables

VERDICTS = ("none", "weak", "clear")
ROWS, COLUMNS = (100, 300, 1000, 3000), (2, 3, 5, 10, 30)
FOUND = 0.7  # The ARI from which the estimator has found a set's classes.
CLOUDS: dict[str, Callable[[np.random.Generator, int, int], Any]] = {
    "uniform": lambda rng, n, width: rng.random((n, width)),
    "correlated Gaussian": lambda rng, n, width: (
        rng.normal(size=(n, width)) @ rng.normal(size=(width, width))
    ),
    "lognormal": lambda rng, n, width: rng.lognormal(size=(n, width)),
    "Student's t, 3 degrees": lambda rng, n, width: rng.standard_t(3, (n, width)),
    "rounded": lambda rng, n, width: (1.2 * correlated(rng, n, width)).round(),
    "answers from 1 to 6": lambda rng, n, width: (3.5 + 1.5 * correlated(rng, n, width)).round().clip(1, 6),
    "categories": lambda rng, n, width: categories(rng, n, width),
    "mixed": lambda rng, n, width: (
        pd.DataFrame(correlated(rng, n, width)).add_prefix("x").join(categories(rng, n, 2))
    ),
}


def correlated(rng: np.random.Generator, n: int, width: int) -> np.ndarray:
    """One Gaussian, whose columns have a variance of about 1."""
    return rng.normal(size=(n, width)) @ rng.normal(size=(width, width)) / np.sqrt(width)


def categories(rng: np.random.Generator, n: int, width: int) -> pd.DataFrame:
    """Independent columns of two to five levels, of unequal shares."""
    shares = [rng.dirichlet(np.full(k, 3)) for k in rng.integers(2, 6, width)]
    return pd.DataFrame({f"c{i}": rng.choice(list("abcde")[: len(p)], n, p=p) for i, p in enumerate(shares)})


def shuffled(datasets: list[pc.datasets.Dataset]) -> None:
    """Print the count of each verdict on real tables whose columns are each shuffled on their own."""
    rng = np.random.default_rng(1)
    found = {
        one.name: pc.PermutationClustering().fit(rng.permuted(one.X, axis=0)).evidence_ for one in datasets
    }
    counts, seen = Counter(found.values()), [name for name, verdict in found.items() if verdict != "none"]
    print_table(
        ["", *VERDICTS, "seen in"], [["shuffled", *(counts[one] for one in VERDICTS), "; ".join(seen)]]
    )


def structureless(sizes: list[tuple[int, int]]) -> None:
    """Print the count of each verdict, for each kind of cloud."""
    rng, rows = np.random.default_rng(1), []
    for name, draw in CLOUDS.items():
        counts = Counter(pc.PermutationClustering().fit(draw(rng, *size)).evidence_ for size in sizes)
        rows.append([name, *(counts[verdict] for verdict in VERDICTS)])
    print_table(["one cloud", *VERDICTS], rows)


def labelled(groups: dict[str, list[pc.datasets.Dataset]]) -> None:
    """Print the count of each verdict among the sets whose classes were found, and name those missed."""
    rows = []
    for name, datasets in groups.items():
        named: dict[str, list[str]] = {verdict: [] for verdict in VERDICTS}
        for dataset in datasets:
            model = pc.PermutationClustering().fit(dataset.X)
            if ari(dataset, model.labels_) >= FOUND:
                named[model.evidence_].append(dataset.name)
        rows.append([name, *map(len, named.values()), "; ".join(named["none"])])
    print_table([f"ARI of {FOUND} or more", *VERDICTS, "missed"], rows)


def main(data: Path | None) -> None:
    structureless(list(product(ROWS, COLUMNS)))
    shuffled([*tables(data), *corpus(data)])
    labelled(
        {
            "corpus": list(corpus(data)),
            "tables": list(tables(data)),
            "generated": list(generated()),
            "suite": suite(data),
        }
    )


if __name__ == "__main__":
    run(main)
