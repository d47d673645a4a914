"""Weka's ARFF files."""

import re

import arff

from permclust.tables.grid import Grid, Row

_TYPE = r"""^(\s*@attribute\s+(?:'[^']*'|"[^"]*"|\S+)\s+)"""


def is_arff(text: str) -> bool:
    """Whether the first line that is not a comment declares a relation."""
    return bool(re.match(r"(?:\s|%[^\n]*+)*+@relation\s", text, re.I))


def weka(text: str) -> Grid:
    """The instances of an ARFF file, dense or sparse."""
    lines = [line.replace("\t", " ").strip() for line in text.split("\n")]
    start = next((i for i, line in enumerate(lines, 1) if line.lower().startswith("@data")), 0)
    # The parser knows no dates or ranges, and would cut the fraction off a value declared an integer.
    for i, line in enumerate(lines[:start]):
        line = re.sub(_TYPE + r"date\b.*", r"\1string", line, flags=re.I)
        lines[i] = re.sub(_TYPE + r"(integer|real|numeric)\b.*", r"\1numeric", line, flags=re.I)
    try:
        content = arff.load(lines)
    except arff.ArffException as error:
        raise ValueError(f"line {error.line} is not valid ARFF ({type(error).__name__})") from None
    numbers = [i for i, line in enumerate(lines, 1) if i > start and line and not line.startswith("%")]
    rows = [
        Row(line, ["?" if value is None else value for value in values])
        for line, values in zip(numbers, content["data"], strict=True)
    ]
    names, types = zip(*content["attributes"], strict=True)
    categories = frozenset(column for column, kind in enumerate(types) if kind != "NUMERIC")
    return Grid(lambda: iter(rows), header=list(names), categories=categories)
