"""Excel workbooks, read in memory that is in proportion to their filled cells."""

import io
import warnings
import zlib
from collections import Counter
from itertools import islice
from typing import Any, BinaryIO, TypeAlias
from xml.etree.ElementTree import Element, ParseError
from zipfile import BadZipFile, ZipFile

import numpy as np
import openpyxl
from openpyxl.utils import get_column_letter
from openpyxl.worksheet._read_only import ReadOnlyWorksheet
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from permclust.tables import limits
from permclust.tables.cells import parse
from permclust.tables.grid import Cell, Formula, Grid, Row, as_cell, listed
from permclust.tables.table import ReadOptions

#: The filled cells, by line and then by column. Both count from 1.
Cells: TypeAlias = dict[int, dict[int, Cell]]

#: A sheet holds a table if this many of its first rows have a number.
_TABLE_ROWS, _FIRST_ROWS = 4, 100
#: More empty columns than this in a run, which is more than a screenful, end the table.
_WIDEST_GAP = 30


class _Parser(WorkSheetParser):
    """openpyxl's own parser. Its public readers pad each row to the last column, and hide what is hidden."""

    def __init__(self, source: BinaryIO, sheet: ReadOnlyWorksheet) -> None:
        book = sheet.parent
        super().__init__(
            source,
            sheet._shared_strings,
            data_only=True,
            epoch=book.epoch,
            date_formats=book._date_formats,
            timedelta_formats=book._timedelta_formats,
        )

    def parse_cell(self, element: Element) -> tuple[int, Cell]:
        """The cell's column and content."""
        cell: dict[str, Any] = super().parse_cell(element)
        formula = element.find(FORMULA_TAG)
        if formula is not None and cell["value"] is None and cell["data_type"] == "n":
            return cell["column"], Formula(f"={formula.text or ''}")
        return cell["column"], as_cell(cell["value"])


class _SheetGrid(Grid):
    def __init__(self, rows: list[Row], width: int, notes: list[str]) -> None:
        self._rows = rows
        lines = np.array([row.line for row in rows])
        super().__init__(lines, np.full(len(rows), width), for_excel=True, notes=notes)

    def cells(self, index: int) -> list[Cell]:
        return self._rows[index].cells


def workbook_grid(data: bytes, options: ReadOptions) -> Grid:
    """The rows of the chosen sheet, or of the first visible one that holds a table of numbers."""
    notes: list[str] = []
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            limits.check_expanded_size(sum(member.file_size for member in archive.infolist()))
        with warnings.catch_warnings(action="ignore"):  # About styles and extensions, never about values.
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True)
            sheet = _choose(book.worksheets, options.sheet, notes)
            cells = _filled_cells(sheet, options.skip_rows, notes)
    except (BadZipFile, LookupError, TypeError, ParseError, OSError, zlib.error) as error:
        raise ValueError(f"this is not an .xlsx workbook, or it is damaged ({error})") from None

    columns = _table_columns(cells, notes)
    limits.check_shape(len(cells), len(columns))
    rows = [Row(line, [cells[line].get(column, "") for column in columns]) for line in sorted(cells)]
    return _SheetGrid([row for row in rows if row.filled], len(columns), notes)


def _choose(sheets: list[ReadOnlyWorksheet], wanted: str | None, notes: list[str]) -> ReadOnlyWorksheet:
    titles = [sheet.title for sheet in sheets]
    if wanted is None:
        chosen = max(sheets, key=lambda sheet: (_numeric_rows(sheet), sheet.sheet_state == "visible"))
        if others := [repr(title) for title in titles if title != chosen.title]:
            notes.append(f"Read the sheet {chosen.title!r}, and not {listed(others)}; --sheet chooses.")
        return chosen
    if wanted in titles:
        return sheets[titles.index(wanted)]
    if str(wanted).isdecimal() and 1 <= int(wanted) <= len(sheets):
        return sheets[int(wanted) - 1]
    raise ValueError(f"there is no sheet {wanted!r}. The sheets are {listed(titles)}")


def _numeric_rows(sheet: ReadOnlyWorksheet) -> int:
    with sheet._get_source() as source:
        first_rows = islice(_Parser(source, sheet).parse(), _FIRST_ROWS)
        count = sum(any(parse(cell) for _, cell in row) for _, row in first_rows)
    return min(count, _TABLE_ROWS)


def _filled_cells(sheet: ReadOnlyWorksheet, skip_rows: int, notes: list[str]) -> Cells:
    cells: Cells = {}
    with sheet._get_source() as source:
        parser = _Parser(source, sheet)
        for line, row in parser.parse():
            filled = {column: cell for column, cell in row if cell != ""}
            if filled and line > skip_rows:
                cells[line] = filled

    # A cell that is merged downwards belongs to each of its rows.
    last_line = max(cells, default=0)
    for merged in parser.merged_cells.mergeCell if parser.merged_cells else []:
        cell = cells.get(merged.min_row, {}).get(merged.min_col, "")
        for line in range(merged.min_row + 1, min(merged.max_row, last_line) + 1):
            if line in cells:
                cells[line].setdefault(merged.min_col, cell)

    hidden = sum(parser.row_dimensions.get(str(line), {}).get("hidden") in ("1", "true") for line in cells)
    if hidden:
        rows = "1 row that is" if hidden == 1 else f"{hidden:,} rows that are"
        notes.append(f"Included {rows} hidden or filtered out in the workbook.")
    return cells


def _table_columns(cells: Cells, notes: list[str]) -> range:
    """The run of columns that has the most cells."""
    counts = Counter(column for row in cells.values() for column in row)
    if not counts:
        return range(0)
    columns = np.array(sorted(counts))
    runs = np.split(columns, 1 + np.flatnonzero(np.diff(columns) > _WIDEST_GAP))
    fullest = max(runs, key=lambda run: sum(counts[column] for column in run))
    table = range(fullest[0], fullest[-1] + 1)
    if strays := [get_column_letter(column) for column in sorted(counts) if column not in table]:
        notes.append(f"Skipped the cells in column {listed(strays, 8)}, far from the table.")
    return table
