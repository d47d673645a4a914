"""Text whose cells are separated by a delimiter or by spaces."""

import csv
import re

from permclust.tables.delimiter import find_delimiter, named
from permclust.tables.grid import Grid
from permclust.tables.records import SEPARATOR, RecordGrid, as_record
from permclust.tables.table import ReadOptions

_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.I)
_DOS_END_OF_FILE = "\x1a"


def delimited_grid(text: str, options: ReadOptions) -> Grid:
    """The rows of a CSV, TSV or whitespace table."""
    declared = _SEP_LINE.match(text)
    skip = max(options.skip_rows, 1 if declared else 0)
    parts = text.split("\n", skip)
    text = parts[skip] if skip < len(parts) else ""
    text = text.rstrip(_DOS_END_OF_FILE).replace(SEPARATOR, " ")

    notes: list[str] = []
    if options.delimiter is not None:
        delimiter = named(options.delimiter)
    elif declared:
        delimiter = declared[1]
    else:
        delimiter = find_delimiter(text, options.decimal, notes)

    grid = _split(text, delimiter, skip + 1)
    grid.delimiter = delimiter
    grid.notes = notes
    return grid


def _split(text: str, delimiter: str, first_line: int) -> RecordGrid:
    if delimiter == " ":
        text = re.sub("  +", " ", text.replace("\t", " "))
        text = text.replace(" \n", "\n").replace("\n ", "\n").strip(" ")
    if '"' not in text:  # Then each line is a record as it stands.
        return RecordGrid(text.replace(delimiter, SEPARATOR), first_line=first_line)

    # With one more line, a quote left open on the last one spans lines like any other.
    source = [line + "\n" for line in text.split("\n")] + ["\n"]
    reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True)
    lines, records = [], []
    start = 0
    try:
        for cells in reader:
            end = reader.line_num
            if end > start + 1:  # A line break in quotes, or a stray quote that swallowed rows.
                list(csv.reader(source[start:end], reader.dialect, strict=True))
            lines.append(first_line + start)
            records.append(as_record(cells))
            start = end
    except csv.Error as error:
        raise ValueError(f"line {first_line + start} opens a quote that is not closed ({error})") from None
    return RecordGrid("\n".join(records), lines)
