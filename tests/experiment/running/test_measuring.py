import pickle

import numpy as np
import pytest
from matplotlib.figure import Figure
from pandas.testing import assert_frame_equal

import permclust as pc


def largest(problem, result):
    return result.sizes.max()


def sizes_of_the_largest(results):
    runs = results.table[["problem", "method", "repeat"]].itertuples(index=False)
    return [results.result(*run).sizes.max() for run in runs]


@pytest.mark.parametrize("workers", [1, 2])
def test_a_measure_is_a_column_that_is_stored(small, tmp_path, workers):
    measures = {"largest": largest, "rows": lambda problem, _: problem.n_rows, "vast": lambda *_: np.inf}
    results = small(measures=measures).run(tmp_path, workers)
    assert results.table["largest"].tolist() == sizes_of_the_largest(results)
    assert results.summary()["rows"].tolist() == [24] * 4
    assert_frame_equal(pc.load_results(tmp_path).table, results.table)
    assert_frame_equal(pickle.loads(pickle.dumps(results)).table, results.table)


def test_a_measure_can_read_the_order(small):
    assert set(small(measures={"rows": lambda _, result: len(result.order)}).run().table["rows"]) == {24}


def test_a_new_or_changed_measure_is_taken_with_no_new_run(small, tmp_path):
    seconds = small().run(tmp_path).table["seconds"]
    factor = 1
    experiment = small(measures={"scaled": lambda problem, result: factor * largest(problem, result)})
    for factor in (1, 2, 1):
        results = experiment.run(tmp_path)
        assert results.table["scaled"].tolist() == [factor * size for size in sizes_of_the_largest(results)]
        assert_frame_equal(pc.load_results(tmp_path).table, results.table)
        assert results.table["seconds"].equals(seconds)
    assert "scaled" not in small().run(tmp_path).table


def test_a_measure_is_taken_once_and_again_with_its_run(small, stored, tmp_path):
    seen = []
    experiment = small(measures={"time": lambda _, result: seen.append(result.seed) or result.seconds})
    experiment.run(tmp_path)
    next(iter(stored(tmp_path))).unlink()
    table = experiment.run(tmp_path).table
    assert len(seen) == 12 + 1
    assert table["time"].equals(table["seconds"])


@pytest.mark.parametrize(
    ("measure", "message"), [(lambda *_: 1 / 0, "ZeroDivisionError"), (lambda _, r: r.sizes, "one number")]
)
def test_a_measure_that_fails_costs_no_run_and_leaves_no_old_value(small, tmp_path, measure, message):
    small(measures={"m": largest}).run(tmp_path)
    with pytest.warns(UserWarning, match=f"'m' is missing .* {message}"):
        results = small(measures={"m": measure}).run(tmp_path)
    assert results.failures.empty and results.table["m"].isna().all()
    assert pc.load_results(tmp_path).table["m"].isna().all()


@pytest.mark.parametrize(("better", "winner"), [(None, "ga"), ("higher", "ga"), ("lower", "random")])
def test_a_measure_is_compared_in_either_direction(small, better, winner):
    is_genetic = {"bred": lambda _, result: "random" not in result.algorithm.lower()}
    results = small(repeats=5, measures=is_genetic).run()
    assert set(results.compare("bred", better=better)["verdict"]) == {"better" if winner == "ga" else "worse"}
    assert results.ranks("bred", better=better).ranks.index[0] == winner
    assert (
        results.plot_ranks("bred", ax=Figure().subplots(), better=better)
        .texts[0]
        .get_text()
        .startswith(winner)
    )
    assert f"**{1 if winner == 'ga' else 0}.000" in results.to_markdown(value="bred", better=better)
    assert f"bred ({better or 'higher'} is better)" in results.to_latex(value="bred", better=better)


@pytest.mark.parametrize(
    ("measures", "message"),
    [
        ({"gap": largest}, "already have a column 'gap'"),
        ({"m": 3}, "must be a function"),
        ({"m": lambda result: 1}, r"f\(problem, result\)"),
        ([largest], "must be a dict"),
    ],
)
def test_bad_measures_are_refused(small, measures, message):
    with pytest.raises((TypeError, ValueError), match=message):
        small(measures=measures)
