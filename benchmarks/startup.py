"""Whole processes on 800 points, first runs included, beside a scikit-learn script."""

import os
import tempfile
from pathlib import Path

import numpy as np

import permclust as pc
from benchmarks.harness import best_time, in_new_process, print_table, run

OURS = """
import numpy as np, permclust as pc
print(pc.solve(pc.Problem(np.loadtxt("points.csv", delimiter=","), metric={!r}), seed=0))
"""
PEER = """
import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score
X = np.loadtxt("points.csv", delimiter=",")
print(max((silhouette_score(X, KMeans(k, random_state=0).fit_predict(X)), k) for k in range(2, 29)))
"""


def main(data: Path | None) -> None:
    with tempfile.TemporaryDirectory() as folder:
        np.savetxt(Path(folder, "points.csv"), pc.datasets.blobs(800, 5).X, delimiter=",")

        def script(code: str, repeats: int, cache: str = "cache") -> float:
            environment = os.environ | {"NUMBA_CACHE_DIR": str(Path(folder, cache))}
            return best_time(lambda: in_new_process(code, cwd=folder, env=environment), repeats)

        command = "import sys, permclust.cli as c; sys.argv[1:] = ['cluster', 'points.csv']; c.main()"
        times = {
            "scikit-learn k-means sweep": script(PEER, 5),
            "script, first run": script(OURS.format("euclidean"), 1),
            "script": script(OURS.format("euclidean"), 5),
            "script with shape, first run": script(OURS.format("shape"), 1, "another"),
            "script with shape": script(OURS.format("shape"), 5, "another"),
            "permclust cluster, first run": script(command, 1, "a third"),
            "permclust cluster": script(command, 5, "a third"),
        }
    peer = times["scikit-learn k-means sweep"]
    print_table(
        ["process", "seconds", "ratio to the sweep"], ([name, s, s / peer] for name, s in times.items())
    )


if __name__ == "__main__":
    run(main)
