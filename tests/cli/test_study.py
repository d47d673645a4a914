from pathlib import Path

import pytest

import permclust as pc
from permclust.cli import study
from permclust.cli.study import load_study

STUDY = """
repeats = 2
[stop]
evaluations = 40
[problems.mine]
file = "../labelled.csv"
reference = "kind"
decoder = "LongEdges"
best_known = 0.9
[methods.ga]
algorithm = "ga"
paper = true
population_size = 6
selection = { call = "Tournament", size = 2 }
local_search = "none"
mutation_rate = 1.0
mutation = "my_operators:rotate"
grid.crossover = ["ox", "pmx"]
[methods.ward]
algorithm = "ward"
"""
OPERATORS = "import numpy as np\ndef rotate(permutation, problem, rng):\n    return np.roll(permutation, 1)\n"


def test_a_study_with_a_custom_operator_runs_and_reports(command):
    Path("study").mkdir()
    Path("study/study.toml").write_text(STUDY)
    Path("study/my_operators.py").write_text(OPERATORS)
    Path("labelled.csv").write_text("x,kind\n0.5,7\n1,7\n2,7\n10,3\n11,3\n12,3\n")
    done = command("run study/study.toml --output kept")
    assert done.exit_code == 0
    assert {"objective", "better", "gap"} <= set(done.stdout.split())
    results = pc.load_results("kept")
    assert results.table["method"].unique().tolist() == ["ga(crossover=ox)", "ga(crossover=pmx)", "ward"]
    assert results.table["ari"].tolist()[-2:] == [1, 1]
    assert results.table["gap"].tolist() == pytest.approx(100 * (0.9 - results.table["value"]) / 0.9)
    assert results.result("mine", "ga(crossover=ox)").operators["rotate"].calls > 0
    assert command("report kept").exit_code == 0
    assert "ga(crossover=pmx)" in Path("kept/report.html").read_text()


RULES = """
class Rule:
    def __init__(self, most=1):
        self.most = most

    def __call__(self, labels, problem):
        return 0.0

several = [Rule(3), Rule(4)]
"""


def test_constraints_and_objectives_are_plug_ins(command, monkeypatch):
    given = {}

    def problem(points, **settings):
        given.update(settings)
        return pc.Problem(points)

    monkeypatch.setattr(study, "Problem", problem)
    monkeypatch.setattr(study, "_PROBLEM", ["objective", "constraints", "must_link", "safeguards"])
    Path("my_rules.py").write_text(RULES)
    Path("s.toml").write_text("""
        [problems.p]
        file = "points.csv"
        objective = { call = "my_rules:Rule", most = 9 }
        constraints = ["my_rules:Rule", { call = "my_rules:Rule", most = 2 }, "my_rules:several"]
        must_link = [[0, 1]]
        safeguards = false
        [methods.m]
    """)
    load_study(Path("s.toml"))
    assert [rule.most for rule in given.pop("constraints")] == [1, 2, 3, 4]
    assert given.pop("objective").most == 9
    assert given == {"must_link": [[0, 1]], "safeguards": False}


def test_the_example_loads(command):
    experiment = load_study(Path(__file__).parents[2] / "examples" / "study.toml")
    assert list(experiment.problems) == ["shops", "moons"]
    assert len(experiment.methods) == 5


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("colour = 1", "[methods.ga]: "),
        ('mutation = "nowhere:f"', "cannot load 'nowhere:f'"),
        ('mutation = "two_otp"', "two_otp"),
        ("[problems.q]\nfile = 'points.csv'\nk = 2", "[problems.q]: there is no key 'k'"),
        ("[problems.q]\nmetric = 'shape'", "either file or dataset"),
        ("[stop]\nevals = 5", "no key 'evals'"),
        ("paper = true\npure = true", "only one of paper and pure"),
        ("[methods.k]\nalgorithm = 'kmeans'\npure = true", "has no pure form"),
        ("[problems.q]\nfile = 'points.csv'\nbest_known = 'high'", "best_known['q']"),
        ("= 1", "line 5"),
    ],
)
def test_a_mistake_is_named_before_any_run(command, change, message):
    Path("s.toml").write_text(
        f'[problems.p]\nfile = "points.csv"\n[methods.ga]\nalgorithm = "ga"\n{change}\n'
    )
    done = command("run s.toml")
    assert done.exit_code == 1
    assert message in done.stderr
    assert not Path("runs").exists()


def test_a_folder_without_runs_has_no_report(command):
    done = command("report .")
    assert (done.exit_code, done.stderr.count("\n")) == (1, 1)


def test_a_failed_run_is_named(command):
    Path("broken.py").write_text("def start(problem, rng):\n    return None\n")
    method = 'algorithm = "Construction"\nconstruction = "broken:start"'
    Path("s.toml").write_text(f'repeats = 1\n[problems.p]\nfile = "points.csv"\n[methods.m]\n{method}\n')
    done = command("run s.toml")
    assert done.exit_code == 1
    assert "1 of 1 runs failed" in done.stderr
    assert "m on p" in done.stderr
