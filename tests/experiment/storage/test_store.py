import errno
import json
import os

import pytest
from pandas.testing import assert_frame_equal

import permclust as pc
from permclust.operators import two_opt


def test_resuming_adds_only_what_is_missing(small, stored, tmp_path):
    small(methods={"random": pc.RandomSearch()}, repeats=2).run(tmp_path)
    before = stored(tmp_path)
    results = small().run(tmp_path)
    assert (len(before), len(stored(tmp_path))) == (4, 12)
    assert before.items() < stored(tmp_path).items()
    assert_frame_equal(small().run(tmp_path).table, results.table, check_exact=True)
    assert_frame_equal(pc.load_results(tmp_path).traces, results.traces, check_exact=True)


def test_a_record_is_versioned_json(small, stored, tmp_path):
    small(methods={"ga": pc.GeneticAlgorithm.paper(mutation=two_opt)}).run(tmp_path)
    record = json.loads(stored(tmp_path).popitem()[1])
    assert record["format"] == 3
    assert record["settings"]["method"]["settings"]["mutation"] == "two_opt"
    assert record["settings"]["stop"]["settings"]["evaluations"] == 60
    assert {"python", "permclust", "numpy", "numba"} <= record["versions"].keys()
    assert sorted(record["result"]["permutation"]) == list(range(24))
    assert record["result"]["history"][-1]["score"] == pytest.approx(record["result"]["score"], abs=1e-6)


def test_a_stored_run_has_its_logbook_and_a_word_on_other_details(small, tmp_path):
    class Noting:
        def run(self, evaluator, rng):
            evaluator.details["model"] = pc.Tournament(4)
            pc.GeneticAlgorithm.paper(population_size=10).run(evaluator, rng)

    small(methods={"m": Noting()}, repeats=1).run(tmp_path)
    details = pc.load_results(tmp_path).result("k=2", "m").details
    assert details["model"].startswith("Tournament(size=4")
    assert details["logbook"].select("evaluations") == sorted(
        row["evaluations"] for row in details["logbook"]
    )


def test_changes_get_new_runs_and_old_ones_are_kept_apart(small, stored, tmp_path, monkeypatch):
    def run(shift=1, scale=1, **changes):
        method = pc.GeneticAlgorithm.paper(mutation=lambda p, problem, rng: p[list(range(-shift, 6 - shift))])
        problem = pc.Problem([0, 1, 2, 10, 11, 12 * scale])
        results = small(problems={"p": problem}, methods={"m": method}, repeats=1, **changes).run(tmp_path)
        assert len(results.table) == 1
        assert_frame_equal(pc.load_results(tmp_path).table, results.table, check_exact=True)
        return results.table

    first = run()
    for change in ({"shift": 2}, {"scale": 1.1}, {"seed": 1}, {"stop": pc.Stop(evaluations=61)}):
        run(**change)
    with monkeypatch.context() as patch:
        patch.setattr(pc, "__version__", "99")
        run()
    assert_frame_equal(run(), first, check_exact=True)
    assert len(stored(tmp_path)) == 6


def test_what_runs_leave_in_a_cache_does_not_make_them_new(small, tmp_path):
    calls = []

    def counting(permutation, problem, rng):
        calls.append(1)
        return two_opt(permutation, problem, rng)

    methods = {"ga": pc.GeneticAlgorithm.paper(population_size=10, mutation=counting)}
    first = small(methods=methods, repeats=2).run(tmp_path).table
    more = small(methods=methods).run(tmp_path).table
    made = len(calls)
    assert_frame_equal(more.query("repeat < 2").reset_index(drop=True), first, check_exact=True)
    small(methods=methods).run(tmp_path)
    assert len(calls) == made > 0


def test_no_seed_is_drawn_once_for_a_folder(small, tmp_path):
    first = small(seed=None).run(tmp_path / "a")
    assert_frame_equal(small(seed=None).run(tmp_path / "a").table, first.table)
    assert small(seed=None).run(tmp_path / "b").seed != first.seed
    assert small(seed=first.seed).run().table["seed"].equals(first.table["seed"])
    (tmp_path / "a" / "permclust-plan.json").write_text('{"format": 1, "prob')
    with pytest.raises(ValueError, match="damaged"):
        pc.load_results(tmp_path / "a")
    assert_frame_equal(small(seed=None).run(tmp_path / "a").table, first.table)


@pytest.mark.parametrize("damage", [lambda text: text[:-40], lambda text: b"", lambda text: b"[]"])
def test_a_damaged_record_costs_only_its_own_run(small, stored, untimed, tmp_path, damage):
    whole = small().run(tmp_path)
    others = stored(tmp_path)
    path, text = others.popitem()
    path.write_bytes(damage(text))
    with pytest.warns(UserWarning, match=path.name):
        assert pc.load_results(tmp_path).missing == 1
        assert_frame_equal(untimed(small().run(tmp_path)), untimed(whole))
    assert others.items() < stored(tmp_path).items()


def test_a_full_disk_loses_no_finished_run(small, stored, tmp_path, monkeypatch):
    def fsync(descriptor):
        if len(stored(tmp_path)) == 4:
            raise OSError(errno.ENOSPC, "No space left on device")

    experiment = small()
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        for attempt in (experiment, small(repeats=4)):
            with pytest.raises(OSError, match="No space left"):
                attempt.run(tmp_path)
    finished = experiment.results.table
    assert len(finished) == 5
    assert_frame_equal(pc.load_results(tmp_path).table, finished[:4], check_exact=True)
    assert_frame_equal(experiment.run(tmp_path).table[:5], finished, check_exact=True)
    assert not list(tmp_path.rglob("*.tmp"))


def test_names_may_be_any_text(small, stored, tmp_path):
    names = ["../a/b", "GA", "ga", "", "x" * 400, "é\n\0", "nan"]
    methods = dict.fromkeys(names, pc.RandomSearch())
    small(methods=methods, repeats=1).run(tmp_path / "runs")
    results = pc.load_results(tmp_path / "runs")
    assert results.summary()["method"].tolist() == names * 2
    assert results.table["seed"].is_unique
    assert len(stored(tmp_path / "runs")) == 14
    assert os.listdir(tmp_path) == ["runs"]


def test_other_folders_are_refused_untouched(small, tmp_path):
    with pytest.raises(FileNotFoundError, match="holds no experiment"):
        pc.load_results(tmp_path)
    plan = tmp_path / "permclust-plan.json"
    plan.write_text('{"format": 4}')
    for use in (pc.load_results, small().run):
        with pytest.raises(ValueError, match="format 4"):
            use(tmp_path)
    assert plan.read_text() == '{"format": 4}'
