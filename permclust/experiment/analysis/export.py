"""Writes tables as CSV, Markdown and LaTeX. In each of them, a user's text stays text."""

import re
from collections.abc import Iterable

import pandas as pd
from pandas.api.types import is_numeric_dtype

from permclust._support.spreadsheet import as_text
from permclust.experiment.analysis import latex_text
from permclust.experiment.analysis.paper_table import Cell, PaperTable

_MARKUP = re.compile(r"[\\`*\[\]|]|(?<![^\W_])_|_(?![^\W_])")  # An underscore inside a word is inert.
_ENTITIES = str.maketrans({character: f"&#{ord(character)};" for character in "&<>$~"})
_MARKDOWN_MARKS = {"": "", "*": r"\*", "+": " (+)", "−": " (−)"}
_LATEX_MARKS = {"": "", "*": "$^{*}$", "+": "$^{+}$", "−": "$^{-}$"}


def csv(table: pd.DataFrame) -> str:
    """``table`` with every digit."""
    return table.map(as_text).rename(columns=as_text).to_csv(index=False, lineterminator="\r\n")


def markdown(table: pd.DataFrame | PaperTable) -> str:
    """``table`` as a pipe table, with any notes in a paragraph below it."""
    rows, numeric, notes = _laid_out(table)
    header, *body = ([_markdown_cell(cell) for cell in row] for row in rows)
    rule = ["---:" if right else "---" for right in numeric]
    lines = [f"| {' | '.join(row)} |" for row in (header, rule, *body)]
    if notes:
        lines += ["", _markdown_text(" ".join(notes))]
    return _joined(lines)


def latex(table: pd.DataFrame | PaperTable) -> str:
    """``table`` as a ``tabular`` with the rules of the booktabs package, and any notes in its last rows."""
    rows, numeric, notes = _laid_out(table)
    header, *body = (" & ".join(map(_latex_cell, row)) + r" \\" for row in rows)
    alignment = "".join("r" if right else "l" for right in numeric)
    lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", header, r"\midrule", *body, r"\bottomrule"]
    for note in notes:
        lines.append(rf"\multicolumn{{{len(numeric)}}}{{l}}{{\footnotesize {_latex_text(note)}}} \\")
    return _joined([*lines, r"\end{tabular}"])


def plain(table: pd.DataFrame) -> str:
    """``table`` in aligned columns, for a terminal."""
    header, *rows = cells(table)
    return pd.DataFrame(rows, columns=header).to_string(index=False)


def cells(table: pd.DataFrame) -> list[list[str]]:
    """The header and the rows of ``table``, each cell as one line of text."""
    rows = [table.columns, *table.itertuples(index=False)]
    return [[_one_line(shown(cell)) for cell in row] for row in rows]


def shown(cell: object) -> str:
    """A cell for reading: four significant digits, but every digit before the point."""
    if pd.isna(cell) is True:
        return ""
    if isinstance(cell, float):
        return f"{cell:.0f}" if 1000 <= abs(cell) < 1e15 else f"{cell:.4g}"
    return str(cell)


def _laid_out(table: pd.DataFrame | PaperTable) -> tuple[list[list[Cell]], list[bool], list[str]]:
    """The rows, whether each column holds numbers, and the notes."""
    if isinstance(table, PaperTable):
        numeric = [column >= table.names for column in range(len(table.rows[0]))]
        return table.rows, numeric, table.notes
    rows = [[Cell(text) for text in row] for row in cells(table)]
    return rows, [is_numeric_dtype(kind) for kind in table.dtypes], []


def _markdown_cell(cell: Cell) -> str:
    text = _markdown_text(cell.text)
    if cell.bold:
        text = f"**{text}**"
    text += _MARKDOWN_MARKS[cell.mark]
    return f"{text} ({cell.remark})" if cell.remark else text


def _latex_cell(cell: Cell) -> str:
    text = _latex_text(cell.text)
    if cell.bold:
        text = rf"\textbf{{{text}}}"
    text += _LATEX_MARKS[cell.mark]
    return f"{text} ({cell.remark})" if cell.remark else text


def _markdown_text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", _one_line(text)).translate(_ENTITIES)


def _latex_text(text: str) -> str:
    return latex_text.escape(_one_line(text))


def _one_line(text: str) -> str:
    return " ".join(text.splitlines())


def _joined(lines: Iterable[str]) -> str:
    return "".join(line + "\n" for line in lines)
