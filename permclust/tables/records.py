"""Rows of text held in one buffer, so that no Python object is made for a row or for a plain number."""

import csv
import io
import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from permclust import progress, threads
from permclust.tables.cells import MISSING, MISSING_NUMBER
from permclust.tables.grid import UNREAD, Cell, Grid, blocks

#: ASCII's own separators stand between the cells of a record, and for a line break inside a cell.
SEPARATOR, LINE_BREAK = "\x1f", "\x1e"


class RecordGrid(Grid):
    """The records in ``text``, one a line, of which the first is on ``first_line`` of the file."""

    def __init__(self, text: str, first_line: int = 1) -> None:
        self._data = text.encode(errors="replace")
        codes = np.frombuffer(self._data, np.uint8)
        ends = np.append(np.flatnonzero(codes == ord("\n")), len(codes))
        starts = np.append(0, ends[:-1] + 1)
        separators_before = np.searchsorted(np.flatnonzero(codes == ord(SEPARATOR)), ends)
        widths = 1 + np.diff(separators_before, prepend=0)

        # Only a record that starts with no visible ASCII can be blank. To Python, SEPARATOR is a space.
        filled = np.flatnonzero(starts < ends)
        first = codes[starts[filled]]
        doubtful = filled[(first <= ord(" ")) | (first > ord("~"))]
        blank = [i for i in doubtful if self._data[starts[i] : ends[i]].decode().isspace()]
        kept = filled[~np.isin(filled, blank)]
        self._starts = starts[kept]
        self._ends = ends[kept]
        breaks_before = np.searchsorted(np.flatnonzero(codes == ord(LINE_BREAK)), self._starts)
        super().__init__(first_line + kept + breaks_before, widths[kept])

    def cells(self, index: int) -> list[Cell]:
        record = self._data[self._starts[index] : self._ends[index]].decode()
        return list(record.replace(LINE_BREAK, "\n").split(SEPARATOR))

    def columns(self, rows: NDArray[np.intp], width: int, wanted: Sequence[int]) -> list[list[Cell]]:
        text = self._rectangle(rows, width).decode().replace("\n", SEPARATOR)
        cells = text.replace(LINE_BREAK, "\n").split(SEPARATOR)
        return [list(cells[column::width]) for column in wanted]

    def containing(self, text: str) -> list[int]:
        matches = re.finditer(re.escape(text.encode()), self._data) if text.encode() in self._data else []
        return np.unique(np.searchsorted(self._ends, [match.start() for match in matches])).tolist()

    def plain_numbers(self, rows: NDArray[np.intp], width: int, mark: str) -> NDArray[np.float64]:
        numbers = np.empty((len(rows), width), order="F")

        def convert(block: slice) -> None:
            _convert(self._rectangle(rows[block], width), mark, numbers[block])
            advance(len(rows[block]))

        with progress.bar("Reading", len(rows)) as advance:
            threads.for_each(convert, blocks(len(rows), width))  # pandas releases the GIL.
        return numbers

    def _rectangle(self, rows: NDArray[np.intp], width: int) -> bytes:
        """These records alone, each cut or padded to ``width`` cells."""
        starts, ends = self._starts[rows], self._ends[rows]
        if (starts[1:] == ends[:-1] + 1).all() and (self.widths[rows] == width).all():
            return self._data[starts[0] : ends[-1]]
        separator = SEPARATOR.encode()
        records = [self._data[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
        for misfit in np.flatnonzero(self.widths[rows] != width):
            padded = records[misfit].split(separator) + [b""] * width
            records[misfit] = separator.join(padded[:width])
        return b"\n".join(records)


def _convert(records: bytes, mark: str, out: NDArray[np.float64]) -> None:
    """Fill ``out`` with the columns that pandas finds to be numbers, and the others with `UNREAD`."""
    import pandas as pd

    # pandas would end a cell at a NUL, and some versions take a point for a decimal comma.
    records = records.replace(b"\0", b"_")
    if mark == ",":
        records = records.replace(b".", b"_")
    # Before 3.1, the default conversion loses digits.
    version = tuple(map(int, pd.__version__.split(".")[:2]))
    precision = {"float_precision": "round_trip"} if version < (3, 1) else {}
    # A first row of zeros fixes the width, even if the first record is empty.
    zeros = SEPARATOR.join("0" * out.shape[1]).encode()
    frame = pd.read_csv(
        io.BytesIO(b"\n".join([zeros, records, b""])),
        sep=SEPARATOR,
        header=None,
        decimal=mark,
        quoting=csv.QUOTE_NONE,
        skip_blank_lines=False,
        skipinitialspace=True,
        keep_default_na=False,
        na_values=[*MISSING, *MISSING_NUMBER],
        low_memory=False,
        **precision,
    )
    numeric = np.array([dtype.kind in "iuf" for dtype in frame.dtypes])
    if not numeric.all():
        out[:, ~numeric] = UNREAD
        frame = frame.loc[:, numeric]
    out[:, numeric] = frame.to_numpy(np.float64)[1:]
