"""Writes a table's rows back, each with its cluster."""

import csv
import gzip
import io
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path

from permclust._support import atomic
from permclust._support.spreadsheet import as_text
from permclust.tables.grid import Cell, written
from permclust.tables.table import Table

_NOT_WRITTEN = (".xls", ".ods", ".npy", ".npz", ".arff", ".json", ".parquet", ".zip", ".png", ".pdf", ".svg")


def check_output(path: str | os.PathLike[str]) -> None:
    """Refuse a name that promises a format which `write_table` does not write."""
    if Path(path).suffix.lower() in _NOT_WRITTEN:
        raise ValueError(f"cannot write rows to {path}: use a name that ends in .csv, .tsv, .csv.gz or .xlsx")


def write_table(path: str | os.PathLike[str], table: Table, labels: Iterable[int]) -> str:
    """Write the rows of ``table`` with a last column of ``labels``, and return that column's name.

    The name of the file picks the format: .xlsx, .tsv, or else CSV, gzipped after .gz. "-" is
    standard output. The file is replaced only once it is complete.
    """
    check_output(path)
    taken = {name.lower() for name in table.names}
    name = next(name for i in count(1) if (name := "cluster" + f"_{i}" * (i > 1)) not in taken)
    header: list[Cell] = [*(table.header or table.names), name]
    width, lower = len(table.names), os.fspath(path).lower()
    rows = (
        [*row.cells[:width], *[""] * (width - len(row.cells)), float(label)]
        for row, label in zip(table.rows(), labels, strict=True)
    )
    if lower.endswith(".xlsx"):
        data = _workbook(header, rows, table)
    else:
        text = io.StringIO()
        tabs = lower.removesuffix(".gz").endswith(".tsv")
        writer = csv.writer(text, delimiter="\t" if tabs else table.delimiter)
        writer.writerows([written(as_text(cell)) for cell in row] for row in (header, *rows))
        content = text.getvalue()
        # Excel takes a CSV for UTF-8 only if it starts with a byte-order mark.
        data = content.encode("utf-8-sig" if table.for_excel and not content.isascii() else "utf-8")
    if lower == "-":
        sys.stdout.buffer.write(data)
    else:
        with atomic.replacing(path) as file:
            file.write(gzip.compress(data, mtime=0) if lower.endswith(".gz") else data)
    return name


def _workbook(header: list[Cell], rows: Iterator[list[Cell]], table: Table) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    if len(table.points) >= 2**20 or len(header) > 2**14:
        raise ValueError("the table is too big for a workbook; write it as .csv")
    book = Workbook(write_only=True)
    sheet = book.create_sheet("clusters")

    def append(cells: Sequence[Cell]) -> None:
        typed = []
        for cell in cells:
            if isinstance(cell, str) and cell:
                typed.append(WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("\ufffd", cell)))
                typed[-1].data_type = "s"  # Text, even if it starts like a formula.
            else:
                typed.append(None if cell == "" else cell)
        sheet.append(typed)

    append(header)
    for cells, point in zip(rows, table.points.tolist(), strict=True):
        for column, value in zip(table.used, point, strict=True):
            cells[column] = value
        append(cells)
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()
