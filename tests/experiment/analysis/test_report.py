import pytest
from matplotlib.figure import Figure

import permclust as pc

AWKWARD = {
    "all tied": ({"p": dict.fromkeys("abc", [0.0] * 3)}, 5),
    "one run": ({"p": {"a": [0.5]}}, 4),
    "all failed": ({"p": {"a": [None], "b": [None]}}, 0),
    "nothing in common": ({"p": {"a": [0.5], "b": [None]}, "q": {"a": [None], "b": [0.5]}}, 6),
    "all infeasible": ({"p": {"a": [[0.5], [0.6]], "b": [[0.1], None]}}, 5),
    "markup": ({"<script>$^$": {"<script>": [0.5, None], r"_$\bad$": [0.2, 0.3]}}, 5),
}


@pytest.mark.parametrize(("scores", "plots"), AWKWARD.values(), ids=AWKWARD)
@pytest.mark.filterwarnings("error")
def test_awkward_results_are_reported(scored, tmp_path, scores, plots):
    results = scored(scores)
    results.report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert page.count('src="data:image/png') == plots
    assert "<script" not in page
    assert str(results).splitlines()[0] in page
    assert results.to_iohanalyzer().startswith("neval,")


def test_an_experiment_with_no_run_yet_is_reported(scored, tmp_path):
    results = pc.Results(scored({"p": {"a": [0.5], "b": [0.5]}}).plan, {})
    results.report(tmp_path / "report.html")
    assert "0 runs finished, 0 failed, 2 not made yet" in (tmp_path / "report.html").read_text()
    assert len(results.to_markdown().splitlines()) == 2
    assert results.to_latex().endswith("\\end{tabular}\n")


def test_the_text_shows_values_directions_and_infeasible_runs(scored):
    results = scored({"p": {"a": [606_592_390.0] * 2, "b": [[5e8], 7e8]}}, minimised="p")
    lines = [" ".join(line.split()) for line in str(results).splitlines()]
    assert lines[0].startswith("4 runs finished (1 infeasible), 0 failed")
    assert lines[4].startswith("p a sum_of_squares lower 2 0 0 606592390 0 606592390")
    assert lines[5].startswith("p b sum_of_squares lower 2 0 1 600000000")


def test_convergence_on_one_axis_needs_one_problem_or_the_gap(scored):
    results, ax = scored({"p": {"a": [0.5]}, "q": {"a": [0.5]}}), Figure().subplots()
    assert results.plot_convergence("q", ax=ax) is ax
    with pytest.raises(ValueError, match="problem must be one of"):
        results.plot_convergence("r", ax=ax)
    with pytest.raises(ValueError, match="name one problem"):
        results.plot_convergence(ax=ax)


def test_the_gap_that_is_drawn_is_the_tables(scored):
    values = {"p": {"a": [110.0], "b": [150.0]}, "q": {"a": [0.4], "b": [0.1]}}
    results, ax = scored(values, minimised="p", best_known={"p": 100, "q": 0.5}), Figure().subplots()
    (line,) = results.plot_convergence(value="gap", methods=["a"], ax=ax).lines
    assert line.get_ydata()[[0, -1]] == pytest.approx([(120 + 40) / 2, (10 + 20) / 2])
    assert ax.get_ylabel().startswith("gap to the best known, %")


def test_a_failure_shows_no_absolute_path(small, tmp_path, monkeypatch):
    class Reader:
        def run(self, *arguments):
            (tmp_path / "absent.csv").read_text()

    monkeypatch.chdir(tmp_path)
    results = small(methods={"reader": Reader()}).run("runs")
    results.report("report.html")
    record = next(tmp_path.glob("runs/records/*.json"))
    for text in (str(results), (tmp_path / "report.html").read_text(), record.read_text()):
        assert "permclust/solver.py" in text and "test_report.py" in text and "absent.csv" in text
        assert str(tmp_path) not in text and pc.__path__[0] not in text and __file__ not in text
