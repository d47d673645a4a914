"""Parses the body of a regular text table with pandas, and gives up on anything else."""

import io
import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass
class Body:
    """The rows that start at byte ``start`` of the UTF-8 ``data``, after ``skipped`` lines.

    ``path`` is a file that holds exactly ``data``, if there is one: pandas reads a file in parallel.
    """

    data: bytes
    start: int
    skipped: int
    delimiter: str
    path: str | None

    def columns(self, numeric: Sequence[bool], decimal: str) -> list[NDArray[Any]] | None:
        """Floats for each ``numeric`` column and strings for the rest, or None."""
        if b"\0" in self.data or decimal == self.delimiter or not self.delimiter.isascii():
            return None
        try:
            frame = self._in_chunks(numeric, decimal)
            if frame is None:
                stream = io.BytesIO(self.data)
                stream.seek(self.start)
                frame = self._read(stream, numeric, decimal, low_memory=False)
        except (ValueError, IndexError):
            return None
        if frame.shape[1] != len(numeric):
            return None
        quotes = self.data.find(b'"', self.start) >= 0
        if quotes and self._count("\n") + (not self.data.endswith(b"\n")) != len(frame):
            return None  # Only the slow path can tell a quoted line break from a stray quote.
        columns = [frame[i].to_numpy() for i in range(len(numeric))]
        finite = all(np.isfinite(column).all() for column in columns if column.dtype != object)
        return columns if finite else None

    def _in_chunks(self, numeric: Sequence[bool], decimal: str) -> Any:
        if self.path is None or self.delimiter == " " or len(numeric) == 1:
            return None
        frame = self._read(os.path.abspath(self.path), numeric, decimal, skiprows=self.skipped)
        # A row with too many fields can pass unseen at the start of a chunk, so count the delimiters.
        return frame if self._count(self.delimiter) == len(frame) * (len(numeric) - 1) else None

    def _count(self, character: str) -> int:
        data, step = np.frombuffer(self.data, dtype=np.uint8), 2**18
        starts = range(self.start, len(data), step)
        return sum(int(np.count_nonzero(data[start : start + step] == ord(character))) for start in starts)

    def _read(self, source: Any, numeric: Sequence[bool], decimal: str, **more: Any) -> Any:
        import pandas as pd

        if tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1):
            more["float_precision"] = "round_trip"  # The older default loses digits.
        return pd.read_csv(
            source,
            sep=r"\s+" if self.delimiter == " " else self.delimiter,
            header=None,
            dtype={i: np.float64 if number else object for i, number in enumerate(numeric)},
            decimal=decimal,
            na_filter=False,
            compression=None,
            **more,
        )
