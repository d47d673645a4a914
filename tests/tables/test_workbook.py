import io
import tracemalloc
from datetime import date

import numpy as np
import pytest
from openpyxl import Workbook, load_workbook

ROWS = [
    ["name", "opened", "x", "y"],
    ["a", date(2024, 1, 5), 1.234, "2,5"],
    ["b", date(2024, 2, 1), 3, "4,75"],
]


def saved(**sheets):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def test_typed_numbers_are_not_subject_to_the_decimal_mark_of_text(read):
    table = read(saved(data=[[], [None, "Title"], *([None, *row] for row in ROWS)]))
    assert table.points.tolist() == [[1.234, 2.5], [3, 4.75]]
    assert table.lines.tolist() == [4, 5]


def test_other_sheets_are_told_and_can_be_chosen(read):
    book = saved(notes=[["Read me"]], data=ROWS, more=[["z"], [7]])
    assert read(book).notes == ["Read the sheet 'data', and not 'notes', 'more'; --sheet chooses."]
    assert read(book, sheet="more").points.tolist() == [[7]]
    with pytest.raises(ValueError, match="The sheets are notes, data, more"):
        read(book, sheet="less")


def test_a_formula_without_a_value_is_not_an_empty_column(read):
    with pytest.raises(ValueError, match="line 2, column 'y': the formula '=A2'"):
        read(saved(data=[["x", "y"], [1.5, "=A2"], [2.5, "=A3"]]))


@pytest.mark.parametrize("cell", ["#DIV/0!", date(2024, 3, 1), True])
def test_a_bad_cell_is_named(read, cell):
    with pytest.raises(ValueError, match="line 4, column 'x'"):
        read(saved(data=[*ROWS, ["c", None, cell, 1]]))


def edited(rows, edit):
    book = load_workbook(io.BytesIO(saved(data=rows)))
    edit(book.active)
    book.save(file := io.BytesIO())
    return file.getvalue()


def test_an_empty_cell_is_missing(read):
    points = read(saved(data=[*ROWS, ["c", None, None, 1], ["d"]])).points
    np.testing.assert_array_equal(points[2:], [[np.nan, 1], [np.nan, np.nan]])


def test_hidden_rows_are_used_and_counted(read):
    table = read(edited(ROWS, lambda sheet: sheet.row_dimensions.group(2, 3, hidden=True)))
    assert len(table.points) == 2
    assert table.notes == ["Included 2 rows that are hidden or filtered out in the workbook."]


@pytest.mark.parametrize("merges", [[], ["A1:A2", "B1:B2", "C1:D1", "E1:F1"]])
@pytest.mark.parametrize("lower", [["w", "h", "net", "gross"], ["min", "max", "min", "max"]])
def test_a_header_of_two_rows_gives_the_lower_names(read, merges, lower):
    upper = ["name", "age", "Size", None, "Mass", None]
    rows = [upper, [None, None, *lower], ["a", 9, 1.5, 2, 3, 4], ["b", 7, 5, 6, 7, 8]]
    table = read(edited(rows, lambda sheet: [sheet.merge_cells(cells) for cells in merges]))
    assert table.source.header == ["name", "age", *lower]
    assert table.points.tolist() == [[9, 1.5, 2, 3, 4], [7, 5, 6, 7, 8]]


def test_a_cell_merged_downwards_belongs_to_each_row(read):
    book = edited([["dose", "x"], [5, 1.5], [None, 2], [8, 3]], lambda sheet: sheet.merge_cells("A2:A3"))
    assert read(book).points.tolist() == [[5, 1.5], [5, 2], [8, 3]]


@pytest.mark.parametrize("stray", [None, "note", 5])
def test_a_cell_in_the_last_column_costs_no_memory(read, stray):
    def edit(sheet):
        for line in (1, 7, 600):
            sheet.cell(line, 16384, stray).number_format = "0.00"

    book = edited([["x", "y"], *([i + 0.5, 2] for i in range(500))], edit)
    read(book)  # Loads the modules.
    tracemalloc.start()
    table = read(book)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (table.layout.names, len(table.points)) == (["x", "y"], 500)
    assert ("column XFD" in " ".join(table.notes)) == (stray is not None)
    assert peak < 500 * 16384  # An eighth of what padded rows would take.


def test_a_workbook_that_expands_too_far_is_refused(read, monkeypatch):
    monkeypatch.setattr("permclust.tables.limits.MAX_EXPANDED_BYTES", 1000)
    with pytest.raises(ValueError, match="expands to more than the limit"):
        read(saved(data=ROWS))


def test_a_cell_in_the_last_corner_is_skipped(read):
    table = read(edited(ROWS, lambda sheet: sheet.cell(1_048_576, 16_384, "stray")))
    assert (table.points.tolist(), "column XFD" in table.notes[0]) == ([[1.234, 2.5], [3, 4.75]], True)


def test_a_few_codes_that_are_typed_as_text_are_a_category(read):
    book = saved(data=[["x", "rooms"], [1.5, "1"], [2, "2"], [4, "3+"]])
    assert read(book, columns=["x,rooms"]).categories == {"rooms": ["1", "2", "3+"]}
