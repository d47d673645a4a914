"""Weka's ARFF files, dense or sparse. As in Weka, commas and spaces both separate values."""

import re
from contextlib import suppress
from typing import Any

import numpy as np

from permclust._support import memory
from permclust.columns import Kind, TypedTable, frames
from permclust.tables import limits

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
_KINDS = dict.fromkeys(["numeric", "real", "integer"], Kind.NUMBERS)
_KINDS |= {"string": Kind.TEXT, "date": Kind.DATES, "{": Kind.CATEGORY}


def is_arff(text: bytes) -> bool:
    """Whether the first line that is not a comment declares a relation."""
    return bool(re.match(rb"(?:\s|%[^\r\n]*+)*+@relation\s", text, re.I))


def arff_table(text: str, stop: int | None) -> TypedTable:
    """The instances of an ARFF file, up to ``stop``."""
    source = re.split(r"\r\n?|\n", text)
    numbered = ((line, tokens) for line, content in enumerate(source, 1) if (tokens := _tokens(content)))
    names: list[str] = []
    kinds, defaults = [], []
    for line, tokens in numbered:
        keyword = tokens[0].lower()
        if keyword == "@data":  # Sparse instances are about to be filled in.
            limits.check_shape(len(source) - line, len(names))
            memory.require(16 * (len(source) - line) * len(names), "the ARFF file", "use a part of it")
            break
        if keyword != "@attribute":
            continue
        if len(tokens) < 3 or tokens[2].lower() not in _KINDS or tokens[-1] == "{":
            raise ValueError(f"line {line} is not a numeric, nominal, string or date attribute of ARFF")
        names.append(_unquoted(tokens[1]))
        kinds.append(_KINDS[tokens[2].lower()])
        # What a sparse instance leaves out is 0, or a nominal attribute's first level.
        defaults.append(tokens[3] if tokens[2] == "{" else "0")

    instances = {line: _values(line, tokens, defaults) for line, tokens in numbered}
    if not (rows := list(instances.values())[:stop]):
        raise ValueError("there are no rows")
    table = frames.Mixed(list(map(_column, zip(*rows, strict=True), kinds)), names)
    table.kinds, table.lines = kinds, np.array(list(instances)[:stop])
    return table


def _column(tokens: tuple[str, ...], kind: Kind) -> Any:
    """A column with a misspelt number stays text, to be refused only if it is used."""
    cells = [None if token in ("?", "") else _unquoted(token) for token in tokens]
    if kind == Kind.NUMBERS:
        with suppress(ValueError):
            return np.array(cells, dtype=np.float64)
    return np.array(cells, dtype=object)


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
        raise ValueError(
            f"line {line} has an instance weight, {{{tokens[-2]}}}. Put it in a column, for --weights"
        )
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
