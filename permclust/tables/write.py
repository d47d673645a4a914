"""Writes a table's rows back, each with its cluster."""

import codecs
import csv
import gzip
import os
import re
import sys
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permclust import progress
from permclust._support import atomic, checks
from permclust._support.arrays import Ints
from permclust._support.spreadsheet import as_text
from permclust.tables.grid import as_cell, written
from permclust.tables.limits import blocks
from permclust.tables.parquet import import_pyarrow
from permclust.tables.spelt import Spelt
from permclust.tables.table import Table
from permclust.tables.typed_output import as_parquet, as_workbook

_OTHER_TABLES = (".xls", ".xlsm", ".ods", ".npy", ".npz", ".arff", ".json", ".feather")
_OTHER_FILES = (".png", ".pdf", ".svg", ".zip", ".bz2", ".xz", ".zst", ".tar", ".gz")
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


def write_table(
    path: str | os.PathLike[str],
    table: Table,
    labels: Iterable[int],
    confidence: Iterable[float] | None = None,
    order: Iterable[int] | None = None,
) -> str:
    """Write the rows of ``table`` with a last column of ``labels``, and return that column's name.

    A column of ``confidence`` follows it, if that is given. ``order`` lists the rows in the order to write.
    The name of the file picks the format: .xlsx, .parquet, .tsv, or else CSV, each gzipped after .gz.
    "-" is standard output. The file is replaced only once it is complete.
    """
    check_output(path)
    source = table.source
    name = _unused_name("cluster", source.names)
    added: dict[str, NDArray[Any]] = {name: np.fromiter(labels, np.int64).reshape(len(table.points))}
    if confidence is not None:
        added[_unused_name("confidence", source.names)] = np.fromiter(confidence, np.float64).round(3)
    rows = np.arange(len(table.points))
    if order is not None:
        rows = checks.permutation(list(order), len(rows), "order")
    header = [*(source.header or source.names), *added]
    suffix = _format(path)
    if suffix == ".xlsx":
        parts = [as_workbook(table, header, added, rows)]
    elif suffix == ".parquet":
        parts = [as_parquet(source, added, rows)]
    else:
        has_semicolons = isinstance(source, Spelt) and source.grid.delimiter == ";"
        parts = _text(
            table, header, added, rows, "\t" if suffix == ".tsv" else ";" if has_semicolons else ","
        )
    with nullcontext(sys.stdout.buffer) if os.fspath(path) == "-" else atomic.replacing(path) as file:
        is_packed = os.fspath(path).lower().endswith(".gz")
        with gzip.GzipFile("", "wb", fileobj=file, mtime=0) if is_packed else nullcontext(file) as target:
            target.writelines(parts)
    return name


def _unused_name(wanted: str, names: list[str]) -> str:
    taken = {name.lower() for name in names}
    name, number = wanted, 1
    while name in taken:
        number += 1
        name = f"{wanted}_{number}"
    return name


def _text(
    table: Table, header: list[str], added: dict[str, NDArray[Any]], order: Ints, delimiter: str
) -> list[bytes]:
    lines: list[str] = []
    writer = csv.writer(SimpleNamespace(write=lines.append), delimiter=delimiter)  # One call for each row.
    writer.writerow(map(as_text, header))
    source, columns = table.source, range(len(table.source.kinds))
    with progress.bar("Writing", len(table.points)) as advance:
        for block in blocks(len(table.points), len(header)):
            if isinstance(source, Spelt):  # One pass over the text gives every column.
                cells = source.grid.columns(source.rows[block], columns)
            else:
                cells = [source.values(column, block) for column in columns]
            numbers = [_with_decimal_mark(column[block], delimiter) for column in added.values()]
            writer.writerows(zip(*map(_as_texts, cells), *numbers, strict=True))
            advance(block.stop - block.start)
    places = np.append(0, 1 + order)
    parts = [
        "".join(map(lines.__getitem__, places[block].tolist())).encode()
        for block in blocks(len(places), len(header))
    ]
    # Excel takes a CSV for UTF-8 only if it starts with a byte-order mark.
    needs_mark = table.for_excel and not all(map(bytes.isascii, parts))
    return [codecs.BOM_UTF8, *parts] if needs_mark else parts


def _as_texts(cells: list[Any]) -> list[str]:
    if set(map(type, cells)) != {str}:
        cells = [cell if isinstance(cell, str) else written(as_cell(cell)) for cell in cells]
    return cells if _BARE_NUMBERS.fullmatch("\0".join(cells) + "\0") else list(map(as_text, cells))


def _with_decimal_mark(numbers: NDArray[Any], delimiter: str) -> list[Any]:
    """Where semicolons part the cells, spreadsheets expect a decimal comma."""
    if delimiter == ";" and numbers.dtype.kind == "f":
        return [str(number).replace(".", ",") for number in numbers.tolist()]
    return numbers.tolist()
