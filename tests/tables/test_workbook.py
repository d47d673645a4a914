import io
from datetime import date

import pytest
from openpyxl import Workbook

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
    assert table.rows()[0] == (4, ["a", "2024-01-05", 1.234, "2,5"])


def test_other_sheets_are_told_and_can_be_chosen(read):
    book = saved(notes=[["Read me"]], data=ROWS, more=[["z"], [7]])
    assert read(book).notes == ["Read the sheet 'data', and not 'notes', 'more'; --sheet chooses."]
    assert read(book, sheet="more").points.tolist() == [[7]]
    with pytest.raises(ValueError, match="The sheets are notes, data, more"):
        read(book, sheet="less")


def test_a_formula_without_a_value_is_not_an_empty_column(read):
    with pytest.raises(ValueError, match="line 2, column 'y': the formula '=A2'"):
        read(saved(data=[["x", "y"], [1.5, "=A2"], [2.5, "=A3"]]))


@pytest.mark.parametrize("cell", [None, "#DIV/0!", date(2024, 3, 1), True])
def test_a_bad_cell_is_named(read, cell):
    with pytest.raises(ValueError, match="line 4, column 'x'"):
        read(saved(data=[*ROWS, ["c", None, cell, 1]]))
