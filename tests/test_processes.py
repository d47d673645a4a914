"""Threads, forks, signals and odd environments, each in an interpreter of its own."""

import os
import signal
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import pytest

FIT = """
import numpy as np, permclust as pc
def fit(n, search=None):
    X = np.random.default_rng(0).integers(0, 3 if n < 99 else 99, (n, 2))
    result = pc.solve(pc.Problem(X), search, pc.Stop(60), seed=1)
    return result.labels.tolist(), result.history
"""


def python(code, **environment):
    command = [sys.executable, "-c", FIT + textwrap.dedent(code)]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment, timeout=600)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


@pytest.mark.parametrize("n", [12, 2500])
def test_two_threads_give_the_serial_result(n):
    space = {}
    exec(FIT, space)
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(space["fit"], [n, n])) == [space["fit"](n)] * 2


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_forked_children_give_the_serial_result():
    code = """
    import multiprocessing
    with pc.threads.limit(1):
        serial = [fit(12), fit(2500)]
    fit(2500)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        print(pool.map(fit, [12, 2500]) == serial)
    """
    assert python(code, OMP_NUM_THREADS="2") == "True"


def test_a_fit_imports_no_heavy_library():
    code = """
    import sys
    fit(12)
    print({"sklearn", "pandas", "matplotlib", "rich", "scipy.spatial"} & set(sys.modules))
    """
    assert python(code) == "set()"


def test_first_imports_leave_the_global_generator_alone():
    code = """
    import random
    state = random.getstate()
    pc.solve(pc.Problem(np.arange(20), 2), pc.KMeans(), progress=True)
    print(state == random.getstate())
    """
    assert python(code) == "True"


def test_kernels_give_the_same_scores_without_the_compiler():
    code = """
    X = np.random.default_rng(0).normal(size=(30, 3))
    result = pc.solve(pc.Problem(X, 3), stop=pc.Stop(40), seed=0)
    print(round(result.score, 6), round(pc.silhouette_score(X, result.labels), 6), result.labels.tolist())
    """
    assert python(code, NUMBA_DISABLE_JIT="1") == python(code)


def test_scoring_works_where_no_folder_is_writable():
    code = """
    import tempfile
    def refuse(*arguments, **options):
        raise PermissionError
    tempfile.TemporaryFile = refuse  # How Numba tries a folder; file modes would not stop root.
    from permclust._support.partitions import first_repeat
    print(first_repeat.stats.cache_path, round(pc.silhouette_score([0, 2, 10], [0, 0, 1]), 4))
    """
    assert python(code) == "None 0.5167"


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGINT")
def test_ctrl_c_ends_an_endless_run_with_its_best():
    code = """
    import signal
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        X = np.random.default_rng(0).random((2000, 2))
        pc.solve(pc.Problem(X), stop=pc.Stop(target=2), callback=lambda progress: print(flush=True))
    except pc.Interrupted as interrupted:
        print(interrupted.result.stop_reason)
    """
    with subprocess.Popen(
        [sys.executable, "-c", FIT + textwrap.dedent(code)], stdout=subprocess.PIPE, text=True
    ) as child:
        child.stdout.readline()
        child.send_signal(signal.SIGINT)
        assert child.communicate(timeout=120)[0].split() == ["interrupted"]
