"""Runs every example, and the code of every page of the manual, whose shown output it checks."""

import re
import runpy
import subprocess
import sys

import numpy as np
import pytest
from sklearn.cluster import KMeans

import permclust as pc
from manual_pages import ROOT, pages, run_page

# Something that each example prints only if it has done its job.
EXPECTED = {
    "compare_mutations": r"join_neighbour \d[\d,]{2,}|join_neighbour\W+[1-9]\d*",
    "custom_decoder": r"sizes +20, 20, 20, 20",
    "custom_objective": r"clusters +5",
    "custom_operator": r"mend_long_edge +score .*; [1-9]\d*/\d+ improved",
    "kmeans_classify": r"clusters +5",
    "maximum_radius": r"\ncost \d+, farthest town (1\d\.\d|2[0-3]\.\d|24\.0),",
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


def stable_part(text, kind):
    """The part of some output that depends neither on the processor nor on the course of a search."""
    if kind == "sample":
        text = re.sub(r"\*|\([+−]\)", "", text)  # A table's bold and its marks of significance.
        return re.sub(r"-?\d[\d,]*(\.\d+)?(e[-+]\d+)?", "#", text).split()
    text = re.sub(r"[\d,]+ evaluations", "# evaluations", text)
    return re.sub(r"(?m)^or +--alternative (?!1:).*\n", "", text)  # The runners-up are close calls.


@pytest.mark.parametrize("page", pages(), ids=lambda page: page.name)
def test_a_page_runs_and_prints_what_it_shows(page, tmp_path):
    shown = run_page(page, tmp_path)
    marked = re.findall(r"(?m)^(?:```|<!-- )(?:output|sample)", page.read_text(encoding="utf-8"))
    assert len(shown) == len(marked), "some output is not directly below a block of code"
    for kind, text, _, printed in shown:
        assert printed, "a block with output printed nothing"
        assert stable_part(printed, kind) == stable_part(text, kind), "see python -m benchmarks.manual --help"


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
