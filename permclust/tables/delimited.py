"""Text whose cells are separated by a delimiter or by spaces. pandas reads it, a block of rows at a time."""

import csv
import io
import re
from collections.abc import Sequence
from itertools import islice
from typing import Any

import numpy as np

from permclust import progress, threads
from permclust._support.arrays import Floats, Ints
from permclust.tables.cells import MISSING, MISSING_NUMBER
from permclust.tables.delimiter import NO_DELIMITER, find_delimiter, named
from permclust.tables.grid import Grid, Row
from permclust.tables.limits import blocks
from permclust.tables.records import find_records, spaces_before_quotes
from permclust.tables.table import ReadOptions

_SEP_LINE = re.compile(rb'"?sep=(.)"?[,;\t]*\r?\n', re.I)
_DOS_END_OF_FILE = b"\x1a"
_HEAD_BYTES = 2**19  # The delimiter is looked for in so much of the file.


class TextGrid(Grid):
    """The rows of a CSV, TSV or whitespace table in UTF-8. No Python object is made for a plain number."""

    def __init__(self, data: bytes, options: ReadOptions) -> None:
        data = data.rstrip(_DOS_END_OF_FILE).replace(b"\0", "\ufffd".encode())  # pandas ends a cell at a NUL.
        if b"\r" in data:
            data = re.sub(rb"\r(?!\n)", b"\n", data)
        declared = _SEP_LINE.match(data)
        n_skipped = max(options.skip_rows, 1 if declared else 0)
        if n_skipped:
            last = next(islice(re.finditer(b"\n", data), n_skipped - 1, None), None)
            data = data[last.end() :] if last else b""

        notes: list[str] = []
        if options.delimiter is not None:
            delimiter = named(options.delimiter)
        elif declared:
            delimiter = declared[1].decode()
        else:
            head = data[:_HEAD_BYTES].decode(errors="ignore").replace("\r", "")
            delimiter = find_delimiter(head, options.decimal, notes)
        self._given = delimiter
        if delimiter == " ":
            data = re.sub(b"  +", b" ", data.replace(b"\t", b" ").replace(b"\r", b""))
            data = data.replace(b" \n", b"\n").replace(b"\n ", b"\n").strip(b" ")
        elif not delimiter.isascii():
            data, delimiter = data.replace(delimiter.encode(), NO_DELIMITER.encode()), NO_DELIMITER

        self._data = data
        is_spaced = b'"' in data and any(spaces_before_quotes(data, ord(delimiter)))
        self._dialect: dict[str, Any] = {"delimiter": delimiter, "skipinitialspace": is_spaced}
        self._starts, self._ends, lines, widths = find_records(data, ord(delimiter), 1 + n_skipped)
        filled = self._filled(delimiter)
        self._starts, self._ends = self._starts[filled], self._ends[filled]
        super().__init__(lines[filled], widths[filled], delimiter, notes)

    def row(self, index: int) -> Row:
        return Row(int(self.lines[index]), list(self._cells(index)))

    def columns(self, rows: Ints, wanted: Sequence[int]) -> list[list[Any]]:
        frame = self._frame(self._data, rows, wanted, dtype=object, na_filter=False)
        if not self._given.isascii():  # Within quotes it was no delimiter.
            frame = frame.map(lambda cell: cell.replace(NO_DELIMITER, self._given))
        return [frame[column].tolist() for column in wanted]

    def containing(self, text: str) -> list[int]:
        # One byte is found far faster than several.
        if not all(byte in self._data for byte in text.encode()):
            return []
        matches = re.finditer(re.escape(text.encode()), self._data)
        return np.unique(self._ends.searchsorted([match.start() for match in matches])).tolist()

    def plain_numbers(self, rows: Ints, wanted: Sequence[int], mark: str) -> dict[int, Floats]:
        import pandas as pd

        numbers, is_plain = np.empty((len(wanted), len(rows))), np.ones(len(wanted), dtype=bool)
        gaps = {"keep_default_na": False, "na_values": [*MISSING, *MISSING_NUMBER]}
        # Before 3.1, the default conversion loses digits.
        is_exact = tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1)
        precision = {} if is_exact else {"float_precision": "round_trip"}
        # Some versions would take a point for a decimal comma.
        data = self._data.replace(b".", b"_") if mark == "," else self._data

        def convert(block: slice) -> None:
            frame = self._frame(data, rows[block], wanted, decimal=mark, **gaps, **precision)
            is_numeric = np.array([dtype.kind in "iuf" for dtype in frame.dtypes])
            if is_numeric.all():
                numbers[:, block] = frame.to_numpy(np.float64).T
            else:
                numbers[is_numeric, block] = frame.loc[:, is_numeric].to_numpy(np.float64).T
            is_plain[~is_numeric | np.isinf(numbers[:, block]).any(axis=1)] = False
            advance(len(rows[block]))

        with progress.bar("Reading", len(rows)) as advance:
            threads.for_each(convert, blocks(len(rows), len(wanted)))  # pandas releases the GIL.
        return {column: numbers[place] for place, column in enumerate(wanted) if is_plain[place]}

    def _cells(self, index: int) -> list[str]:
        record = self._data[self._starts[index] : self._ends[index]].decode().removesuffix("\r")
        if '"' not in record:
            return record.split(self._dialect["delimiter"])
        csv.field_size_limit(max(csv.field_size_limit(), len(record)))
        return next(csv.reader([record], **self._dialect))

    def _filled(self, delimiter: str) -> Ints | slice:
        """The rows with something in a cell. Only those with faint bytes at both ends need a look."""
        codes, rows = np.frombuffer(self._data, np.uint8), np.flatnonzero(self._starts < self._ends)
        is_faint = np.ones(256, dtype=bool)
        is_faint[ord("!") : ord("~") + 1] = False
        is_faint[[ord(delimiter), ord('"')]] = True
        doubtful = rows[is_faint[codes.take(self._starts[rows])]]
        for bytes_at in (self._starts + 1, self._ends - 2, self._ends - 1):
            places = bytes_at[doubtful].clip(self._starts[doubtful], self._ends[doubtful] - 1)
            doubtful = doubtful[is_faint[codes[places]]]
        blank = [row for row in doubtful.tolist() if not "".join(self._cells(row)).strip()]
        rows = rows[~np.isin(rows, blank)] if blank else rows
        return slice(len(rows)) if len(rows) and rows[-1] == len(rows) - 1 else rows

    def _frame(self, data: bytes, rows: Ints, wanted: Sequence[int], **options: Any) -> Any:
        """The ``wanted`` columns of some ``rows``. Rows that follow each other are read where they lie."""
        import pandas as pd

        starts, ends = self._starts[rows], self._ends[rows]
        n_lacking = max(wanted) + 1 - self.widths[rows[0]]  # pandas takes its width from the first row.
        if n_lacking <= 0 and (starts[1:] == ends[:-1] + 1).all():
            source = io.BytesIO(data)
            source.seek(starts[0])
        else:
            records = [data[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
            records[0] = records[0].removesuffix(b"\r") + self._dialect["delimiter"].encode() * n_lacking
            source = io.BytesIO(b"\n".join(records))
        options |= {"header": None, "usecols": wanted, "skip_blank_lines": False, "low_memory": False}
        return pd.read_csv(source, nrows=len(rows), **self._dialect, **options)
