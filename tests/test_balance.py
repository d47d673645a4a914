import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

import permclust as pc
from permclust.balance.equitable import equitable_groups
from permclust.cli.app import app


def widest(cells, labels):
    counts = pd.crosstab(np.asarray(cells), labels).reindex(columns=range(labels.max() + 1), fill_value=0)
    return int(np.ptp(counts.to_numpy(), axis=1).max())


@pytest.fixture
def pupils():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(50, 10, (123, 3)), columns=["read", "write", "math"])
    table.loc[::11, "math"] = np.nan
    return table.assign(
        id=rng.permutation(999)[:123],
        sex=rng.choice(["f", "m"], 123),
        school=rng.choice(list("abcdefg"), 123),
    )


@settings(derandomize=True, max_examples=100, deadline=None)
@given(
    seed=st.integers(0, 2**32),
    n=st.integers(1, 150),
    k=st.integers(1, 20),
    levels=st.tuples(*[st.integers(1, 30)] * 2),
)
def test_two_categories_are_always_shared_out_evenly(seed, n, k, levels):
    rng, k = np.random.default_rng(seed), min(k, n)
    first, second = (rng.integers(count, size=n) for count in levels)
    labels = equitable_groups(first, second, k, rng)
    assert labels.max() + 1 == k
    assert max(widest(cells, labels) for cells in (first, second, np.zeros(n))) <= 1


def test_groups_are_alike_and_the_result_says_how(pupils):
    result = pc.balanced_groups(pupils, 5, seed=0)
    grades = pupils[["read", "write", "math"]]
    gaps = ((grades.groupby(result.labels).mean() - grades.mean()) / grades.std(ddof=0)).abs().max()
    assert sorted(result.sizes) == [24, 24, 25, 25, 25]
    assert gaps.max() < 0.03
    assert result.details["gaps"] == pytest.approx({**gaps, "sex": 1, "school": 1})
    assert widest(pupils["sex"], result.labels) == widest(pupils["school"], result.labels) == 1
    assert result.notes == ("Left out 'id' (an id).",)
    np.testing.assert_array_equal(pc.balanced_groups(pupils, 5, seed=0).labels, result.labels)


@pytest.mark.parametrize("most_paired", [0, 4096])
def test_pairs_are_kept(pupils, monkeypatch, most_paired):
    monkeypatch.setattr("permclust.balance.groups._MOST_PAIRED_ROWS", most_paired)
    together, apart = np.arange(20).reshape(10, 2), np.arange(20, 40).reshape(10, 2)
    result = pc.balanced_groups(pupils, 5, must_link=together, cannot_link=apart, seed=0)
    assert result.feasible
    assert (np.diff(result.labels[together]) == 0).all() and (np.diff(result.labels[apart]) != 0).all()
    assert np.ptp(result.sizes) == 1
    assert result.details["gaps"]["read"] < 0.05


@pytest.mark.parametrize("k", [1, 2, 4, 6])
@pytest.mark.parametrize("table", [np.ones((6, 2)), pd.DataFrame({"kind": list("aabbab")})])
def test_the_plainest_tables(table, k):
    assert np.ptp(pc.balanced_groups(table, k, seed=0).sizes) <= 1
    with pytest.raises(ValueError, match="n_groups=7 is more than the 6 rows"):
        pc.balanced_groups(table, 7)


def test_the_command_gives_the_same_groups(pupils, tmp_path):
    pupils.to_csv(tmp_path / "in.csv", index=False)
    words = ["balance", tmp_path / "in.csv", "--groups", 5, "--categories", "sex,school"]
    files = ["--output", tmp_path / "out.csv", "--plot", tmp_path / "plot.png"]
    summary = CliRunner().invoke(app, list(map(str, words + files))).stdout
    found = json.loads(CliRunner().invoke(app, [*map(str, words), "--json"]).stdout)
    assert "5, of 24 or 25 rows" in summary and "sex 1, school 1" in summary
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
    expected = pc.balanced_groups(pupils, 5, seed=0).labels.tolist()
    assert found["labels"] == pd.read_csv(tmp_path / "out.csv")["cluster"].tolist() == expected
