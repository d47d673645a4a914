import gzip

import numpy as np
import openpyxl
import pytest

from permclust.tables import ReadOptions, read_table, write_table
from permclust.tables.records import RecordGrid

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
    assert again.names == ["x", "y", "kind", "cluster"]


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
    monkeypatch.setattr("permclust.tables.grid._BLOCK_CELLS", 1)
    monkeypatch.setattr("permclust.tables.grid._FEWEST_BLOCK_ROWS", 3)
    rows = [f"-{i}.5,${i}.25,k{i % 3}" + ',"a\nb"' * (i % 2) for i in range(10)]
    table = read("x,price,kind,remark\n" + "\n".join(rows), columns=["x,price,kind"])
    write_table(tmp_path / name, table, range(10))
    again = read_table(tmp_path / name, ReadOptions(columns=["x,price,kind,cluster"]))
    assert again.points.tolist() == [[-i - 0.5, i + 0.25, i % 3, i] for i in range(10)]
    assert [row.cell(3) for row in again.rows()] == ["", "a\nb"] * 5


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
    cells = RecordGrid.cells
    monkeypatch.setattr(RecordGrid, "cells", lambda grid, index: made.append(index) or cells(grid, index))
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
