"""Nothing is dropped or misread in silence, early or late in a file."""

import csv
import gzip
import io

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st


def with_row(row, position, n=400):
    rows = [f"p{i},{i * 7 % 13}.5,{i * 5 % 11}.25" for i in range(n)]
    rows.insert(position, row)
    return "\n".join(["name,x,y", *rows]) + "\n"


@pytest.mark.parametrize("position", [0, 1, 8, 350, 400])
@pytest.mark.parametrize(
    "cell", ["1.o", "abc", "inf", "#DIV/0!", "1e999", "1_0", "True", "5%", '"1,5"', "1\0002"]
)
def test_a_bad_cell_is_named(read, cell, position):
    line = position + 2 + (cell == "5%" and position == 0)
    with pytest.raises(ValueError, match=f"line {line}, column 'x'"):
        read(with_row(f"q,{cell},2", position))


@pytest.mark.parametrize("position", [0, 8, 350, 400])
@pytest.mark.parametrize("row", ["q,1,2,3", "q,1", '"q,1,2'])
def test_a_bad_row_is_named(read, row, position):
    with pytest.raises(ValueError, match=rf"line {position + 2}\b"):
        read(with_row(row, position))


@pytest.mark.parametrize("position", [0, 1, 350, 400])
@pytest.mark.parametrize("cell", ["", " ", "NA", "NaN", "n/a", "N/A", "?", "#N/A", "null", "None", "-", "—"])
def test_a_missing_cell_is_nan(read, cell, position):
    points = read(with_row(f"q,{cell},2", position)).points
    assert points.shape == (401, 2)
    assert np.argwhere(np.isnan(points)).tolist() == [[position, 0]]


@pytest.mark.parametrize("position", [0, 8, 400])
@pytest.mark.parametrize("row", ["q,,", "Shop in the north,,", "#7,,", "q,NA,NA", ",?,?"])
def test_a_row_with_no_number_is_kept(read, row, position):
    table = read(with_row(row, position))
    assert np.argwhere(np.isnan(table.points)).tolist() == [[position, 0], [position, 1]]
    assert table.notes == []


@pytest.mark.parametrize(
    ("text", "points"),
    [
        ("NA,NA\n3.5,4\n5,6\n", [[np.nan, np.nan], [3.5, 4], [5, 6]]),
        ("#N/A,2.5\n3.5,4\n5,6\n", [[np.nan, 2.5], [3.5, 4], [5, 6]]),
        ("#1,NA,2.5\n#2,3.5,4\n#3,5,6\n", [[np.nan, 2.5], [3.5, 4], [5, 6]]),
        ("x\n1.5\n\nNA\n3\n", [[1.5], [np.nan], [3]]),
        ("x\ty\n\t2\n1,5\t\n3\t4\n", [[np.nan, 2], [1.5, np.nan], [3, 4]]),
        ("name,Na\np,na\nq,3\n", [[np.nan], [3]]),
        ("x y\n? 2\n1.5 NA\n3 4\n", [[np.nan, 2], [1.5, np.nan], [3, 4]]),
        ("x;y\n$1.200,5;\n;2\n", [[1200.5, np.nan], [np.nan, 2]]),
    ],
)
def test_gaps_do_not_disturb_the_layout(read, text, points):
    np.testing.assert_array_equal(read(text).points, points)


@pytest.mark.parametrize("share", [0.05, 0.3, 0.6])
@pytest.mark.parametrize("seed", range(10))
def test_cells_blanked_at_random(read, seed, share):
    rng = np.random.default_rng(seed)
    X = rng.normal(0, 9, (40, 4)).round(2)
    X[rng.random(X.shape) < share] = np.nan
    rows = [f"p{i}," + ",".join(map(str, row)).replace("nan", "") for i, row in enumerate(X.tolist())]
    np.testing.assert_array_equal(read("\n".join(["name,a,b,c,d", *rows])).points, X)


def test_totals_of_some_columns_are_not_a_point_with_gaps(read):
    with pytest.raises(ValueError, match="line 8 looks like a row of totals"):
        read("x,y\n3,1\n1,2\n4,\n,7\n1,2\n5,3\n14,\n")


def test_labelled_totals_may_add_up_columns_with_gaps(read):
    table = read("name,x,y\na,1.5,\nb,NA,2\nc,4,7\nTotal,5.5,9\nMean,2.75,4.5\n")
    assert (len(table.points), table.notes) == (3, ["Skipped lines 5, 6 as totals: 'Total 5.5 9'."])


def test_a_last_point_rated_average_is_no_total(read):
    assert len(read("x,rating\n1.5,average\n2,good\n7,poor\n3,average\n").points) == 4


def test_a_late_point_between_thousands_is_not_taken_for_a_fraction(read):
    rows = ["950;2"] * 1000
    rows[503] = "1.234;2"
    with pytest.raises(ValueError, match="line 505, column 'x': '1.234' could be"):
        read("\n".join(["x;y", *rows]))


def test_eight_rows_of_three_then_one_of_four(read):
    with pytest.raises(ValueError, match="line 10 has 4 fields"):
        read("a,b,c\n" + "1,2,3\n" * 8 + "1,2,3,4\n")


def test_stray_quotes_do_not_swallow_rows(read):
    rows = [f"{i % 7}.5,note" for i in range(400)]
    rows[300] = rows[305] = '1.5,"big one'
    with pytest.raises(ValueError, match="line 302 opens a quote"):
        read("\n".join(["x,note", *rows]))


def test_a_column_that_starts_late_is_not_dropped(read):
    table = read("x,y\n" + "1.5,\n" * 300 + "2.5,3\n")
    np.testing.assert_array_equal(table.points[-2:], [[1.5, np.nan], [2.5, 3]])


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("1.o,2.5\n3.5,4\n5,6\n", 1),
        ("abc,2.5\n3.5,4\n5,6\n", 1),
        ("#REF!,2.5\n3.5,4\n5,6\n", 1),
        ("2.5\n3.5,4\n5,6\n7,8.5\n", 1),
        ("1.o\n2\n3\n", 1),
        ("x\nabc\n2\n3\n", 2),
        ("x\n2\n3\nabc\n", 4),
        ("id,x\na,abc\nb,2\nc,3\n", 2),
        ("x,y\n1,5,2,5\n3,5,4,5\n", 1),
        ("x,y,name\n1,5,2,a\n1,25,4,b\n", 1),
        ("x y\n1.5 2 7\n3.5 4 8\n", 1),
        ("x,y\n1.5,2,7\n3.5,4,8\n", 1),
    ],
)
def test_a_damaged_point_is_not_taken_for_a_header_or_footer(read, text, line):
    with pytest.raises(ValueError, match=rf"line {line}\b"):
        read(text)


@pytest.mark.parametrize(
    ("text", "option", "options", "points"),
    [
        ('x,y\n"1,234",2\n5,6\n', "--decimal", {"decimal": "."}, [[1234, 2], [5, 6]]),
        ("x;y\n1,234;2\n5;6\n", "--decimal", {"decimal": ","}, [[1.234, 2], [5, 6]]),
        ("x;y\n1.234;2\n950;6\n", "--decimal", {"decimal": ","}, [[1234, 2], [950, 6]]),
        ("my data\n1,5\n2,25\n", "--decimal", {"decimal": ","}, [[1.5], [2.25]]),
        ("x\n1,500\n2,250\n", "--decimal", {"decimal": "."}, [[1500], [2250]]),
        ("1,05\n2,25\n", "--delimiter", {"delimiter": ","}, [[1, 5], [2, 25]]),
        ("0,1,2\n4,9,5\n7,3,3\n", "--header", {"header": True}, [[4, 9, 5], [7, 3, 3]]),
        ("0,1,2\n4,9,5\n", "--no-header", {"header": False}, [[0, 1, 2], [4, 9, 5]]),
        ("x\n3\n1\n4\n1\n5\n14\n", "--skip-footer", {"skip_footer": 1}, [[3], [1], [4], [1], [5]]),
        ("oil,x\nBP,1\nEni,5\nTotal,4\n", "--skip-footer", {"skip_footer": 0}, [[1], [5], [4]]),
        ("x,y\n1.5,l\n2,3\n", "--exclude", {"exclude": ["y"]}, [[1.5], [2]]),
    ],
)
def test_a_doubt_names_the_option_that_settles_it(read, text, option, options, points):
    with pytest.raises(ValueError, match=option):
        read(text)
    assert read(text, **options).points.tolist() == points


def test_skipped_lines_and_choices_are_told(read):
    table = read('Shops\nname,x,y\n,m,%\na,"1,200",5%\nb,2.5,6%\nTotal,"1,202.5",\n\nSource: us\n')
    assert table.points.tolist() == [[1200, 0.05], [2.5, 0.06]]
    for told in ("line 1 ", "line 3 ", "line 6 ", "line 8 ", "percentages"):
        assert told in " ".join(table.notes)
    assert "Line 352 is labelled 'Subtotal'" in read(with_row("Subtotal,1,2", 350)).notes[0]


@pytest.mark.parametrize("text", ["1,2\n1.5,1.8\n5,8\n8,8\n", "0,1\n1,0\n5,5\n", "2001,2005\n1999,2010\n"])
def test_a_first_point_of_small_or_year_like_numbers_is_kept(read, text):
    assert len(read(text).points) == text.count("\n")


@settings(derandomize=True, max_examples=150, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    seed=st.integers(0, 2**32),
    shape=st.tuples(st.sampled_from([4, 7, 40, 150]), st.integers(2, 5)),
    dialect=st.sampled_from([(",", "."), (";", "."), (";", ","), ("\t", "."), ("\t", ","), (" ", ".")]),
    spelling=st.sampled_from(["{!r}", "{:.2f}", "{:.6e}", "{:+.1f}", "{:.0f}"]),
    header=st.sampled_from(["none", "plain", "titled"]),
    name=st.sampled_from([None, "p", "Café d'été ", 'a "b", c; ', "two\nlines ", "=A"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    ending=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    zipped=st.booleans(),
)
def test_tables_written_in_many_forms_read_back(
    read, seed, shape, dialect, spelling, header, name, quoting, ending, encoding, zipped
):
    (delimiter, mark), text = dialect, io.StringIO()
    X = np.random.default_rng(seed).normal(0, 300, shape)
    cells = [[spelling.format(value) for value in row] for row in X.tolist()]
    writer = csv.writer(text, delimiter=delimiter, quoting=quoting, lineterminator=ending)
    if header == "titled":
        writer.writerows([["Measurements"], []])
    if header != "none":
        writer.writerow(["name"] * bool(name) + [f"größe{j}" for j in range(shape[1])])
    for i, row in enumerate(cells):
        writer.writerow([f"{name}{i}"] * bool(name) + [cell.replace(".", mark) for cell in row])
    data = text.getvalue().encode(encoding)
    table = read(gzip.compress(data) if zipped else data)
    np.testing.assert_array_equal(table.points, np.array(cells, dtype=float))
    if name:
        assert table.source.values(0)[-1] == f"{name}{shape[0] - 1}"


def test_a_long_row_at_the_start_of_a_parser_chunk_is_named(read):
    with pytest.raises(ValueError, match=f"line {2**16 + 1} has 11 fields"):
        read(("1.5," * 9 + "2\n") * 2**16 + "1.5," * 10 + "2\n")


@pytest.mark.parametrize(("title", "footer"), [("", ""), ("Report 2024\n\n", "\nSource: us\n")])
def test_one_name_over_decimal_commas_is_one_column(read, title, footer):
    table = read(title + "mass\n1,5\n2,25\n3\n" + footer)
    assert table.points.tolist() == [[1.5], [2.25], [3]]
    assert "--delimiter" in table.notes[0]


@pytest.mark.parametrize("title", ["Sales by shop", "Sales", "# Sales"])
@pytest.mark.parametrize("values", [[1.5, 2.7, 3.1], [15, 27, 31], [1500.5, 2700.5, 3100.5]])
def test_a_year_below_a_lone_cell_may_be_a_name_or_a_point(read, title, values):
    text = "\n".join(map(str, [title, 2023, *values]))
    with pytest.raises(ValueError, match=r"line 2 \('2023'\) could be column names.*--skip-rows 1 --header"):
        read(text)
    named = read(text, skip_rows=1, header=True)
    assert (named.columns, named.points.ravel().tolist()) == (["2023"], values)
    assert read(text, header=True).points.ravel().tolist() == [2023, *values]


def test_a_title_that_splits_like_a_header_does_not_make_a_year_a_point(read):
    with pytest.raises(ValueError, match="line 2 .* could be column names"):
        read("Survey, May 2024\nid,2010\na,8\nb,-48\nc,21\n")


@pytest.mark.parametrize("values", [[2023, 1999, 2005, 2010], [2000, 3750, 3800, 3250], [0, *[1.5] * 12]])
def test_a_first_value_that_is_like_the_others_is_a_point(read, values):
    assert read("\n".join(map(str, ["body mass", *values]))).points.ravel().tolist() == values
