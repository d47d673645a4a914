"""Writes tables as CSV, Markdown and LaTeX. In each of them, a user's text stays text."""

import re
from collections.abc import Callable

import pandas as pd
from pandas.api.types import is_numeric_dtype

from permclust._support.spreadsheet import as_text

_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {character: "{" + character + "}" for character in "[]*"}  # A row's end would take these as options.
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)
_MARKDOWN = re.compile(r"[\\`*\[\]|]|(?<![^\W_])_|_(?![^\W_])")  # An underscore inside a word is inert.
_ENTITIES = str.maketrans({character: f"&#{ord(character)};" for character in "&<>$~"})


def csv(table: pd.DataFrame) -> str:
    """``table`` with every digit."""
    return table.map(as_text).rename(columns=as_text).to_csv(index=False, lineterminator="\r\n")


def markdown(table: pd.DataFrame) -> str:
    """``table`` as a pipe table."""
    header, *body = cells(table, lambda text: _MARKDOWN.sub(r"\\\g<0>", text).translate(_ENTITIES))
    rule = ["---:" if is_numeric_dtype(kind) else "---" for kind in table.dtypes]
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *body))


def latex(table: pd.DataFrame) -> str:
    """``table`` as a ``tabular`` with the rules of the booktabs package."""
    header, *body = (" & ".join(row) + r" \\" for row in cells(table, lambda text: text.translate(_LATEX)))
    layout = "".join("r" if is_numeric_dtype(kind) else "l" for kind in table.dtypes)
    lines = [rf"\begin{{tabular}}{{{layout}}}", r"\toprule", header, r"\midrule", *body, r"\bottomrule"]
    return "\n".join([*lines, r"\end{tabular}", ""])


def cells(table: pd.DataFrame, escape: Callable[[str], str] = str) -> list[list[str]]:
    """The header and the rows of ``table``, each cell as one line of text."""
    rows = [table.columns, *table.itertuples(index=False)]
    return [[escape(" ".join(shown(cell).splitlines())) for cell in row] for row in rows]


def shown(cell: object) -> str:
    """A cell for reading: four significant digits, but every digit before the point."""
    if pd.isna(cell) is True:
        return ""
    if isinstance(cell, float):
        return f"{cell:.0f}" if 1000 <= abs(cell) < 1e15 else f"{cell:.4g}"
    return str(cell)


def iohanalyzer(traces: pd.DataFrame, sizes: dict[str, int]) -> pd.DataFrame:
    """``traces`` in the columns of IOHanalyzer's ``read_pure_csv``.

    That reader takes a run to have ended at the first evaluation count that another run has and it
    lacks. So all repeats of a method on a problem are written at the same counts.
    """
    parts = []
    for (problem, method), steps in traces.groupby(["problem", "method"], sort=False):
        best = steps.pivot_table("score", "evaluations", "repeat", aggfunc="max").ffill().dropna()
        long = best.melt(value_name="fval", ignore_index=False).reset_index()
        long = long.assign(neval=long["evaluations"].clip(lower=1), run=long["repeat"] + 1)
        long = long.drop_duplicates(["neval", "run"], keep="last")
        parts.append(long.assign(fname=problem, algname=method, dim=sizes[problem]))
    columns = ["neval", "fval", "fname", "algname", "dim", "run"]
    return pd.concat(parts)[columns] if parts else pd.DataFrame(columns=columns)
