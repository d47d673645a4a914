"""From bytes to a typed table: tells the formats apart by their content."""

import gzip
import io
from typing import BinaryIO

import charset_normalizer
import numpy as np

from permclust._support import memory
from permclust.columns import TypedTable, frames
from permclust.tables import limits
from permclust.tables.arff import arff_table, is_arff
from permclust.tables.assemble import assemble
from permclust.tables.delimited import TextGrid
from permclust.tables.parquet import parquet_table
from permclust.tables.table import ReadOptions
from permclust.tables.workbook import SheetGrid

_CHUNK_BYTES = 2**22
_GZIP, _NPY, _PARQUET, _ZIP, _OLD_WORKBOOK = (
    b"\x1f\x8b",
    b"\x93NUMPY",
    b"PAR1\x15",
    b"PK\x03\x04",
    b"\xd0\xcf\x11\xe0",
)
#: In order of preference: most UTF-8 is also valid Windows-1252, but hardly ever the reverse.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def content(stream: BinaryIO, size: int) -> bytes:
    """All of a ``stream``, unpacked. A pipe has the ``size`` 0."""
    limits.check_file_size(size)
    chunks = [stream.read(size)]
    while chunk := stream.read(_CHUNK_BYTES):
        chunks.append(chunk)
        limits.check_file_size(sum(map(len, chunks)))
    data = b"".join(chunks)
    if not data.startswith(_GZIP):
        return data
    with gzip.open(io.BytesIO(data)) as packed:
        size = _measured(packed)
        memory.require(2 * size, "unpacking it", "unpack it first")
        packed.seek(0)
        return packed.read(size)


def _measured(packed: gzip.GzipFile) -> int:
    """The size once unpacked, found with nothing kept. It stops as soon as a limit is passed."""
    is_text = not packed.peek(0).startswith((_NPY, _PARQUET, _ZIP))
    n_lines, line_bytes = 0, 0
    while chunk := packed.read(_CHUNK_BYTES):
        limits.check_expanded_size(packed.tell())
        if is_text:
            n_breaks = chunk.count(b"\n") or chunk.count(b"\r")
            n_lines += n_breaks
            line_bytes = 0 if n_breaks else line_bytes + len(chunk)
            limits.check_shape(n_lines, 1)
            limits.check_line(line_bytes)
    return packed.tell()


def typed(data: bytes, options: ReadOptions, notes: list[str]) -> tuple[TypedTable, bool]:
    """The table in ``data``, and whether it seems to come from a spreadsheet."""
    rows = slice(options.skip_rows, -options.skip_footer if options.skip_footer else None)
    if data.startswith(_NPY):
        return _npy_table(data, rows), False
    if data.startswith(_PARQUET):
        return parquet_table(data, rows), False
    if data.startswith(_ZIP):
        return assemble(SheetGrid(data, options), options, notes), True
    if data.startswith(_OLD_WORKBOOK):
        raise ValueError("this is an old .xls workbook, or one with a password. Save it as .xlsx or CSV")
    text = _as_utf8(data, options.encoding)
    if is_arff(text):
        return arff_table(text.decode(), rows.stop), False
    return assemble(TextGrid(text, options), options, notes), text != data


def _as_utf8(data: bytes, encoding: str | None) -> bytes:
    if encoding is not None:
        try:
            return data.decode(encoding).removeprefix("\ufeff").encode(errors="replace")
        except LookupError:
            raise ValueError(f"--encoding {encoding} is not a known encoding") from None
    if data.isascii():
        return data
    # Tables are not prose, so no text is too odd: without a threshold, valid files would be refused.
    matches = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS, threshold=10)
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if match is None:
        raise ValueError("this is not text in UTF-8, UTF-16 or Windows-1252. If it is text, give --encoding")
    return str(match).encode()


def _npy_table(data: bytes, rows: slice) -> TypedTable:
    """An array of one or two dimensions, or a structured one. Pickles are never loaded."""
    try:
        array = np.load(io.BytesIO(data), allow_pickle=False)
    except MemoryError:
        raise ValueError("the array is damaged, or too large for the memory") from None
    if array.ndim not in (1, 2):
        raise ValueError(f"the array must have one row a point, but has {array.ndim} dimensions")
    limits.check_shape(len(array), array.size // max(len(array), 1))
    if (names := array.dtype.names) and len(array[rows]):
        fields = [array[name][rows] for name in names]
        cells = [field if field.ndim == 1 else np.fromiter(field, dtype=object) for field in fields]
        table: TypedTable = frames.Mixed(cells, list(names))
    else:
        table = frames.typed(array[rows])
    table.lines = np.arange(1, 1 + len(array))[rows]
    return table
