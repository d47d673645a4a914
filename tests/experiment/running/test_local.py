import os
import signal
import threading

import pytest
from pandas.testing import assert_frame_equal

import permclust as pc
from permclust import threads

# While the file "hold" exists, the runs on the second problem never end.
STUDY = """
    import functools, os, pathlib, signal, time
    import numba, numpy as np, permclust as pc

    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.

    @functools.cache
    def one():
        return 1

    @numba.njit
    def swapped(permutation, i, j):
        child = permutation.copy()
        child[i], child[j] = child[j], child[i]
        return child

    def mine(permutation, problem, rng):
        while problem.n_points == 26 and os.path.exists("hold"):
            pathlib.Path(f"{os.getpid()}.pid").touch()
            time.sleep(0.05)
        return swapped(permutation, 0, rng.integers(one(), len(permutation)))

    problems = {str(n): pc.Problem(pc.datasets.blobs(n).X) for n in (24, 26)}
    methods = {"mine": pc.GeneticAlgorithm.paper(population_size=10, mutation=mine)}
    experiment = pc.Experiment(problems, methods, 3, pc.Stop(evaluations=100), seed=0)
    for folder, workers in eval(os.environ["RUNS"]):
        experiment.run(folder, workers=workers)
"""
posix = pytest.mark.skipif(os.name != "posix", reason="sends signals")


@posix
def test_a_script_resumes_after_kill_9_and_ctrl_c(script, wait_for, stored, untimed, tmp_path):
    def held(workers):
        for path in tmp_path.glob("*.pid"):
            path.unlink()
        process = script(STUDY, RUNS=f"[('runs', {workers})]")
        wait_for(lambda: len(list(tmp_path.glob("*.pid"))) == workers or process.poll() is not None)
        return process

    (tmp_path / "hold").touch()
    process = held(2)
    process.kill()
    process.communicate(timeout=60)  # The pipes stay open until the workers have exited too.
    finished = stored(tmp_path / "runs")
    assert len(finished) == 3

    process = held(2)
    os.killpg(process.pid, signal.SIGINT)
    errors = process.communicate(timeout=60)[1]
    assert process.returncode == -signal.SIGINT
    assert "3 of 6 runs are kept" in errors
    assert errors.count("Traceback") == 1

    (tmp_path / "hold").unlink()
    assert script(STUDY, RUNS="[('runs', 1), ('serial', 1)]").communicate() == ("", "")
    assert finished.items() < stored(tmp_path / "runs").items()
    resumed, serial = (pc.load_results(tmp_path / name) for name in ("runs", "serial"))
    assert serial.failures.empty
    assert_frame_equal(untimed(resumed), untimed(serial), check_exact=True)


def test_two_workers_give_the_serial_table(small, untimed):
    methods = small().methods | {"default": None, "broken": pc.Construction(lambda problem, rng: 1 / 0)}
    experiment = small(methods=methods)
    results = experiment.run(workers=2)
    assert set(results.failures["method"]) == {"broken"}
    assert_frame_equal(untimed(results), untimed(experiment.run()), check_exact=True)


def test_a_run_that_kills_its_worker_fails_alone(small):
    methods = {"fatal": pc.Construction(lambda problem, rng: os._exit(3)), "random": pc.RandomSearch()}
    table = small(problems={"p": small().problems["k=2"]}, methods=methods, repeats=1).run(workers=2).table
    assert "worker died" in table["error"][0]
    assert table["score"].notna().tolist() == [False, True]


def test_a_worker_holds_one_matrix_at_a_time_and_its_share_of_threads(small, tmp_path):
    def spy(problem, rng):
        import gc

        problem.__dict__.setdefault("mark", os.urandom(8).hex())
        gc.collect()
        held = sum(type(value) is pc.Problem for value in gc.get_objects())
        with open(tmp_path / "log", "a") as log:
            print(os.getpid(), problem.X[0, 0], problem.mark, held, os.environ["OMP_NUM_THREADS"], file=log)
        return rng.permutation(problem.n_genes)

    assert (
        small(methods={"spy": pc.Construction(spy)}, stop=pc.Stop(evaluations=1))
        .run(workers=2)
        .failures.empty
    )
    lines = {tuple(line.split()) for line in (tmp_path / "log").read_text().splitlines()}
    assert len(lines) == len({line[:2] for line in lines})
    assert {line[3:] for line in lines} == {("1", str(max(1, threads.count() // 2)))}


def test_a_method_that_cannot_travel_is_refused_at_once(small, tmp_path):
    lock = threading.Lock()
    with pytest.raises(TypeError, match="method 'locked' cannot be sent"):
        small(methods={"locked": pc.Construction(lambda problem, rng: lock)}).run(tmp_path, workers=2)
    assert not list(tmp_path.iterdir())
