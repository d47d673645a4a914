import io
import sys

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import permclust as pc
from permclust.operators import two_opt


def ga(mutation):
    return pc.GeneticAlgorithm.paper(population_size=10, mutation=mutation, mutation_rate=1.0)


def test_each_row_replays_from_its_seed_even_after_a_csv(small, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    experiment = small()
    results = experiment.run()
    assert not list(tmp_path.iterdir())
    names = [[p, m, r] for p in ("k=2", "k=3") for m in ("ga", "random") for r in range(3)]
    assert results.table[["problem", "method", "repeat"]].to_numpy().tolist() == names
    assert results.table["seed"].is_unique
    assert (results.table["evaluations"] == 60).all()
    for row in pd.read_csv(io.StringIO(results.to_csv()), dtype={"seed": float}).itertuples():
        problem, method = experiment.problems[row.problem], experiment.methods[row.method]
        again = pc.solve(problem, method, stop=experiment.stop, seed=int(row.seed))
        kept = results.result(row.problem, row.method, row.repeat)
        assert (kept.score, kept.history, kept.operators) == (again.score, again.history, again.operators)
        assert np.array_equal(kept.permutation, again.permutation)
        assert np.array_equal(kept.labels, again.labels)


def test_more_methods_and_repeats_change_no_other_row(small, untimed):
    few = small(methods={"random": pc.RandomSearch()}, repeats=2).run()
    many = untimed(small().run()).query("method == 'random' and repeat < 2")
    assert_frame_equal(untimed(few), many.reset_index(drop=True))
    assert set(small(seed=1).run().table["seed"]).isdisjoint(many["seed"])


def test_references_give_ari_and_right_k_without_new_runs(small, stored, tmp_path):
    X = [0, 1, 2, 10, 11, 12]
    problems = {name: pc.Problem(X, 2) for name in ("right", "wrong", "either", "none")}
    wrong = [0, 1, 2, 0, 1, 2]
    references = {"right": list("aaabbb"), "wrong": wrong, "either": [wrong, [1, 1, -1, 0, 0, 0]]}
    common = {"problems": problems, "methods": {"ward": pc.Linkage("ward")}, "repeats": 1}
    assert "ari" not in small(**common).run(tmp_path).table
    before = stored(tmp_path)
    table = small(**common, references=references).run(tmp_path).table
    np.testing.assert_allclose(table["ari"], [1, -4 / 11, 1, np.nan])
    np.testing.assert_array_equal(table["right_k"], [1, 0, 1, np.nan])
    assert stored(tmp_path) == before
    assert_frame_equal(pc.load_results(tmp_path).table, table)


def test_best_known_gives_the_gap_without_new_runs(small, stored, tmp_path):
    assert "gap" not in small().run(tmp_path).table
    before = stored(tmp_path)
    table = small(best_known={"k=2": np.float32(0.5)}).run(tmp_path).table
    np.testing.assert_allclose(table["gap"], (100 - 200 * table["value"]).where(table["problem"] == "k=2"))
    assert stored(tmp_path) == before
    assert_frame_equal(pc.load_results(tmp_path).table, table)


@pytest.mark.filterwarnings("error")
def test_too_few_repeats_are_warned_of_before_any_run(small, stored, tmp_path):
    methods = dict.fromkeys("abcd", pc.RandomSearch())
    with pytest.raises(UserWarning, match="repeats=5"):
        small(methods=methods, repeats=4).run(tmp_path)
    assert not stored(tmp_path)
    small(methods=methods, repeats=5).run()
    small(methods={"alone": None}, repeats=1).run()
    with pytest.warns(UserWarning, match="repeats=6"):
        assert small(methods=methods, repeats=5).check_repeats() == 6
    assert small(methods=methods, repeats=5).check_repeats(baseline="a") == 5


@pytest.mark.parametrize("fail", [lambda: 1 / 0, lambda: sys.exit("division by zero")])
def test_a_failure_is_recorded_shown_and_retried(small, stored, tmp_path, fail):
    mended = tmp_path / "mended"

    def fragile(permutation, problem, rng):
        return two_opt(permutation, problem, rng) if mended.exists() else fail()

    experiment = small(methods={"fragile": ga(fragile), "random": pc.RandomSearch()})
    experiment.run(tmp_path)
    results, before = pc.load_results(tmp_path), stored(tmp_path)
    assert (results.table["score"].isna() == (results.table["method"] == "fragile")).all()
    assert results.failures["traceback"].str.contains("in fragile").tolist() == [True] * 6
    assert all(words in str(results) for words in ("6 failed", "division by zero", "Traceback"))
    with pytest.raises(ValueError, match="division by zero"):
        results.result("k=2", "fragile")
    mended.touch()
    assert experiment.run(tmp_path).failures.empty
    assert len(stored(tmp_path).items() - before.items()) == 6


def test_no_run_sees_the_state_of_another(small):
    class Tiring:
        def __init__(self):
            self.calls = 0

        def __call__(self, permutation, problem, rng):
            self.calls += 1
            assert self.calls <= 100
            return two_opt(permutation, problem, rng)

    mutation = Tiring()
    results = small(methods={"tiring": ga(mutation)}).run()
    assert results.failures.empty
    assert results.operators.query("operator == 'Tiring'")["calls"].sum() > 200
    assert mutation.calls == 0


def test_ctrl_c_keeps_finished_runs_and_not_the_one_under_way(small, tmp_path):
    calls = []

    def interrupting(permutation, problem, rng):
        calls.append(1)
        if len(calls) == 120:
            raise KeyboardInterrupt
        return two_opt(permutation, problem, rng)

    experiment = small(methods={"ga": ga(interrupting)})
    with pytest.raises(KeyboardInterrupt, match="2 of 6 runs are kept"):
        experiment.run(tmp_path)
    assert_frame_equal(pc.load_results(tmp_path).table, experiment.results.table)
    assert "4 not made yet" in str(experiment.results)
    assert_frame_equal(experiment.results.table, experiment.run(tmp_path).table[:2])


def test_progress_goes_to_standard_error_when_asked(small, capsys):
    small().run()
    assert capsys.readouterr() == ("", "")
    small().run(progress=True)
    out, err = capsys.readouterr()
    assert not out
    assert "12/12 runs, 0 failed" in err


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"problems": {}}, "problems is empty"),
        ({"problems": {"a": np.eye(3)}}, "must be a Problem"),
        ({"methods": [pc.RandomSearch()]}, "must be a dict"),
        ({"methods": {1: pc.RandomSearch()}}, "must be text"),
        ({"methods": {"a": pc.RandomSearch}}, "must be an algorithm"),
        ({"methods": {"a": two_opt}}, "must be an algorithm"),
        ({"repeats": 0}, "repeats"),
        ({"seed": -1}, "seed"),
        ({"best_known": {"other": 1}}, "not one of the problems"),
        ({"best_known": {"k=2": "1"}}, "must be a finite number"),
        ({"best_known": {"k=2": 0}}, "percentage of 0"),
        ({"best_known": 0.5}, "must be a dict"),
        ({"stop": 100}, "must be a Stop"),
        ({"references": {"other": [0]}}, "not one of the problems"),
        ({"references": {"k=2": [0, 1]}}, "'k=2'.*24 rows"),
        ({"references": {"k=2": [-1] * 24}}, "every label is -1"),
    ],
)
def test_bad_arguments_are_named(small, changes, message):
    with pytest.raises((TypeError, ValueError), match=message):
        small(**changes)


@pytest.mark.parametrize("place", [{"workers": 0}, {"workers": 1.5}, {"client": "cluster"}])
def test_a_bad_place_to_run_is_named(small, place):
    with pytest.raises((TypeError, ValueError), match=next(iter(place))):
        small().run(**place)
