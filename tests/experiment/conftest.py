import os
import subprocess
import sys
import textwrap
import time

import numpy as np
import pytest

import permclust as pc
from permclust.experiment.plan import Plan
from permclust.experiment.record import Failure
from permclust.result import Improvement, OperatorCount


@pytest.fixture
def small():
    """Makes a quick experiment on two problems; keywords replace its arguments."""

    def make(**changes):
        problems = {f"k={k}": pc.Problem(pc.datasets.blobs(24, k).X) for k in (2, 3)}
        methods = {"ga": pc.GeneticAlgorithm.paper(population_size=10), "random": pc.RandomSearch()}
        usual = {"problems": problems, "methods": methods, "repeats": 3, "seed": 0}
        return pc.Experiment(**usual | {"stop": pc.Stop(evaluations=60)} | changes)

    return make


@pytest.fixture
def untimed():
    return lambda results: results.table.drop(columns="seconds")


@pytest.fixture
def stored():
    """The bytes of each record in a folder. A run that is made again has other times in it."""
    return lambda folder: {path: path.read_bytes() for path in folder.glob("records/*.json")}


@pytest.fixture
def scored():
    """Makes results from ``{problem: {method: [score, or None for a failure]}}``."""

    def outcome(score):
        if score is None:
            return Failure("ValueError: <b>bad</b>", "Traceback: <script>")
        history = (Improvement(1, score - 0.1, 2, 0.01), Improvement(2 + int(abs(score) * 50), score, 2, 0.1))
        facts = (100, 5, 2 - score, history, 0, "evaluations", "ga", "euclidean", "silhouette")
        return pc.Result(np.array([0, 0, 1, 1]), None, score, *facts, operators={"op": OperatorCount(9, 2)})

    def make(scores):
        entry = {"identity": "", "settings": {}, "shape": [4, 1]}
        methods = next(iter(scores.values()))
        repeats = len(next(iter(methods.values())))
        plan = Plan(dict.fromkeys(scores, entry), dict.fromkeys(methods, entry), entry, "", repeats, 0, {})
        return pc.Results(plan, {t.key: outcome(scores[t.problem][t.method][t.repeat]) for t in plan.tasks()})

    return make


@pytest.fixture
def wait_for():
    def wait(condition):
        deadline = time.monotonic() + 120  # Only so that a failure cannot hang the suite.
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.02)

    return wait


@pytest.fixture
def script(tmp_path):
    """Starts source code as a script in the test's folder, in a process group of its own."""
    started = []

    def start(source, **environment):
        (tmp_path / "study.py").write_text(textwrap.dedent(source))
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        place = {"cwd": tmp_path, "env": os.environ | environment, "start_new_session": True}
        started.append(subprocess.Popen([sys.executable, "study.py"], **pipes, **place))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()
