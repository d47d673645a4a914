import gzip
from datetime import date, datetime, time
from decimal import Decimal

import numpy as np
import openpyxl
import pytest

from permclust.tables import ReadOptions, read_table, write_table
from permclust.tables.delimited import TextGrid

TEXT = 'id,x,Cluster\n=1+1,-1.50,a\n007,1e3,"b,\nc"\n'


def test_cells_stay_as_written_and_formulas_stay_text(read, tmp_path):
    assert write_table(tmp_path / "out.csv", read(TEXT), [0, -1]) == "cluster_2"
    expected = 'id,x,Cluster,cluster_2\r\n\'=1+1,-1.50,a,0\r\n007,1e3,"b,\nc",-1\r\n'
    assert (tmp_path / "out.csv").read_bytes() == expected.encode()


def test_a_workbook_holds_text_and_numbers(read, tmp_path):
    write_table(tmp_path / "out.xlsx", read(TEXT), [0, -1])
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert [(cell.value, cell.data_type) for cell in sheet[2]] == [
        ("=1+1", "s"),
        (-1.5, "n"),
        ("a", "s"),
        (0, "n"),
    ]


def test_a_european_excel_file_opens_in_the_same_excel(read, tmp_path):
    write_table(tmp_path / "out.csv", read("é;y\n1,5;2\n".encode("cp1252")), [0])
    assert (tmp_path / "out.csv").read_bytes() == "é;y;cluster\r\n1,5;2;0\r\n".encode("utf-8-sig")


@pytest.mark.parametrize(
    "name", ["out.csv", "out.tsv", "out.csv.gz", "out.xlsx", "out.xlsx.gz", "out.parquet"]
)
def test_the_output_reads_back_as_the_same_points(read, tmp_path, name):
    if name.endswith(".parquet"):
        pytest.importorskip("pyarrow")
    table = read("x,y,kind\n1.5,NA,b\n3,4.25,a\n", columns=["x,y,kind"])
    write_table(tmp_path / name, table, [0, 1])
    again = read_table(tmp_path / name, like=table)
    np.testing.assert_array_equal(again.points, [[1.5, np.nan, 1], [3, 4.25, 0]])
    assert again.layout.names == ["x", "y", "kind", "cluster"]


def test_a_gzipped_workbook_is_a_workbook(read, tmp_path):
    write_table(tmp_path / "out.xlsx.gz", read(TEXT), [0, -1])
    assert gzip.decompress((tmp_path / "out.xlsx.gz").read_bytes()).startswith(b"PK")


@pytest.mark.parametrize("name", ["out.npy", "out.npy.gz", "out.csv.bz2", "out.tar.gz"])
def test_a_format_that_is_not_written_is_refused(read, tmp_path, name):
    with pytest.raises(ValueError, match="ends in .csv"):
        write_table(tmp_path / name, read(TEXT), [0, 1])


@pytest.mark.parametrize("name", ["out.csv", "out.csv.gz", "out.xlsx", "out.parquet"])
def test_blocks_join_up(read, tmp_path, monkeypatch, name):
    if name.endswith(".parquet"):
        pytest.importorskip("pyarrow")
    monkeypatch.setattr("permclust.tables.limits._BLOCK_CELLS", 1)
    monkeypatch.setattr("permclust.tables.limits._FEWEST_BLOCK_ROWS", 3)
    rows = [f"-{i}.5,${i}.25,k{i % 3}" + ',"a\nb"' * (i % 2) for i in range(10)]
    table = read("x,price,kind,remark\n" + "\n".join(rows), columns=["x,price,kind"])
    write_table(tmp_path / name, table, range(10))
    again = read_table(tmp_path / name, ReadOptions(columns=["x,price,kind,cluster"]))
    assert again.points.tolist() == [[-i - 0.5, i + 0.25, i % 3, i] for i in range(10)]
    assert [value or "" for value in again.source.values(3)] == ["", "a\nb"] * 5


@pytest.mark.parametrize("formula", ["-1+2", "-1-2", "-A1", "+A1", "@A1", " =1"])
def test_a_formula_among_bare_numbers_stays_text(read, tmp_path, formula):
    write_table(tmp_path / "out.csv", read(f"x,y\n1.5,-1\n2.5,{formula}\n", exclude=["y"]), [0, 1])
    assert (tmp_path / "out.csv").read_text().splitlines()[1:] == ["1.5,-1,0", f"2.5,'{formula},1"]


@pytest.mark.parametrize("labels", [[0], [0, 1, 2]])
def test_there_must_be_one_label_a_point(read, tmp_path, labels):
    with pytest.raises(ValueError, match=f"size {len(labels)}"):
        write_table(tmp_path / "out.csv", read(TEXT), labels)


def test_no_row_is_made_for_each_point(read, tmp_path, monkeypatch):
    made = []
    cells = TextGrid.row
    monkeypatch.setattr(TextGrid, "row", lambda grid, index: made.append(index) or cells(grid, index))
    rows = [f"{i}.5,{'-' if i == 77 else i % 7},k{i % 3}" for i in range(5000)]
    table = read("x,y,kind\n" + "\n".join(rows), columns=["x,y,kind"])
    write_table(tmp_path / "out.csv", table, [0] * 5000)
    assert np.isnan(table.points).nonzero() == ([77], [1])
    assert len(made) < 500


def test_whole_numbers_with_gaps_keep_their_digits_from_parquet(tmp_path):
    arrow = pytest.importorskip("pyarrow")
    parquet = pytest.importorskip("pyarrow.parquet")
    columns = {"id": [2**60 + 1, None], "n": [None, 3], "name": ["a", None], "x": [1.5, -2.5]}
    parquet.write_table(arrow.table(columns), tmp_path / "in.parquet")
    write_table(tmp_path / "out.csv", read_table(tmp_path / "in.parquet"), [0, 1])
    assert (tmp_path / "out.csv").read_text().splitlines()[1:] == [f"{2**60 + 1},,a,1.5,0", ",3,,-2.5,1"]


def test_parquet_keeps_every_type_and_value(tmp_path):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    columns = {
        "id": [2**60 + 1, None],
        "x": arrow.array([1.5, None], arrow.float32()),
        "day": [date(2024, 1, 5), None],
        "when": arrow.array([1, 2], arrow.timestamp("ns", "UTC")),
        "tags": [["a"], []],
        "record": [{"a": 1}, None],
        "sold": [True, None],
        "price": [Decimal("1.10"), Decimal("2.25")],
        "code": arrow.array([90, 1]).dictionary_encode(),
    }
    parquet.write_table(arrow.table(columns), tmp_path / "in.parquet")
    table = read_table(tmp_path / "in.parquet")
    write_table(tmp_path / "out.parquet", table, [0, 1])
    assert parquet.read_table(tmp_path / "out.parquet").drop("cluster") == parquet.read_table(
        tmp_path / "in.parquet"
    )
    assert read_table(tmp_path / "out.parquet").left_out["code"] == "a category"
    write_table(tmp_path / "out.xlsx", table, [0, 1])
    first = [cell.value for cell in openpyxl.load_workbook(tmp_path / "out.xlsx").active[2]]
    assert first[:3] + first[6:] == [str(2**60 + 1), 1.5, datetime(2024, 1, 5), True, 1.1, 90, 0]


def test_a_workbook_keeps_every_type_and_value(tmp_path):
    rows = [
        ["id", "x", "when", "at", "sold", "code", "remark"],
        [17, 1.5, datetime(2024, 1, 5), time(9, 30), True, "007", " a "],
        [4, "NA", datetime(2024, 1, 5, 10), None, False, "b", "#DIV/0!"],
    ]
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(tmp_path / "in.xlsx")
    table = read_table(tmp_path / "in.xlsx", ReadOptions(columns=["x"]))
    write_table(tmp_path / "out.xlsx", table, [0, 1])
    before, after = (
        openpyxl.load_workbook(tmp_path / name).active["A1:G3"] for name in ("in.xlsx", "out.xlsx")
    )
    described = [
        [(cell.value, type(cell.value), cell.data_type) for row in cells for cell in row]
        for cells in (before, after)
    ]
    assert described[0] == described[1]
    write_table(tmp_path / "out.parquet", table, [0, 1])
    found = pytest.importorskip("pyarrow.parquet").read_table(tmp_path / "out.parquet")
    assert list(map(str, found.schema.types[:5])) == [
        "int64",
        "double",
        "timestamp[us]",
        "time64[us]",
        "bool",
    ]


def test_text_gets_the_types_that_lose_nothing(read, tmp_path):
    table = read(f"id,zip,x\n{2**60 + 1},02800,{0.1 + 0.2}\n,10115,\n")
    write_table(tmp_path / "out.parquet", table, [0, 1])
    found = pytest.importorskip("pyarrow.parquet").read_table(tmp_path / "out.parquet").to_pylist()
    assert found[0] == {"id": 2**60 + 1, "zip": "02800", "x": 0.1 + 0.2, "cluster": 0}
    write_table(tmp_path / "out.xlsx", table, [0, 1])
    assert read_table(tmp_path / "out.xlsx", like=table).points[0, 0] == 0.1 + 0.2


def test_a_cell_too_long_for_a_workbook_is_refused(read, tmp_path):
    with pytest.raises(ValueError, match="line 3, column 'remark' has 40,000 characters"):
        write_table(tmp_path / "out.xlsx", read(f"x,remark\n1.5,a\n2,{'b' * 40_000}\n"), [0, 1])
    assert not (tmp_path / "out.xlsx").exists()


def test_a_delimiter_outside_ascii_stays_within_quotes(read, tmp_path):
    write_table(tmp_path / "out.csv", read('x§name\n1.5§"a§b"\n', delimiter="§"), [0])
    assert (tmp_path / "out.csv").read_text(encoding="utf-8").splitlines()[1] == "1.5,a§b,0"


def test_times_in_nanoseconds_stay_times(tmp_path):
    np.save(tmp_path / "in.npy", np.array([(1.5, "2020-01-05")], dtype=[("x", "f8"), ("day", "M8[ns]")]))
    write_table(tmp_path / "out.csv", read_table(tmp_path / "in.npy"), [0])
    assert (tmp_path / "out.csv").read_text().splitlines()[1] == "1.5,2020-01-05,0"
