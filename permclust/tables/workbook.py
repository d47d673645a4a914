"""Excel workbooks."""

import io
import warnings
import zlib
from datetime import datetime, time
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

import openpyxl

from permclust.tables.cells import parse
from permclust.tables.grid import Cell, Formula, Grid, Row
from permclust.tables.table import ReadOptions


def workbook(data: bytes, options: ReadOptions) -> Grid:
    """The rows of the chosen sheet, or of the first visible one that holds a table of numbers."""
    try:
        with warnings.catch_warnings(action="ignore"):  # About styles and extensions, never about values.
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            title, notes = _choose(book.worksheets, options.sheet)
            rows = _rows(book[title], data)
    except (BadZipFile, KeyError, ParseError, OSError, zlib.error) as error:
        raise ValueError(f"this is not an .xlsx workbook, or it is damaged ({error})") from None
    rows = [row for row in rows if row.line > options.skip_rows and row.filled]
    width = max((row.filled[-1] + 1 for row in rows), default=0)
    left = min((row.filled[0] for row in rows), default=0)
    rows = [Row(row.line, (row.cells + [""] * width)[left:width]) for row in rows]
    return Grid(lambda: iter(rows), for_excel=True, notes=notes)


def _choose(sheets: list[Any], wanted: str | None) -> tuple[str, list[str]]:
    titles = [sheet.title for sheet in sheets]
    for sheet in sheets:
        sheet.reset_dimensions()  # Some programs record a wrong size, which would cut rows off.
    if wanted is not None:
        if wanted in titles:
            return wanted, []
        if wanted.isdecimal() and 1 <= int(wanted) <= len(titles):
            return titles[int(wanted) - 1], []
        raise ValueError(f"there is no sheet {wanted!r}. The sheets are {', '.join(titles)}")
    title = max(
        sheets, key=lambda sheet: (min(_numeric_rows(sheet), 4), sheet.sheet_state == "visible")
    ).title
    others = ", ".join(repr(other) for other in titles if other != title)
    return title, [f"Read the sheet {title!r}, and not {others}; --sheet chooses."] if others else []


def _numeric_rows(sheet: Any) -> int:
    return sum(any(parse(_cell(v)) for v in row) for row in sheet.iter_rows(max_row=100, values_only=True))


def _rows(sheet: Any, data: bytes) -> list[Row]:
    rows, unsaved = [], set()
    for line, cells in enumerate(sheet.iter_rows(), 1):
        rows.append(Row(line, [_cell(cell.value) for cell in cells]))
        unsaved |= {(line, i) for i, c in enumerate(cells) if c.value is None and c.data_type == "n"}
    if unsaved:  # A formula that no spreadsheet has computed reads as an empty cell.
        source = openpyxl.load_workbook(io.BytesIO(data), read_only=True)[sheet.title]
        source.reset_dimensions()
        for line, values in enumerate(source.iter_rows(values_only=True), 1):
            for column, value in enumerate(values):
                if value is not None and (line, column) in unsaved:
                    rows[line - 1].cells[column] = Formula(getattr(value, "text", value))
    return rows


def _cell(value: Any) -> Cell:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return float(value) if isinstance(value, float) or abs(value) < 2**53 else str(value)
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return "" if value is None else str(value)
