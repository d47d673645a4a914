"""Text whose cells are separated by a delimiter or by spaces."""

import re

from permclust.tables.delimiter import find_delimiter, named
from permclust.tables.grid import Grid
from permclust.tables.records import LINE_BREAK, SEPARATOR, RecordGrid
from permclust.tables.table import ReadOptions

_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.I)
_DOS_END_OF_FILE = "\x1a"
#: Holds the places of the other pieces while the pieces in quotes, or those outside them, are edited as one.
_PLACE = "\x1d"
#: A cell in quotes. Its group is None if the quote is not closed.
_QUOTED = r"""
    " (?: (?<![^{delimiter}\n]") | (?<=[{delimiter}\n ][ ]") )  # A quote opens only at the start of a cell.
    (?: (   (?:[^"\n]++|"")*+ (?=")                             # It closes on the same line,
          | (?:[^"]++|"")*+ (?="[ ]*(?:[{delimiter}\n]|\Z))     # or on a later one, at the end of a cell.
    ) " )?
"""


def delimited_grid(text: str, options: ReadOptions) -> Grid:
    """The rows of a CSV, TSV or whitespace table."""
    declared = _SEP_LINE.match(text)
    skip = max(options.skip_rows, 1 if declared else 0)
    parts = text.split("\n", skip)
    text = parts[skip] if skip < len(parts) else ""
    text = text.rstrip(_DOS_END_OF_FILE).replace(SEPARATOR, " ").replace(_PLACE, " ")

    notes: list[str] = []
    if options.delimiter is not None:
        delimiter = named(options.delimiter)
    elif declared:
        delimiter = declared[1]
    else:
        delimiter = find_delimiter(text, options.decimal, notes)

    grid = RecordGrid(_records(text, delimiter, skip + 1), skip + 1)
    grid.delimiter = delimiter
    grid.notes = notes
    return grid


def _records(text: str, delimiter: str, first_line: int) -> str:
    """``text`` without its quotes, and with `SEPARATOR` between cells. No step loops over the rows."""
    if delimiter == " ":
        text = re.sub("  +", " ", text.replace("\t", " "))
        text = text.replace(" \n", "\n").replace("\n ", "\n").strip(" ")
    if '"' not in text:
        return text.replace(delimiter, SEPARATOR)

    pieces = re.split(_QUOTED.format(delimiter=re.escape(delimiter)), text, flags=re.VERBOSE)
    if None in pieces:
        line = first_line + "".join(pieces[: pieces.index(None)]).count("\n")
        raise ValueError(f"line {line} opens a quote that is not closed")
    outside = _PLACE.join(pieces[::2]).replace(delimiter, SEPARATOR)
    inside = _PLACE.join(pieces[1::2]).replace('""', '"').replace("\n", LINE_BREAK)
    pieces[::2] = outside.split(_PLACE)
    pieces[1::2] = inside.split(_PLACE)[: len(pieces) // 2]
    return "".join(pieces)
