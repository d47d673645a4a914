import gzip

import numpy as np
import openpyxl
import pytest

from permclust.tables import read_table, write_table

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
