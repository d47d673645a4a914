"""Writes a table's rows back, each with its cluster."""

import codecs
import csv
import gzip
import io
import os
import re
import sys
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path

import numpy as np

from permclust._support import atomic
from permclust._support.arrays import Floats, Ints
from permclust._support.spreadsheet import as_text
from permclust.tables.arrays import import_pyarrow
from permclust.tables.grid import Cell, blocks, gathered, tracked, written
from permclust.tables.table import Table

_OTHER_TABLES = (".xls", ".xlsm", ".ods", ".npy", ".npz", ".arff", ".json", ".feather")
_OTHER_FILES = (".png", ".pdf", ".svg", ".zip", ".bz2", ".xz", ".zst", ".tar", ".gz")
_SHEET_ROWS, _SHEET_COLUMNS = 2**20, 2**14
#: Cells joined by NUL, each of which is empty or a bare number, so that none can be a formula.
_BARE_NUMBERS = re.compile(r"(?:(?:-?[0-9][0-9.,]*+)?\0)*+")


def check_output(path: str | os.PathLike[str]) -> None:
    """Refuse a name that promises a format which `write_table` does not write."""
    suffix = _format(path)
    if suffix in _OTHER_TABLES + _OTHER_FILES:
        raise ValueError(
            f"cannot write rows to {path}: use a name that ends in .csv, .tsv, .csv.gz, .xlsx or .parquet"
        )
    if suffix == ".parquet":
        import_pyarrow()


def _format(path: str | os.PathLike[str]) -> str:
    return Path(os.fspath(path).lower().removesuffix(".gz")).suffix


def write_table(path: str | os.PathLike[str], table: Table, labels: Iterable[int]) -> str:
    """Write the rows of ``table`` with a last column of ``labels``, and return that column's name.

    The name of the file picks the format: .xlsx, .parquet, .tsv, or else CSV, each gzipped after .gz.
    "-" is standard output. The file is replaced only once it is complete.
    """
    check_output(path)
    name = _unused_name(table.names)
    header = [*(table.header or table.names), name]
    clusters = np.fromiter(labels, np.int64).reshape(len(table.points))
    suffix = _format(path)
    if suffix == ".xlsx":
        parts = [_workbook(table, header, clusters)]
    elif suffix == ".parquet":
        parts = [_parquet(table, [*table.names, name], clusters)]
    else:
        parts = _text(table, header, clusters, "\t" if suffix == ".tsv" else table.delimiter)
    with nullcontext(sys.stdout.buffer) if os.fspath(path) == "-" else atomic.replacing(path) as file:
        is_packed = os.fspath(path).lower().endswith(".gz")
        with gzip.GzipFile("", "wb", fileobj=file, mtime=0) if is_packed else nullcontext(file) as target:
            for part in tracked("Saving", parts):
                target.write(part)
    return name


def _unused_name(names: list[str]) -> str:
    taken = {name.lower() for name in names}
    name, number = "cluster", 1
    while name in taken:
        number += 1
        name = f"cluster_{number}"
    return name


def _text(table: Table, header: list[str], labels: Ints, delimiter: str) -> list[bytes]:
    def lines(rows: Iterable[Iterable[object]]) -> bytes:
        buffer = io.StringIO()
        csv.writer(buffer, delimiter=delimiter).writerows(rows)
        return buffer.getvalue().encode()

    parts = [lines([map(as_text, header)])]
    for block in tracked("Writing", blocks(len(labels), len(header))):
        columns = map(_as_texts, table.cells(block, range(len(table.names))))
        parts.append(lines(zip(*columns, labels[block].tolist(), strict=True)))
    # Excel takes a CSV for UTF-8 only if it starts with a byte-order mark.
    needs_mark = table.for_excel and not all(map(bytes.isascii, parts))
    return [codecs.BOM_UTF8, *parts] if needs_mark else parts


def _as_texts(cells: list[Cell]) -> list[str]:
    texts = [cell if isinstance(cell, str) else written(cell) for cell in cells]
    return texts if _BARE_NUMBERS.fullmatch("\0".join(texts) + "\0") else list(map(as_text, texts))


def _typed_columns(table: Table) -> list[Floats | list[Cell]]:
    """The columns, with the numbers that were read in place of their text, for a format that has types."""
    used = zip(table.columns, table.used, table.points.T, strict=True)
    columns = {column: values for name, column, values in used if name not in table.categories}
    others = [column for column in range(len(table.names)) if column not in columns]
    columns |= gathered(table.cells, (len(table.points), len(table.names)), others)
    return [columns[column] for column in sorted(columns)]


def _parquet(table: Table, names: list[str], labels: Ints) -> bytes:
    arrow = import_pyarrow()
    arrays = []
    for cells in _typed_columns(table):
        if isinstance(cells, np.ndarray):
            arrays.append(arrow.array(cells, from_pandas=True))
        else:
            typed = map(written, cells) if any(isinstance(cell, str) and cell for cell in cells) else cells
            arrays.append(arrow.array([None if cell == "" else cell for cell in typed]))
    whole = arrow.table([*arrays, labels], names=names)
    buffer = io.BytesIO()
    with arrow.parquet.ParquetWriter(buffer, whole.schema) as writer:
        for block in tracked("Writing", blocks(*whole.shape)):
            writer.write_table(whole[block])
    return buffer.getvalue()


def _workbook(table: Table, header: list[str], labels: Ints) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    if len(labels) >= _SHEET_ROWS or len(header) > _SHEET_COLUMNS:
        raise ValueError("the table is too big for a workbook; write it as .csv")
    book = Workbook(write_only=True)
    sheet = book.create_sheet("clusters")

    def typed(cell: Cell) -> object:
        if not isinstance(cell, str):
            return None if np.isnan(cell) else cell
        if not cell:
            return None
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("\ufffd", cell))
        text.data_type = "s"  # Text, even if it starts like a formula.
        return text

    sheet.append(list(map(typed, header)))
    columns = [*_typed_columns(table), labels]
    for point in tracked("Writing", range(len(labels))):
        sheet.append([typed(cells[point]) for cells in columns])
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()
