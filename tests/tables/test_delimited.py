import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from permclust.tables import ReadOptions
from permclust.tables.delimited import delimited_grid


def rows(text, delimiter=","):
    grid = delimited_grid(text, ReadOptions(delimiter=delimiter))
    return [tuple(grid.row(index)) for index in range(len(grid.lines))]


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
