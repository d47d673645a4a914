"""Weka's ARFF files, dense or sparse. As in Weka, commas and spaces both separate values."""

import re

from permclust.tables import limits
from permclust.tables.grid import Grid
from permclust.tables.records import SEPARATOR, RecordGrid

_TOKEN = re.compile(
    r"""
      [^\s,{}%'"][^\s,{}%]*     # a bare value
    | '(?:[^'\\]|\\.)*+'        # a value in quotes
    | "(?:[^"\\]|\\.)*+"
    | (?<=,)(?=\s*,)            # an empty value
    | [{}]
    | %.*                       # a comment
    """,
    re.VERBOSE,
)
_KINDS = {"numeric": "", "real": "", "integer": "", "string": "text", "date": "text", "{": "a category"}


def is_arff(text: str) -> bool:
    """Whether the first line that is not a comment declares a relation."""
    return bool(re.match(r"(?:\s|%[^\n]*+)*+@relation\s", text, re.I))


def arff_grid(text: str) -> Grid:
    """The instances of an ARFF file."""
    source = text.replace(SEPARATOR, " ").split("\n")
    numbered = ((line, tokens) for line, content in enumerate(source, 1) if (tokens := _tokens(content)))
    names: list[str] = []
    kinds, defaults = {}, []
    for line, tokens in numbered:
        keyword = tokens[0].lower()
        if keyword == "@data":
            limits.check_shape(len(source) - line, len(names))  # Sparse instances are about to be filled in.
            break
        if keyword != "@attribute":
            continue
        if len(tokens) < 3 or tokens[2].lower() not in _KINDS or tokens[-1] == "{":
            raise ValueError(f"line {line} is not a numeric, nominal, string or date attribute of ARFF")
        if kind := _KINDS[tokens[2].lower()]:
            kinds[len(names)] = kind
        names.append(_unquoted(tokens[1]))
        # What a sparse instance leaves out is 0, or a nominal attribute's first level.
        defaults.append(tokens[3] if tokens[2] == "{" else "0")

    records = [""] * len(source)  # Blank records keep the others on their lines.
    for line, tokens in numbered:
        records[line - 1] = SEPARATOR.join(map(_unquoted, _values(line, tokens, defaults)))
    grid = RecordGrid("\n".join(records))
    grid.only_points = True
    grid.header = names
    grid.kinds = kinds
    return grid


def _tokens(line: str) -> list[str]:
    tokens = _TOKEN.findall(line)
    if tokens and tokens[-1].startswith("%"):
        tokens.pop()
    return tokens


def _unquoted(token: str) -> str:
    return re.sub(r"\\(['\"\\%])", r"\1", token[1:-1]) if token.startswith(("'", '"')) else token


def _values(line: int, tokens: list[str], defaults: list[str]) -> list[str]:
    """One value for each attribute."""
    if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
        raise ValueError(f"line {line} has an instance weight, {{{tokens[-2]}}}. Weights are not supported")
    if tokens[0] != "{":
        if len(tokens) != len(defaults):
            raise ValueError(f"line {line} has {len(tokens)} values for {len(defaults)} attributes")
        return tokens
    positions, given = tokens[1:-1:2], tokens[2:-1:2]
    known = all(position.isdecimal() and int(position) < len(defaults) for position in positions)
    if tokens[-1] != "}" or len(positions) != len(given) or not known:
        raise ValueError(f"line {line} is not a valid sparse instance of ARFF")
    values = defaults.copy()
    for position, value in zip(positions, given, strict=True):
        values[int(position)] = value
    return values
