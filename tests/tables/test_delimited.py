import csv
import io
from itertools import zip_longest

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from permclust.tables import ReadOptions
from permclust.tables.delimited import TextGrid


def rows(text, delimiter=","):
    grid = TextGrid(text.encode(), ReadOptions(delimiter=delimiter))
    found = [tuple(grid.row(index)) for index in range(len(grid.lines))]
    assert grid.widths.tolist() == [len(cells) for _, cells in found]
    if found:
        columns = grid.columns(np.arange(len(found)), range(grid.widths.max()))
        assert columns == [list(cells) for cells in zip_longest(*(cells for _, cells in found), fillvalue="")]
    return found


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    table=st.lists(st.lists(st.text('a1é ,;|^]\\#"\t\n', max_size=5), min_size=1, max_size=4), max_size=4),
    delimiter=st.sampled_from(",;|^]\\#\t"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_cells_and_lines_are_those_that_the_csv_module_wrote(table, delimiter, quoting):
    text, expected = io.StringIO(), []
    for cells in table:
        expected.append((1 + text.getvalue().count("\n"), [*cells, "end"]))
        csv.writer(text, delimiter=delimiter, quoting=quoting, lineterminator="\n").writerow([*cells, "end"])
    assert rows(text.getvalue(), delimiter) == expected


@pytest.mark.parametrize(
    ("line", "cells"),
    [
        ('5" disk,3" nail,1', ['5" disk', '3" nail', "1"]),
        ('the "big" one,1', ['the "big" one', "1"]),
        ('"big" one,1', ["big one", "1"]),
        ('1, "a, b",   "c"', ["1", "a, b", "c"]),
        ('"","""",1', ["", '"', "1"]),
    ],
)
def test_quotes_as_people_type_them(line, cells):
    [(_, found)] = rows(line)
    assert [cell.strip() for cell in found] == cells


@pytest.mark.parametrize("last", ['2,"open', '2,"open\n', '2,"open""\n3,b', '2,"open\n3,"b"\n'])
def test_an_open_quote_is_named_below_a_line_break_in_quotes(last):
    with pytest.raises(ValueError, match="line 3 opens a quote"):
        rows('1,"two\nlines"\n' + last)


@settings(derandomize=True, max_examples=500, deadline=None)
@given(text=st.text('a,"\n', max_size=14))
def test_any_quotes_split_as_in_the_csv_module_or_are_refused(text):
    try:
        found = [cells for _, cells in rows(text)]
    except ValueError as error:
        assert "opens a quote" in str(error)
        with pytest.raises(csv.Error):
            list(csv.reader(io.StringIO(text), strict=True))
    else:
        assert found == [cells for cells in csv.reader(io.StringIO(text)) if "".join(cells).strip()]


def test_quotes_may_span_the_windows_that_are_scanned(monkeypatch):
    text = 'a,"b,\n,,,,,,c",d\n"e,",f\n' * 5
    expected = rows(text)
    monkeypatch.setattr("permclust.tables.records._WINDOW", 4)
    assert rows(text) == expected
