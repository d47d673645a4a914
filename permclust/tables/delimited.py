"""Text whose cells are separated by a delimiter or by spaces."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from numpy.typing import NDArray

from permclust.tables.bulk import Body
from permclust.tables.delimiter import named, sniff
from permclust.tables.grid import Grid, Row
from permclust.tables.table import ReadOptions

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


def delimited(text: str, utf8: bytes | None, path: str | None, options: ReadOptions) -> Grid:
    """The rows of a CSV, TSV or whitespace table. ``utf8`` and ``path`` hold the same text, if given."""
    declared = re.match(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', text, re.I)
    skip = max(options.skip_rows, bool(declared))
    notes: list[str] = []
    if options.delimiter is not None:
        delimiter = named(options.delimiter)
    else:
        head = "".join(islice(_lines(text), skip, skip + 200))
        delimiter = declared[1] if declared else sniff(head, options.decimal, notes)
    source = _Text(text, utf8, path, delimiter, skip)
    return Grid(source.rows, delimiter, notes=notes, bulk=source.bulk)


def _lines(text: str) -> Iterator[str]:
    return (match[0] for match in _LINE.finditer(text))


@dataclass
class _Text:
    text: str
    utf8: bytes | None
    path: str | None
    delimiter: str
    skip: int

    def rows(self) -> Iterator[Row]:
        record: list[str] = []

        def feed() -> Iterator[str]:
            for line in islice(_lines(self.text), self.skip, None):
                record.append(line.replace("\t", " ").strip() + "\n" if self.delimiter == " " else line)
                yield record[-1]

        line = self.skip + 1
        try:
            for cells in self._reader(feed(), strict=False):
                if len(record) > 1:  # A line break in quotes, or a stray quote that swallowed rows.
                    list(self._reader(iter(record), strict=True))
                if "".join(cells).strip(" \t\r\n\xa0\x1a"):
                    yield Row(line, cells)
                line += len(record)
                record.clear()
        except csv.Error as error:
            raise ValueError(f"line {line} opens a quote that is not closed ({error})") from None

    def _reader(self, lines: Iterator[str], strict: bool) -> Iterator[Any]:
        return csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True, strict=strict)

    def bulk(self, line: int, numeric: Sequence[bool], decimal: str) -> list[NDArray[Any]] | None:
        start = sum(len(above.encode()) for above in islice(_lines(self.text), line - 1))
        body = Body(self.utf8 or self.text.encode(), start, line - 1, self.delimiter, self.path)
        return body.columns(numeric, decimal)
