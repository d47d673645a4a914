import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from permclust import plotting

ODD = "_cost $\\nonsense$"
RUNS = {
    ("ga", 0): [(1, 0.1), (10, 0.5), (100, 0.5)],
    ("ga", 1): [(2, 0.2), (20, 0.7), (50, 0.7)],
    ("ga", 2): [(1, 0.3), (100, 0.3)],
    (ODD, 0): [(1, 0.4), (1, 0.4)],
}


@pytest.fixture
def traces():
    rows = [(ODD, *run, cost, (cost - 1) / 10, score) for run, steps in RUNS.items() for cost, score in steps]
    return pd.DataFrame(rows, columns=["problem", "method", "repeat", "evaluations", "seconds", "score"])


def curve(ax, index):
    return dict(ax.lines[index].get_xydata().tolist())


def test_convergence_is_the_median_of_step_functions(traces, ax):
    assert plotting.convergence(traces, ax=ax) is ax
    assert curve(ax, 0) == {2: 0.2, 10: 0.3, 20: 0.5, 50: 0.5, 100: 0.5}
    assert curve(ax, 1) == {1: 0.4, 100: 0.4}
    band = ax.collections[0].get_paths()[0].vertices[:, 1]
    assert (band.min(), band.max()) == pytest.approx((0.15, 0.6))


@pytest.mark.parametrize("targets", [[0.3, 0.6], {ODD: [0.3, 0.6]}])
def test_ecdf_counts_targets_never_reached(traces, ax, targets):
    plotting.ecdf(traces, targets, ax=ax)
    assert curve(ax, 0) == {1: 1 / 6, 10: 2 / 6, 20: 4 / 6, 100: 4 / 6}
    assert curve(ax, 1) == {1: 0.5, 100: 0.5}


@pytest.mark.parametrize("plot", [plotting.convergence, plotting.ecdf])
def test_a_method_with_one_answer_is_a_level_line_even_alone(traces, ax, plot):
    plot(traces[traces.method == ODD], ax=ax)
    (start, first), (end, last) = ax.lines[0].get_xydata()
    assert start < end and first == last


def test_a_cost_is_drawn_falling_and_its_targets_are_costs(traces, ax):
    costs = traces.assign(score=1e8 * (traces.score - 1), minimised=True, objective="sum_of_squares")
    plotting.convergence(costs, ax=ax)
    assert curve(ax, 0) == pytest.approx({2: 8e7, 10: 7e7, 20: 5e7, 50: 5e7, 100: 5e7})
    assert ax.get_ylabel().startswith("sum_of_squares (lower is better)")
    plotting.ecdf(costs, [7e7 - 1, 4e7], ax=ax)
    assert curve(ax, 2) == {1: 1 / 6, 10: 2 / 6, 20: 4 / 6, 100: 4 / 6}


def test_infeasible_runs_are_counted_and_reach_no_target(traces, ax):
    traces["feasible"] = (traces.method == "ga") & (traces["repeat"] != 1)
    plotting.convergence(traces, ax=ax)
    assert curve(ax, 0) == {1: 0.2, 10: 0.4, 100: 0.4}
    assert [line.get_linestyle() for line in ax.lines] == ["-", ":"]
    names = [text.get_text() for text in ax.get_legend().get_texts()]
    assert names == ["ga (1 of 3 infeasible)", f"{ODD} (1 of 1 infeasible)"]
    plotting.ecdf(traces, 0.4, ax=ax)
    assert (curve(ax, 2)[100], curve(ax, 3)[100]) == (1 / 3, 0)


def test_default_targets_are_each_problems_own(traces, ax):
    plotting.ecdf(traces, ax=ax)
    plotting.ecdf(pd.concat([traces, traces.assign(problem="other", score=traces.score * 9 - 4)]), ax=ax)
    assert curve(ax, 0) == curve(ax, 2)


@pytest.mark.parametrize("plot", [plotting.convergence, plotting.ecdf])
def test_odd_names_and_zero_seconds(traces, ax, plot):
    plot(traces.astype({"method": "category"}), by="seconds", ax=ax)
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["ga", ODD]
    assert min(curve(ax, 1)) > 0


@pytest.mark.parametrize("plot", [plotting.convergence, plotting.ecdf])
def test_equal_curves_all_show(traces, plot):
    ax = Figure().subplots()
    plot(pd.concat([traces[traces.method == ODD].assign(method=name) for name in "abc"]), ax=ax)
    ax.get_legend().remove()
    canvas = FigureCanvasAgg(ax.figure)
    canvas.draw()
    pixels = np.asarray(canvas.buffer_rgba())[..., :3] / 255
    for line in ax.lines:
        assert (np.abs(pixels - to_rgb(line.get_color())).max(axis=-1) < 0.1).sum() > 10


def test_a_chosen_method_keeps_its_colour_and_its_gap_to_the_best_of_all(traces, ax):
    plotting.convergence(traces, ax=ax)
    plotting.convergence(traces, ax=ax, value="gap", methods=[ODD])
    _, among_all, alone = ax.lines
    assert to_rgb(alone.get_color()) == to_rgb(among_all.get_color())
    assert alone.get_ydata() == pytest.approx(100 * 0.3 / 0.7)
    assert ax.get_ylabel().startswith("gap to the best found")


def test_each_problem_gets_a_panel_and_a_method_that_lacks_one_is_named(traces):
    both = pd.concat([traces, traces[traces.method == "ga"].assign(problem="other")])
    figure = plotting.convergence(both).figure
    pyplot.close(figure)
    first, second, key = figure.axes
    assert (len(first.lines), len(second.lines), second.get_title("left")) == (2, 1, "other")
    assert [text.get_text() for text in key.get_legend().get_texts()] == ["ga", f"{ODD} (on 1 of 2 problems)"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda t: plotting.convergence(t, by="time"), "by must be"),
        (
            lambda t: plotting.convergence(t.assign(problem=t.method), ax=Figure().subplots()),
            "different problems",
        ),
        (lambda t: plotting.convergence(t, value="score"), "value must be"),
        (lambda t: plotting.convergence(t, methods=["ga", "pso"]), "methods must be"),
        (lambda t: plotting.convergence(t, methods=[]), "methods must be"),
        (lambda t: plotting.convergence(t.assign(score=0), value="gap"), "percentage of 0"),
        (lambda t: plotting.convergence(t.drop(columns="repeat")), "repeat"),
        (lambda t: plotting.ecdf(t[:0]), "no run"),
        (lambda t: plotting.ecdf(t.assign(score=float("nan"))), "not finite"),
        (lambda t: plotting.ecdf(t, {"other": 0.5}), "no entry"),
        (lambda t: plotting.ecdf(t, []), "one or more"),
    ],
)
def test_refusals(traces, call, message):
    with pytest.raises(ValueError, match=message):
        call(traces)
