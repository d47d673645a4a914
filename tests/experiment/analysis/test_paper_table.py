import numpy as np
import pytest

STEPS = np.arange(8.0)


def rows(markdown):
    return [line.strip("| ").split(" | ") for line in markdown.splitlines() if line.startswith("|")]


@pytest.fixture
def results(scored):
    values = {
        "cost": {"a": 6e8 + STEPS, "b": 7e8 + STEPS, "c": [[5e8]] * 8},
        "shape": {"a": -STEPS / 100, "b": 0.5 + STEPS / 100, "c": [None] * 8},
    }
    return scored(values, minimised=["cost"], best_known={"cost": 6e8})


def test_markdown_has_problems_by_methods(results):
    header, _, cost, shape = rows(results.to_markdown())
    assert header == ["problem", "objective", "a", "b", "c"]
    assert cost[1:] == [
        "sum_of_squares (lower is better)",
        "**600000004 ± 2**",
        r"700000004 ± 2\*",
        r"500000000 ± 0\* (8 infeasible)",
    ]
    assert shape[2:] == [r"−0.0350 ± 0.0245\*", "**0.5350 ± 0.0245**", "– (8 failed)"]


def test_latex_marks_against_a_baseline(results):
    lines = results.to_latex(value="gap", baseline="b").splitlines()
    assert lines[0] == r"\begin{tabular}{lrrr}"
    assert lines[4] == (
        r"cost & \textbf{0.00 $\pm$ 0.00}$^{+}$ & 16.67 $\pm$ 0.00 & "
        r"$-$16.67 $\pm$ 0.00$^{-}$ (8 infeasible) \\"
    )
    assert r"gap in \% (lower is better)" in lines[7]


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        (0.5, 0.5 + 1e-16, ["**0.5000**", "**0.5000**"]),
        (0.51231, 0.51234, ["0.51231", "**0.51234**"]),
        (2e-9, 1e-9, ["**2.000e−09**", "1.000e−09"]),
        (np.inf, 1.0, ["**inf**", "1.000"]),
        ([0.9], [0.1], ["0.9000 (1 infeasible)", "0.1000 (1 infeasible)"]),
    ],
)
def test_the_best_of_single_runs(scored, a, b, expected):
    text = scored({"p": {"a": [a], "b": [b]}}).to_markdown()
    assert rows(text)[2][1:] == expected
    assert "too few pairs to tell" in text


def test_a_problem_without_a_best_known_value_has_no_row_of_gaps(scored):
    results = scored({name: {"a": STEPS + 6, "b": STEPS} for name in "pq"}, best_known={"q": 10})
    text = results.to_markdown(value="gap", baseline="b")
    assert rows(text)[2:] == [["q", "**5.00 ± 24.49** (+)", "65.00 ± 24.49"]]
    assert "too few" not in text


def test_a_given_table_takes_no_layout(results):
    with pytest.raises(ValueError, match="not both"):
        results.to_latex(table=results.summary(), value="gap")
