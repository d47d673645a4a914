import importlib
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from pandas.testing import assert_frame_equal

import permclust as pc
from permclust.operators import two_opt

dask = pytest.importorskip("dask")
distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def client():
    local = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    local["scheduler_kwargs"] = {
        "dashboard": False,
        "dashboard_address": "127.0.0.1:0",
        "allowed_failures": 0,
    }
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **local) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


def test_five_repeats_with_no_seed_differ_and_replay(small, client, wait_for):
    experiment = small(repeats=5, seed=None)
    table = experiment.run(client=client).table
    assert table["seed"].nunique() == 20
    for row in table.itertuples():
        problem, method = experiment.problems[row.problem], experiment.methods[row.method]
        assert pc.solve(problem, method, stop=experiment.stop, seed=row.seed).score == row.score
    wait_for(lambda: not any(client.has_what().values()))


def test_an_operator_from_a_module_that_workers_lack(small, untimed, client, tmp_path, monkeypatch):
    (tmp_path / "only_here.py").write_text(
        "import numpy as np\ndef shift(): return 2\ndef roll(p, problem, rng): return np.roll(p, shift())"
    )
    monkeypatch.syspath_prepend(tmp_path)
    roll = importlib.import_module("only_here").roll
    experiment = small(methods={"roll": pc.GeneticAlgorithm.paper(population_size=10, mutation=roll)})
    results = experiment.run(client=client)
    del sys.modules["only_here"]
    assert results.failures.empty
    assert_frame_equal(untimed(results), untimed(experiment.run()), check_exact=True)


def test_killing_a_worker_mid_run_changes_nothing(small, untimed, client, wait_for, tmp_path):
    def waiting(permutation, problem, rng):
        while (tmp_path / "hold").exists():
            (tmp_path / f"{os.getpid()}.pid").touch()
            time.sleep(0.02)
        return two_opt(permutation, problem, rng)

    methods = small().methods | {"waiting": pc.GeneticAlgorithm.paper(population_size=10, mutation=waiting)}
    serial = small(methods=methods).run()
    (tmp_path / "hold").touch()
    with ThreadPoolExecutor() as background:
        running = background.submit(small(methods=methods).run, tmp_path / "runs", client=client)
        try:
            wait_for(lambda: any(tmp_path.glob("*.pid")))
            os.kill(int(next(tmp_path.glob("*.pid")).stem), 9)
        finally:
            (tmp_path / "hold").unlink()
    assert_frame_equal(untimed(running.result()), untimed(serial), check_exact=True)


def test_a_run_that_kills_its_workers_fails_alone(small, client):
    methods = {"fatal": pc.Construction(lambda problem, rng: os._exit(3))} | small().methods
    table = (
        small(problems={"p": small().problems["k=2"]}, methods=methods, repeats=1).run(client=client).table
    )
    assert "worker died" in table["error"][0]
    assert table["score"].notna().tolist() == [False, True, True]
