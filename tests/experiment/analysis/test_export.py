import io

import pandas as pd
from markdown_it import MarkdownIt


def test_csv_keeps_digits_and_disarms_formulas(scored, tmp_path):
    results = scored({"=1+1": {'a,"b"\rc': [1 / 3], "@x": [None]}})
    results.to_csv(tmp_path / "runs.csv")
    table = pd.read_csv(tmp_path / "runs.csv")
    assert table["problem"].tolist() == ["'=1+1"] * 2
    assert table["method"].tolist() == ['a,"b"\rc', "'@x"]
    assert repr(1 / 3) in results.to_csv()
    assert table["seed"].equals(results.table["seed"])


def test_markdown_renders_names_as_they_are(scored):
    names = ["a|b", "*c* _d_ two_opt", "<i>&amp;", "[e](f) `g` ~~h~~ $i$", "j\\|"]
    text = scored({"p\nq": dict.fromkeys(names, [None])}).to_markdown(baseline=names[1])
    cells = [
        token.children for token in MarkdownIt("js-default", {"html": True}).parse(text) if token.children
    ]
    assert {part.type for cell in cells for part in cell} == {"text"}
    assert {*names, "p q"} <= {cell[0].content for cell in cells}


def test_latex_escapes_names(scored):
    results = scored({"[a]": {r"\input{x} 5% & $y_1^2$ <#~>": [0.5, 0.25]}})
    lines = results.to_latex(table=results.summary()[["problem", "method", "mean"]]).splitlines()
    assert lines[0] == r"\begin{tabular}{llr}"
    assert lines[4] == (
        r"{[}a{]} & \textbackslash{}input\{x\} 5\% \& \$y\_1\textasciicircum{}2\$ "
        r"\textless{}\#\textasciitilde{}\textgreater{} & 0.375 \\"
    )


def test_iohanalyzer_gets_values_and_is_told_of_infeasible_runs(scored):
    results = scored({"p": {"a": [3e8, [1e8]]}}, minimised="p")
    table = pd.read_csv(io.StringIO(results.to_iohanalyzer()))
    assert table["fval"].tolist() == [6e8, 3e8, 3e8, 2e8, 1e8, 1e8]
    assert table["feasible"].tolist() == [True] * 3 + [False] * 3


def test_iohanalyzer_gets_every_repeat_at_every_count(scored):
    table = pd.read_csv(io.StringIO(scored({"p": {"a": [0.5, 1.0, None]}}).to_iohanalyzer()))
    assert table[["fname", "algname", "dim"]].drop_duplicates().to_numpy().tolist() == [["p", "a", 4]]
    assert table.pivot(index="neval", columns="run", values="fval").to_dict() == {
        1: {1: 0.4, 27: 0.5, 52: 0.5, 100: 0.5},
        2: {1: 0.9, 27: 0.9, 52: 1.0, 100: 1.0},
    }
