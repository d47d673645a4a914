"""A folder in an earlier format must open whole in every later release."""

import shutil
from pathlib import Path

import pytest

import permclust as pc


def test_a_folder_of_format_1_opens_whole(tmp_path):
    results = pc.load_results(Path(__file__).with_name("format_1"))
    assert results.missing == 0 and results.table["method"].tolist() == ["tabu", "ward"]
    assert results.table["ari"].tolist() == [1, 1]
    assert results.table["feasible"].all() and results.table["value"].equals(results.table["score"])
    run = results.result("squares", "tabu", 0)
    assert run.labels.tolist() == [0] * 4 + [1] * 4 and sorted(run.permutation) == list(range(8))
    assert run.score == run.history[-1].score == pytest.approx(0.9106, abs=1e-4)
    assert run.evaluations == 20 and run.operators["MergedCells"].calls > 0
    results.report(tmp_path / "report.html")
    assert "squares" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_running_in_a_folder_of_format_1_keeps_its_seed_and_its_records(small, stored, tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("format_1"), tmp_path / "runs")
    before = stored(folder)
    assert small(seed=None).run(folder).seed == 0
    assert before.items() < stored(folder).items()
    assert len(pc.load_results(folder).table) == 12


def test_a_folder_of_format_2_opens_whole():
    results = pc.load_results(Path(__file__).with_name("format_2"))
    assert results.missing == 0 and results.plan.format == 2
    assert results.table[["value", "gap"]].iloc[0].tolist() == pytest.approx([231.3333, 5683.3333])
    assert "1 runs finished" in str(results)
