"""Runs every example, and the Python blocks of every page of the manual."""

import re
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.cluster import KMeans

import permclust as pc

ROOT = Path(__file__).parent.parent
BLOCKS = {
    page.name: "\n".join(blocks)
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if (blocks := re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M))
}
# Something that each example prints only if it has done its job.
EXPECTED = {
    "compare_mutations": r"join_neighbour \d[\d,]{2,}|join_neighbour\W+[1-9]\d*",
    "custom_decoder": r"sizes +20, 20, 20, 20",
    "custom_objective": r"clusters +5",
    "custom_operator": r"mend_long_edge +score .*; [1-9]\d*/\d+ improved",
    "kmeans_classify": r"clusters +5",
    "reproduce_paper": r"(?i)ward",
}
EXAMPLES = sorted(ROOT.glob("examples/*.py"))
MEASURED = ["incremental_objective", "simulated_annealing"]  # These have tests of their own, below.


def run(folder, *arguments):
    done = subprocess.run(
        [sys.executable, *map(str, arguments)], cwd=folder, capture_output=True, text=True, timeout=900
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("page", BLOCKS)
def test_a_page_runs(page, tmp_path):
    (tmp_path / "page.py").write_text(BLOCKS[page] + "\nprint('reached the end')", encoding="utf-8")
    assert run(tmp_path, "page.py").endswith("reached the end\n")


@pytest.mark.parametrize(
    "example", [path for path in EXAMPLES if path.stem not in MEASURED], ids=lambda path: path.stem
)
def test_an_example_runs(example, tmp_path):
    quick = ["--repeats", 1, "--evaluations", 100] if example.stem == "reproduce_paper" else []
    assert re.search(EXPECTED[example.stem], run(tmp_path, example, *quick))


def test_simulated_annealing_comes_within_one_per_cent_of_the_ga(tmp_path):
    printed = run(tmp_path, ROOT / "examples/simulated_annealing.py")
    annealed, evolved = np.reshape([float(line.split()[-1]) for line in printed.splitlines()], (2, 2)).T
    assert annealed == pytest.approx(evolved, rel=0.01)


def test_the_incremental_objective_beats_weighted_kmeans_and_matches_the_built_in_one():
    example = runpy.run_path(ROOT / "examples/incremental_objective.py", run_name="__main__")
    towns, populations = example["towns"], example["populations"]
    result = pc.solve(example["weighted"], seed=0)
    kmeans = KMeans(20, n_init=10, random_state=0).fit(towns, sample_weight=populations)
    assert example["weighted"].value(kmeans.labels_) == pytest.approx(kmeans.inertia_, rel=1e-4)
    assert result.value < kmeans.inertia_ and result.counts.trial_moves
    equal = pc.Problem(towns, 20, objective=example["WeightedSquares"](np.ones(len(towns))))
    assert pc.solve(equal, stop=pc.Stop(3000), seed=0).value == pytest.approx(
        example["unweighted"].value, rel=0.01
    )
