"""From a path to a table: tells the formats apart by their content."""

import gzip
import io
import os
import sys
import zlib
from contextlib import nullcontext
from typing import BinaryIO

import charset_normalizer

from permclust.tables import limits
from permclust.tables.arff import arff_grid, is_arff
from permclust.tables.arrays import npy_grid, parquet_grid
from permclust.tables.assemble import assemble
from permclust.tables.delimited import delimited_grid
from permclust.tables.grid import Grid
from permclust.tables.table import Layout, ReadOptions, Table

_CHUNK_BYTES = 2**22
#: In order of preference: most UTF-8 is also valid Windows-1252, but hardly ever the reverse.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def read_table(
    path: str | os.PathLike[str], options: ReadOptions | None = None, *, like: Layout | Table | None = None
) -> Table:
    """Read the points in a CSV, TSV, whitespace, .xlsx, .npy, Parquet or ARFF file, gzipped or not.

    Parameters
    ----------
    path
        The file, or "-" for standard input.
    options
        Overrides for what is otherwise worked out from the file.
    like
        A table, or its layout, whose columns the new one must have, as for points to classify.

    Raises
    ------
    ValueError
        For a bad cell or an ambiguous file. It names the file, the line, and the option that helps.
    """
    options = options or ReadOptions()
    layout = like.layout if isinstance(like, Table) else like
    piped = os.fspath(path) == "-"
    try:
        limits.check_file_size(0 if piped else os.path.getsize(path))
        with nullcontext(sys.stdin.buffer) if piped else open(path, "rb") as stream:
            grid = _grid(_read_stream(stream), options)
        return assemble(grid, options, layout)
    except (ValueError, EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise ValueError(f"{'standard input' if piped else path}: {error}") from None


def _read_stream(stream: BinaryIO) -> bytes:
    content = io.BytesIO()
    while chunk := stream.read(_CHUNK_BYTES):
        content.write(chunk)
        limits.check_file_size(content.tell())
    return content.getvalue()


def _grid(data: bytes, options: ReadOptions) -> Grid:
    if data.startswith(b"\x1f\x8b"):
        with gzip.open(io.BytesIO(data)) as packed:
            # Seeking unpacks without keeping anything, and stops at the end.
            limits.check_expanded_size(packed.seek(limits.MAX_EXPANDED_BYTES + 1))
            packed.seek(0)
            data = packed.read()
    if data.startswith(b"\x93NUMPY"):
        return npy_grid(data, options.skip_rows)
    if data.startswith(b"PAR1\x15"):
        return parquet_grid(data, options.skip_rows)
    if data.startswith(b"PK\x03\x04"):
        from permclust.tables.workbook import workbook_grid  # openpyxl is slow to import.

        return workbook_grid(data, options)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise ValueError("this is an old .xls workbook, or one with a password. Save it as .xlsx or CSV")
    text, is_plain_utf8 = _decode(data, options.encoding)
    del data  # As large as the text.
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if len(text) > limits.MAX_ROWS:
        limits.check_shape(text.count("\n"), 1)
    grid = arff_grid(text) if is_arff(text) else delimited_grid(text, options)
    grid.for_excel = not is_plain_utf8
    return grid


def _decode(data: bytes, encoding: str | None) -> tuple[str, bool]:
    """The text, and whether it was UTF-8 with no byte-order mark."""
    if encoding is not None:
        try:
            return data.decode(encoding).removeprefix("\ufeff"), False
        except LookupError:
            raise ValueError(f"--encoding {encoding} is not a known encoding") from None
    # Tables are not prose, so no text is too odd: without a threshold, valid files would be refused.
    matches = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS, threshold=10)
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if match is None:
        raise ValueError("this is not text in UTF-8, UTF-16 or Windows-1252. If it is text, give --encoding")
    return str(match), match.encoding == "utf_8" and not match.bom
