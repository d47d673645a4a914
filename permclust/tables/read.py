"""From a path to a table: tells the formats apart by their content."""

import gzip
import os
import sys
import zlib
from pathlib import Path

import charset_normalizer

from permclust.tables.assemble import assemble
from permclust.tables.delimited import delimited
from permclust.tables.npy import array_table
from permclust.tables.table import ReadOptions, Table
from permclust.tables.weka import is_arff, weka


def read_table(
    path: str | os.PathLike[str], options: ReadOptions | None = None, *, like: Table | None = None
) -> Table:
    """Read the points in a CSV, TSV, whitespace, .xlsx, .npy or ARFF file, gzipped or not.

    Parameters
    ----------
    path
        The file, or "-" for standard input.
    options
        Overrides for what is otherwise worked out from the file.
    like
        A table whose columns the new one must have, as for points to classify.

    Raises
    ------
    ValueError
        For a bad cell or an ambiguous file. It names the file, the line, and the option that helps.
    """
    piped = os.fspath(path) == "-"
    data = sys.stdin.buffer.read() if piped else Path(path).read_bytes()
    try:
        plain = None if piped or not os.path.isfile(path) else os.fspath(path)
        return _parse(data, plain, options or ReadOptions(), like)
    except (ValueError, EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise ValueError(f"{'standard input' if piped else path}: {error}") from None


def _parse(data: bytes, path: str | None, options: ReadOptions, like: Table | None) -> Table:
    if data.startswith(b"\x1f\x8b"):
        data, path = gzip.decompress(data), None
    if data.startswith(b"\x93NUMPY"):
        return array_table(data, options, like)
    if data.startswith(b"PK\x03\x04"):
        from permclust.tables.workbook import workbook

        return assemble(workbook(data, options), options, like)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise ValueError("this is an old .xls workbook, or one with a password. Save it as .xlsx or CSV")
    text, encoding = _decode(data, options.encoding)
    if is_arff(text):
        return assemble(weka(text), options, like)
    utf8 = encoding in ("utf_8", "utf-8", "ascii") and not data.startswith(b"\xef\xbb\xbf")
    grid = delimited(text, data, path, options) if utf8 else delimited(text, None, None, options)
    grid.for_excel = not utf8
    return assemble(grid, options, like)


def _decode(data: bytes, encoding: str | None) -> tuple[str, str]:
    if encoding is not None:
        try:
            return data.decode(encoding).removeprefix("\ufeff"), encoding
        except LookupError:
            raise ValueError(f"--encoding {encoding} is not a known encoding") from None
    # Tables are not prose, so no text is too odd: without a threshold, valid files would be refused.
    match = charset_normalizer.from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10
    ).best()
    if match is None:
        raise ValueError("this is not text in UTF-8, UTF-16 or Windows-1252. If it is text, give --encoding")
    return str(match), match.encoding
