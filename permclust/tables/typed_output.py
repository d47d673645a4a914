"""Writes the formats that have types. Each column keeps its own, where the format can hold it."""

import io
import math
import re
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permclust import progress
from permclust.columns import Kind, TypedTable, frames
from permclust.columns.identifiers import are_whole
from permclust.tables.cells import is_missing
from permclust.tables.grid import as_cell, written
from permclust.tables.parquet import import_pyarrow
from permclust.tables.spelt import Spelt
from permclust.tables.table import Table
from permclust.tables.workbook import Error

_SHEET_ROWS, _SHEET_COLUMNS, _CELL_CHARACTERS, _FIRST_YEAR = 2**20, 2**14, 32_767, 1900
_EXACT_INTEGERS = 10**15  # A spreadsheet shows no more digits.
_INTEGER = re.compile(r"-?(0|[1-9][0-9]{0,17}|[1-8][0-9]{18})")  # These fit in 64 bits.
#: As a number, such a cell would lose its zeros, its sign or its last digits.
_CODE = re.compile(r"0[0-9]+|\+[0-9]{9,}|[0-9]{19,}")


def as_parquet(source: TypedTable, added: dict[str, NDArray[Any]], order: NDArray[np.int64]) -> bytes:
    """The file of ``source`` with some columns ``added``."""
    arrow = import_pyarrow()
    if isinstance(source, frames.Arrow):
        table = source.table
    else:
        arrays = [arrow.array(_of_one_type(source, column)) for column in range(len(source.kinds))]
        table = arrow.table(arrays, names=source.names)
    for name, column in added.items():
        table = table.append_column(name, arrow.array(column))
    buffer = io.BytesIO()
    arrow.parquet.write_table(table.take(order), buffer)
    return buffer.getvalue()


def as_workbook(
    table: Table, header: list[str], added: dict[str, NDArray[Any]], order: NDArray[np.int64]
) -> bytes:
    """The file of a sheet with this ``header``, whose last columns are those ``added``."""
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    if len(table.points) >= _SHEET_ROWS or len(header) > _SHEET_COLUMNS:
        raise ValueError("the table is too big for a workbook; write it as .csv")
    columns = [
        list(map(_for_a_sheet, _values(table.source, column))) for column in range(len(header) - len(added))
    ]
    for name, values in zip(table.source.names, columns, strict=True):
        for line, value in zip(table.lines.tolist(), values, strict=True):
            if isinstance(value, str) and len(value) > _CELL_CHARACTERS:
                raise ValueError(
                    f"line {line}, column {name!r} has {len(value):,} characters, and a workbook's cell "
                    f"holds {_CELL_CHARACTERS:,}; write the table as .csv or .parquet"
                )
    book = Workbook(write_only=True)
    sheet = book.create_sheet("clusters")

    def cell_of(value: Any) -> Any:
        if isinstance(value, str) and not isinstance(value, Error):
            cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("\ufffd", value))
            cell.data_type = "s"  # Text, even if it starts like a formula.
        elif isinstance(value, float) and float(f"{value:.16g}") != value:
            cell = WriteOnlyCell(sheet, repr(value))
            cell.data_type = "n"  # openpyxl would write a digit too few.
        else:
            return value
        return cell

    columns += [column.tolist() for column in added.values()]
    sheet.append(list(map(cell_of, header)))
    with progress.bar("Writing", len(table.points)) as advance:
        for row in order.tolist():
            sheet.append([cell_of(column[row]) for column in columns])
            advance(1)
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def _values(source: TypedTable, column: int) -> list[Any]:
    """Text has no types of its own, so its columns of numbers get theirs, unless those would change them."""
    values = source.values(column)
    if not isinstance(source, Spelt) or source.grid.delimiter is None:
        return values
    if not _is_numeric(source, column):
        return [value or None for value in values]
    if are_whole(source.numbers(column)):
        cells = [None if is_missing(value) else value.strip() for value in values]
        if all(map(_INTEGER.fullmatch, filter(None, cells))):
            return [cell and int(cell) for cell in cells]
        if any(map(_CODE.fullmatch, filter(None, cells))):
            return cells
    return _numbers(source, column)


def _of_one_type(source: TypedTable, column: int) -> list[Any]:
    """A workbook's column may mix its types, and has none for whole numbers."""
    values = _values(source, column)
    types = set(map(type, values)) - {type(None)}
    if types == {date, datetime}:
        return [datetime.combine(value, time()) if type(value) is date else value for value in values]
    is_in_a_workbook = isinstance(source, Spelt) and source.grid.delimiter is None
    if is_in_a_workbook and types & {int, float} and _is_numeric(source, column):
        numbers = source.numbers(column)
        are_integers = are_whole(numbers) and np.nanmax(abs(numbers)) < _EXACT_INTEGERS
        return [
            int(value) if are_integers and value is not None else value for value in _numbers(source, column)
        ]
    return values if len(types) < 2 else [written(as_cell(value)) or None for value in values]


def _is_numeric(source: TypedTable, column: int) -> bool:
    return source.kinds[column] == Kind.NUMBERS and not np.isinf(source.numbers(column)).any()


def _numbers(source: TypedTable, column: int) -> list[float | None]:
    return [None if math.isnan(number) else number for number in source.numbers(column).tolist()]


def _for_a_sheet(value: Any) -> Any:
    """``value``, or its text if a cell cannot hold it."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None if math.isnan(value) else str(value)
    if isinstance(value, int):
        fits = abs(value) < _EXACT_INTEGERS
    elif isinstance(value, Decimal):
        fits = Decimal(repr(float(value))) == value
    elif isinstance(value, date | time):
        fits = getattr(value, "tzinfo", None) is None and getattr(value, "year", _FIRST_YEAR) >= _FIRST_YEAR
    else:
        fits = value is None or isinstance(value, str | timedelta)
    return value if fits else str(value)
