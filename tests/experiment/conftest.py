import os
import subprocess
import sys
import textwrap
import time
import warnings

import numpy as np
import pytest

import permclust as pc
from permclust.experiment.plan import Plan
from permclust.experiment.record import Failure
from permclust.result import Improvement, OperatorCount


@pytest.fixture(autouse=True)
def few_repeats_are_meant(request):
    """Quick experiments have too few repeats. A test that makes warnings errors still sees that."""
    if request.node.get_closest_marker("filterwarnings") is None:
        warnings.filterwarnings("ignore", "Too few repeats")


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
    """Makes results from ``{problem: {method: [value, or None for a failure]}}``.

    A value in a list of its own is infeasible. The problems named in ``minimised`` have sums of squares.
    """

    def outcome(value, minimised):
        if value is None:
            return Failure("ValueError: <b>bad</b>", "Traceback: <script>")
        feasible = not isinstance(value, list)
        value = value if feasible else value[0]
        score = -value if minimised else value
        first = 2 * score if minimised else score - 0.1
        found_at = 2 + int(min(abs(score), 1) * 50)
        return pc.Result(
            labels=np.array([0, 0, 1, 1]),
            permutation=None,
            score=score,
            evaluations=100,
            iterations=5,
            seconds=2 - score,
            history=(Improvement(1, first, 2, 0.01), Improvement(found_at, score, 2, 0.1)),
            seed=0,
            stop_reason="evaluations",
            algorithm="ga",
            metric="euclidean",
            objective="sum_of_squares" if minimised else "silhouette",
            operators={"op": OperatorCount(9, 2)},
            feasible=feasible,
            minimised=minimised,
        )

    def make(values, minimised=(), best_known=None):
        entry = {"identity": "", "settings": {}, "shape": [4, 1]}
        methods = next(iter(values.values()))
        repeats = len(next(iter(methods.values())))
        entries = dict.fromkeys(values, entry), dict.fromkeys(methods, entry), entry
        plan = Plan(*entries, "", repeats, 0, {}, best_known)
        outcomes = {
            task.key: outcome(values[task.problem][task.method][task.repeat], task.problem in minimised)
            for task in plan.tasks()
        }
        return pc.Results(plan, outcomes)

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
