"""The filled cells of a workbook's sheet, in memory that is in proportion to them.

calamine reads the cells. The sheet's XML is searched for what it does not tell, or would not survive.
"""

import html
import io
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any
from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np
from python_calamine import CalamineWorkbook

from permclust._support.words import listed
from permclust.tables import limits
from permclust.tables.grid import Formula

#: More empty columns than this in a run, which is more than a screenful, end the table.
_WIDEST_GAP = 30
#: calamine fills the rectangle around all the cells, and copies a shared text into each cell that has it.
_BYTES_A_CELL, _MOST_WASTE = 32, 2**27
_ADDRESS = rb"""r\s*=\s*["']%s["'][^>/]*+>"""
_COLUMN, _LINE = re.compile(_ADDRESS % rb"([A-Za-z]+)\d+"), re.compile(_ADDRESS % rb"[A-Za-z]*(\d+)")
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+)(\d+):[A-Z]+(\d+)"')
_HIDDEN = re.compile(rb'row (?=[^>]*hidden="(?:1|true)")[^>]*?\br="(\d+)"')
_NO_VALUE = re.compile(
    rb'<c r="([A-Z]+)(\d+)"(?![^>]*t="str")[^>]*><f[^>]*?(?:/>|>([^<]*)</f>)(?:<v ?/>|<v></v>)?</c>'
)


class Sheet:
    """The sheet with this ``title``, in the workbook that ``data`` holds and ``archive`` has opened.

    Attributes
    ----------
    rows
        By line, the cells of each row that has any, from the table's first column to its last.
    """

    def __init__(self, data: bytes, archive: ZipFile, title: str) -> None:
        self.notes: list[str] = []
        xml = archive.read(_part(archive, title))
        counts = Counter({_position(name): count for name, count in Counter(_COLUMN.findall(xml)).items()})
        columns = self._fullest_run(counts)
        area = (max(counts, default=0) + 1) * max(map(int, _LINE.findall(xml)), default=0)
        waste = _BYTES_A_CELL * (area - counts.total()) + xml.count(b't="s"') * _longest_text(archive)
        is_compact = counts and waste <= max(_MOST_WASTE, len(xml))
        found = _by_calamine(data, title, columns) if is_compact else _by_openpyxl(data, title, columns)
        self.rows = {line: cells for line, cells in found if cells.count(None) < len(cells)}

        for name, line, text in _NO_VALUE.findall(xml) if b"<f" in xml else ():
            if _position(name) in columns:
                cells = self.rows.setdefault(int(line), [None] * len(columns))
                cells[_position(name) - columns.start] = Formula("=" + html.unescape(text.decode()))
        self._fill_down(_MERGED.findall(xml), columns)
        hidden = _HIDDEN.findall(xml) if b"hidden=" in xml else ()
        if count := len(self.rows.keys() & set(map(int, hidden))):
            rows = "1 row that is" if count == 1 else f"{count:,} rows that are"
            self.notes.append(f"Included {rows} hidden or filtered out in the workbook.")

    def _fullest_run(self, counts: Counter[int]) -> range:
        if not counts:
            return range(0)
        columns = np.array(sorted(counts))
        runs = np.split(columns, 1 + np.flatnonzero(np.diff(columns) > _WIDEST_GAP))
        fullest = max(runs, key=lambda run: sum(counts[column] for column in run))
        table = range(fullest[0], fullest[-1] + 1)
        if strays := [column for column in sorted(counts) if column not in table]:
            from openpyxl.utils import get_column_letter

            letters = [get_column_letter(column + 1) for column in strays]
            self.notes.append(f"Skipped the cells in column {listed(letters, 8)}, far from the table.")
        return table

    def _fill_down(self, merges: Iterable[tuple[bytes, bytes, bytes]], columns: range) -> None:
        """A cell that is merged downwards belongs to each of its rows."""
        lines = np.array(sorted(self.rows))
        for name, first, last in merges:
            if int(first) in self.rows and _position(name) in columns:
                column = _position(name) - columns.start
                for line in lines[slice(*lines.searchsorted([int(first), int(last)], "right"))].tolist():
                    if self.rows[line][column] is None:
                        self.rows[line][column] = self.rows[int(first)][column]


def _by_calamine(data: bytes, title: str, columns: range) -> Iterator[tuple[int, list[Any]]]:
    sheet = CalamineWorkbook.from_filelike(io.BytesIO(data)).get_sheet_by_name(title, load_merged_cells=False)
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)
    for line, row in enumerate(rows, 1):
        yield line, row[columns.start : columns.stop] + [None] * min(len(columns), columns.stop - len(row))


def _by_openpyxl(data: bytes, title: str, columns: range) -> Iterator[tuple[int, list[Any]]]:
    """Several times slower, but it streams."""
    import openpyxl

    with warnings.catch_warnings(action="ignore"):  # About styles and extensions, never about values.
        sheet = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)[title]
        sheet.reset_dimensions()
        rows = sheet.iter_rows(min_col=columns.start + 1, max_col=columns.stop or None, values_only=True)
        for line, row in enumerate(rows, 1):
            limits.check_shape(line, len(row))
            yield line, list(row)


def _position(letters: bytes) -> int:
    """Of a column such as AB, from 0."""
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters.upper()[::-1])) - 1


def _part(archive: ZipFile, title: str) -> str:
    """The member of the archive that holds a sheet."""
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    attributes = {sheet.get("name"): sheet.attrib for sheet in sheets}[title]
    link = [value for key, value in attributes.items() if key.endswith("}id")][0]
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = {one.get("Id"): one.attrib["Target"] for one in links}[link]
    return target.lstrip("/") if target.startswith("/") else f"xl/{target}"


def _longest_text(archive: ZipFile) -> int:
    parts = [name for name in archive.namelist() if name.lower().endswith("sharedstrings.xml")]
    return max((len(text) for part in parts for text in archive.read(part).split(b"si>")), default=0)
