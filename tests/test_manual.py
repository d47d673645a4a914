"""Runs every example, and the Python blocks of every page of the manual."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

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
    "simulated_annealing": r"SimulatedAnnealing +score 0\.\d+, evaluations 10,000",
}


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


@pytest.mark.parametrize("example", sorted(ROOT.glob("examples/*.py")), ids=lambda path: path.stem)
def test_an_example_runs(example, tmp_path):
    quick = ["--repeats", 1, "--evaluations", 100] if example.stem == "reproduce_paper" else []
    assert re.search(EXPECTED[example.stem], run(tmp_path, example, *quick))
