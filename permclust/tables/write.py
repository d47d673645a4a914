"""Writes a table's rows back, each with its cluster."""

import csv
import gzip
import io
import math
import os
import sys
from collections.abc import Iterable
from pathlib import Path

from permclust._support import atomic
from permclust._support.spreadsheet import as_text
from permclust.tables.arrays import import_pyarrow
from permclust.tables.grid import Cell, written
from permclust.tables.table import Table

_OTHER_FORMATS = (
    ".xls",
    ".xlsm",
    ".ods",
    ".npy",
    ".npz",
    ".arff",
    ".json",
    ".feather",
    ".png",
    ".pdf",
    ".svg",
)
_OTHER_PACKINGS = (".zip", ".bz2", ".xz", ".zst", ".tar", ".gz")
_SHEET_ROWS, _SHEET_COLUMNS = 2**20, 2**14


def check_output(path: str | os.PathLike[str]) -> None:
    """Refuse a name that promises a format which `write_table` does not write."""
    suffix = _format(path)
    if suffix in _OTHER_FORMATS + _OTHER_PACKINGS:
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
    header: list[Cell] = [*(table.header or table.names), name]
    width = len(table.names)
    rows = []
    for row, label in zip(table.rows(), labels, strict=True):
        padding = [""] * (width - len(row.cells))
        rows.append([*row.cells[:width], *padding, float(label)])

    suffix = _format(path)
    if suffix == ".xlsx":
        data = _workbook([header, *_with_numbers(rows, table)])
    elif suffix == ".parquet":
        data = _parquet([*table.names, name], _with_numbers(rows, table))
    else:
        data = _text([header, *rows], "\t" if suffix == ".tsv" else table.delimiter, table.for_excel)
    if os.fspath(path).lower().endswith(".gz"):
        data = gzip.compress(data, mtime=0)
    if os.fspath(path) == "-":
        sys.stdout.buffer.write(data)
    else:
        with atomic.replacing(path) as file:
            file.write(data)
    return name


def _unused_name(names: list[str]) -> str:
    taken = {name.lower() for name in names}
    name, number = "cluster", 1
    while name in taken:
        number += 1
        name = f"cluster_{number}"
    return name


def _with_numbers(rows: list[list[Cell]], table: Table) -> list[list[Cell]]:
    """``rows``, with the numbers that were read in place of their text, for a format that has types."""
    for name, column, values in zip(table.columns, table.used, table.points.T, strict=True):
        if name not in table.categories:
            for cells, value in zip(rows, values.tolist(), strict=True):
                cells[column] = "" if math.isnan(value) else value
    return rows


def _text(rows: list[list[Cell]], delimiter: str, for_excel: bool) -> bytes:
    buffer = io.StringIO()
    writer = csv.writer(buffer, delimiter=delimiter)
    writer.writerows([written(as_text(cell)) for cell in row] for row in rows)
    text = buffer.getvalue()
    # Excel takes a CSV for UTF-8 only if it starts with a byte-order mark.
    return text.encode("utf-8-sig" if for_excel and not text.isascii() else "utf-8")


def _parquet(names: list[str], rows: list[list[Cell]]) -> bytes:
    arrow = import_pyarrow()
    *others, labels = zip(*rows, strict=True)
    columns = []
    for cells in others:
        has_text = any(isinstance(cell, str) and cell for cell in cells)
        typed = map(written, cells) if has_text else cells
        columns.append([None if cell == "" else cell for cell in typed])
    columns.append([int(label) for label in labels])
    buffer = io.BytesIO()
    arrow.parquet.write_table(arrow.table(dict(zip(names, columns, strict=True))), buffer)
    return buffer.getvalue()


def _workbook(rows: list[list[Cell]]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    if len(rows) > _SHEET_ROWS or len(rows[0]) > _SHEET_COLUMNS:
        raise ValueError("the table is too big for a workbook; write it as .csv")
    book = Workbook(write_only=True)
    sheet = book.create_sheet("clusters")

    def typed(cell: Cell) -> object:
        if not isinstance(cell, str):
            return cell
        if not cell:
            return None
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("\ufffd", cell))
        text.data_type = "s"  # Text, even if it starts like a formula.
        return text

    for row in rows:
        sheet.append([typed(cell) for cell in row])
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()
