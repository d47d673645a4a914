"""Excel workbooks: chooses the sheet, and presents its cells as a grid."""

import io
import zlib
from collections.abc import Sequence
from itertools import islice, zip_longest
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

import numpy as np
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from permclust._support.archives import unpacked_size
from permclust._support.arrays import Floats, Ints
from permclust._support.words import listed
from permclust.tables import limits
from permclust.tables.cells import parse
from permclust.tables.grid import Grid, Row, as_cell
from permclust.tables.sheet import Sheet
from permclust.tables.table import ReadOptions

#: A sheet holds a table if this many of its first rows have a number.
_TABLE_ROWS, _FIRST_ROWS = 4, 100


class Error(str):
    """A cell such as #DIV/0!."""


class SheetGrid(Grid):
    """The rows of the chosen sheet, or of the first visible one that holds a table of numbers."""

    def __init__(self, data: bytes, options: ReadOptions) -> None:
        try:
            sheet, notes = _chosen_sheet(data, options.sheet)
        except (BadZipFile, CalamineError, LookupError, TypeError, ParseError, OSError, zlib.error) as error:
            raise ValueError(f"this is not an .xlsx workbook, or it is damaged ({error})") from None
        rows = sheet.rows
        lines = [
            line for line in sorted(rows) if line > options.skip_rows and any(map(_is_filled, rows[line]))
        ]
        self._columns = [_with_errors(cells) for cells in zip_longest(*map(rows.__getitem__, lines))]
        super().__init__(np.array(lines), np.full(len(lines), len(self._columns)), notes=notes + sheet.notes)

    def row(self, index: int) -> Row:
        return Row(int(self.lines[index]), [as_cell(cells[index]) for cells in self._columns])

    def columns(self, rows: Ints, wanted: Sequence[int]) -> list[list[Any]]:
        return [self._columns[column][rows].tolist() for column in wanted]

    def containing(self, text: str) -> list[int]:
        columns = [
            cells for cells in self._columns if any(issubclass(one, str) for one in set(map(type, cells)))
        ]
        return sorted(
            {i for cells in columns for i, cell in enumerate(cells) if isinstance(cell, str) and text in cell}
        )

    def plain_numbers(self, rows: Ints, wanted: Sequence[int], mark: str) -> dict[int, Floats]:
        columns = {column: self._columns[column][rows] for column in wanted}
        plain = {float, int, type(None)}
        return {
            column: cells.astype(np.float64)
            for column, cells in columns.items()
            if set(map(type, cells)) <= plain
        }


def _chosen_sheet(data: bytes, wanted: str | None) -> tuple[Sheet, list[str]]:
    archive = ZipFile(io.BytesIO(data))
    limits.check_expanded_size(unpacked_size(archive))
    if damaged := archive.testzip():  # calamine does not hold a member to its stated size.
        raise BadZipFile(damaged)
    about = CalamineWorkbook.from_filelike(io.BytesIO(data)).sheets_metadata
    is_hidden = {
        one.name: one.visible != SheetVisibleEnum.Visible
        for one in about
        if one.typ == SheetTypeEnum.WorkSheet
    }
    titles = list(is_hidden)
    if wanted in titles:
        return Sheet(data, archive, str(wanted)), []
    if str(wanted).isdecimal() and 1 <= int(str(wanted)) <= len(titles):
        return Sheet(data, archive, titles[int(str(wanted)) - 1]), []
    if wanted is not None:
        raise ValueError(f"there is no sheet {wanted!r}. The sheets are {listed(titles)}")

    sheets, numeric_rows = {}, {}
    for title in sorted(titles, key=is_hidden.__getitem__):
        sheets[title] = Sheet(data, archive, title)
        first_rows = islice(sheets[title].rows.values(), _FIRST_ROWS)
        numeric_rows[title] = sum(any(parse(as_cell(cell)) for cell in row) for row in first_rows)
        if numeric_rows[title] >= _TABLE_ROWS:
            break
    chosen = max(sheets, key=numeric_rows.__getitem__)
    others = listed([repr(title) for title in titles if title != chosen])
    return sheets[chosen], [f"Read the sheet {chosen!r}, and not {others}; --sheet chooses."] * bool(others)


def _is_filled(cell: Any) -> bool:
    return as_cell(cell) != ""


def _with_errors(cells: tuple[Any, ...]) -> Any:
    if CellError in set(map(type, cells)):
        cells = tuple(Error(cell.value) if isinstance(cell, CellError) else cell for cell in cells)
    return np.fromiter(cells, dtype=object, count=len(cells))
