import gzip
import io
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from permclust.tables import read_table


def lines(X, sep=",", before="", after="", mark="."):
    return "".join(
        before.format(i=i, j=i + 1) + sep.join(map(str, row)).replace(".", mark) + after + "\n"
        for i, row in enumerate(X.tolist())
    )


def clean(X):
    return "x,y\n" + lines(X)


FORMS = {
    "clean": clean,
    "semicolons": lambda X: "x;y\n" + lines(X, ";", mark=","),
    "semicolons, no header": lambda X: lines(X, ";", mark=","),
    "quoted decimal commas": lambda X: "x,y\n" + lines(X, '","', '"', '"', mark=","),
    "tabs": lambda X: "x\ty\n" + lines(X, "\t"),
    "tabs, decimal commas": lambda X: lines(X, "\t", mark=","),
    "bars": lambda X: "x|y\n" + lines(X, "|"),
    "spaces": lambda X: "x y\n" + lines(X, " "),
    "spaces, decimal commas": lambda X: "x y\n" + lines(X, " ", mark=","),
    "aligned": lambda X: "       x        y\n" + "".join(f"{x:8} {y:8}  \n" for x, y in X.tolist()),
    "comma and space": lambda X: "x, y\n" + lines(X, ", "),
    "no header": lines,
    "title": lambda X: "Survey of 2024\n" + clean(X),
    "title with a comma": lambda X: "Survey, May 2024\n\n" + clean(X),
    "padded title": lambda X: "Survey,\n,\n" + clean(X),
    "title, no header": lambda X: "Survey of 2024\n" + lines(X),
    "title over spaces": lambda X: "Survey of 2024\nx y\n" + lines(X, " "),
    "export details": lambda X: "Exported:,2024-05-01\nRows:,12\n\n" + clean(X),
    "sep line": lambda X: "sep=;\nx;y\n" + lines(X, ";"),
    "blank rows": lambda X: "\nx,y\n" + lines(X[:3]) + "\n,\n  \n" + lines(X[3:]) + ",\n,\n\n",
    "units": lambda X: "x,y\ncm,kg\n" + lines(X),
    "group names": lambda X: "Size,Size\n" + clean(X),
    "byte-order mark": lambda X: "\ufeff" + lines(X),
    "Windows-1252": lambda X: ("name,x,y\n" + lines(X, before="Café {i},")).encode("cp1252"),
    "UTF-16": lambda X: clean(X).replace(",", "\t").encode("utf-16"),
    "Windows line ends": lambda X: clean(X).replace("\n", "\r\n"),
    "Mac line ends": lambda X: clean(X).replace("\n", "\r"),
    "text id": lambda X: "id,x,y\n" + lines(X, before="p{i},"),
    "text id, no header": lambda X: lines(X, before="p{i},"),
    "names with spaces": lambda X: "name,x,y\n" + lines(X, before="Shop number {i} north,"),
    "names with commas": lambda X: "name;x;y\n" + lines(X, ";", before="Smith, J{i};", mark=","),
    "phrases, semicolons": lambda X: (
        "name;x;y\n" + lines(X, ";", before="Shop no {i} of the north;", mark=",")
    ),
    "phrases, tabs": lambda X: lines(X, "\t", before="Smith, John, Jr {i}\t"),
    "lists in a cell": lambda X: "tags,x,y\n" + lines(X, before="red;big,"),
    "id with a hash": lambda X: "id,x,y\n" + lines(X, before="#{i},"),
    "numeric id": lambda X: "id,x,y\n" + lines(X, before="{j},"),
    "counter, no header": lambda X: lines(X, before="{j},"),
    "dates": lambda X: "when,x,y\n" + lines(X, before="2024-01-05 10:30:00,"),
    "line break in quotes": lambda X: "name,x,y\n" + lines(X, before='"first\nsecond {i}",'),
    "header behind #": lambda X: "# made today\n# x,y\n" + lines(X),
    "comment with a number": lambda X: "name,x,y\n# moved, 2024, 5\n" + lines(X, before="p{i},"),
    "header behind #, spaces": lambda X: "# x y\n" + lines(X, " "),
    "comment in the middle": lambda X: "x,y\n" + lines(X[:4]) + "# day 2\n" + lines(X[4:]),
    "title, ids with a hash": lambda X: "Report 2024\nid;x;y\n" + lines(X, ";", before="#{i};"),
    "separator at the end": lambda X: "x,y,\n" + lines(X, after=","),
    "separator at the end of points": lambda X: "x,y\n" + lines(X, after=","),
    "pandas": lambda X: pd.DataFrame(X, columns=["x", "y"]).to_csv(),
    "pandas, default names": lambda X: pd.DataFrame(X).to_csv(),
    "pandas, default names, no index": lambda X: pd.DataFrame(X).to_csv(index=False),
    "pandas, shuffled index": lambda X: pd.DataFrame(X, index=-7 * np.arange(len(X))).to_csv(),
    "R write.csv": lambda X: '"","x","y"\n' + lines(X, before='"{j}",'),
    "R write.table": lambda X: '"x" "y"\n' + lines(X, " ", before='"{j}" '),
    "R write.table, footer": lambda X: '"x","y"\n' + lines(X, before='"{j}",') + "# the end\n",
    "years": lambda X: "country,2019,2020\n" + lines(X, before="c{i},"),
    "footer": lambda X: clean(X) + "\nSource: our survey\n",
    "totals": lambda X: "id,x,y\n" + lines(X, before="p{i},") + lines(X.sum(0)[None], before="Total,"),
    "gzip": lambda X: gzip.compress(clean(X).encode()),
}


@pytest.mark.parametrize("n", [9, 300])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_clean_points(read, form, n):
    X = np.random.default_rng(n).normal(3, 9, (n, 2)).round(2)
    table = read(FORMS[form](X))
    np.testing.assert_array_equal(table.points, X)
    assert len(table.lines) == n


@pytest.mark.parametrize(
    "text", ["1\n2\n3\n4\n", "x\n1\n2\n3\n4\n", "My results\nx\n1\n2\n3\n4", "body mass\n1\n2\n3\n4\n"]
)
def test_a_single_column_is_used_even_if_it_counts(read, text):
    assert read(text).points.tolist() == [[1], [2], [3], [4]]


def test_plain_numbers_are_read_in_blocks_and_exactly(read, monkeypatch):
    monkeypatch.setattr("permclust.tables.spelt.Spelt._as_numbers", None)
    monkeypatch.setattr("permclust.tables.limits._BLOCK_CELLS", 300)
    X = np.random.default_rng(0).normal(size=(2000, 3)) * 10.0 ** np.array([-20, 0, 20])
    np.testing.assert_array_equal(read("id,a,b,c\n" + lines(X, before='"p{i}",')).points, X)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_names_survive_each_encoding(read, encoding):
    assert read("Größe,prix €\n1.5,2\n3,4\n".encode(encoding)).columns == ["Größe", "prix €"]


def test_overrides(read):
    table = read("рост:вес\n1.5:2\n3:4\n".encode("cp1251"), encoding="cp1251", delimiter=":")
    assert table.columns == ["рост", "вес"]
    with pytest.raises(ValueError, match="--encoding klingon"):
        read("1,2", encoding="klingon")


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"1.5 2\n3 4\n")))
    assert read_table("-").points.tolist() == [[1.5, 2], [3, 4]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no rows"),
        (b"x,y\n", "no rows of points"),
        (gzip.compress(b"1,2\n" * 99, mtime=0)[:-9], "ended before"),
        (b"PK\x03\x04junk", "damaged"),
        (b"\xd0\xcf\x11\xe0junk", "old .xls"),
        (bytes(range(256)), "--encoding"),
    ],
)
def test_a_file_with_no_table_is_refused_by_name(read, content, message):
    with pytest.raises(ValueError, match=f"data: .*{message}"):
        read(content)


def test_npy(read):
    def saved(array):
        np.save(file := io.BytesIO(), array)
        return file.getvalue()

    assert read(saved(np.array([[1, 2], [3, 5]], dtype=np.int8))).points.tolist() == [[1, 2], [3, 5]]
    assert read(saved(np.array([1.5, 2]))).points.tolist() == [[1.5], [2]]
    assert read(saved(np.array([(1, 2.5)], dtype=[("a", int), ("b", float)]))).columns == ["a", "b"]
    np.testing.assert_array_equal(read(saved(np.array([1, np.nan]))).points, [[1], [np.nan]])
    with pytest.raises(ValueError, match="line 2, column 'column 1' holds infinity"):
        read(saved(np.array([1, np.inf])))
    with pytest.raises(ValueError, match="allow_pickle"):
        read(saved(np.array([{}])))


ARFF = """% A comment
@RELATION shops
@ATTRIBUTE name string
@ATTRIBUTE 'floor area' REAL
@attribute\tstaff\tinteger [0,9]
@attribute opened date "yyyy-MM-dd"
@attribute kind {0,1}
@DATA
'a, b',1.5,2.5,2020-01-01,0
% Another
{0 c,1 3,3 2020-01-02,4 1}
"""


def test_arff(read):
    table = read(ARFF)
    assert table.points.tolist() == [[1.5, 2.5], [3, 0]]
    assert table.columns == ["floor area", "staff"]
    assert table.left_out["kind"] == "a category"
    assert np.isnan(read(ARFF + "d,?,1,2020-01-03,1\n").points[2, 0])
    assert read(ARFF, columns=["kind"]).categories == {"kind": ["0", "1"]}


@pytest.mark.parametrize(
    "row", ["1.5  2  x", "1.5,2,x,", "1.5, 2, x % it's fine", "1.5\t2\t'x'", '1.5,2,"x"', "{0 1.5, 1 2}"]
)
def test_arff_as_it_is_written(read, row):
    text = f"@relation r\n@attribute a real\n@attribute b numeric % cm\n@attribute c{{x,y}}\n@data\n{row}\n"
    table = read(text, columns=["a,b,c"])
    assert (table.points.tolist(), table.categories) == ([[1.5, 2, 0]], {"c": ["x"]})


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("d,1", "line 12 has 2 values for 5"),
        ("d,1,1,2020-01-03,1,{5}", "line 12 has an instance weight"),
        ("{1 3}, {5}", "line 12 has an instance weight"),
        ("{9 3}", "line 12 is not a valid sparse"),
        ("d,1.o,1,2020-01-03,1", "line 12, column 'floor area'"),
    ],
)
def test_bad_arff_is_named(read, row, message):
    with pytest.raises(ValueError, match=message):
        read(ARFF + row)


def test_the_attributes_of_a_wide_arff_do_not_count_as_rows(read, monkeypatch):
    monkeypatch.setattr("permclust.tables.limits.MAX_CELLS", 200)
    attributes = "".join(f"@attribute a{i} real\n" for i in range(50))
    assert read(f"@relation r\n{attributes}@data\n{{3 1.5}}\n{{7 2.5}}\n").points.shape == (2, 50)


def test_parquet(read):
    pytest.importorskip("pyarrow")
    frame = pd.DataFrame(
        {
            "x": [1.5, None, 3],
            "n": pd.array([4, 2, None], dtype="Int64"),
            "price": [Decimal("1.250"), Decimal("2.125"), None],
            "kind": pd.Categorical(["b", None, "a"]),
            "when": pd.to_datetime(["2024-01-05"] * 3),
        },
        index=[7, 3, 9],
    )
    table = read(frame.to_parquet())
    np.testing.assert_array_equal(table.points, [[1.5, 4, 1.25], [np.nan, 2, 2.125], [3, np.nan, np.nan]])
    assert table.left_out == {"kind": "a category", "when": "dates", "__index_level_0__": "an index"}
    assert read(frame.to_parquet(), columns=["kind"]).categories == {"kind": ["a", "b"]}
    with pytest.raises(ValueError, match="damaged"):
        read(frame.to_parquet()[:-20])


def test_parquet_without_its_library(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(ValueError, match=r"permclust\[parquet\]"):
        read(b"PAR1\x15\x04")


@pytest.mark.parametrize(
    ("limit", "content", "message"),
    [
        ("MAX_FILE_BYTES", "1.5,2\n" * 20, "larger than the limit"),
        ("MAX_EXPANDED_BYTES", gzip.compress(b"1.5,2\n" * 20, mtime=0), "expands to more than the limit"),
        ("MAX_ROWS", "1.5,2\n" * 101, "101 rows, and the limit is 100"),
        ("MAX_COLUMNS", "1.5," * 100 + "2", "101 columns, and the limit is 100"),
        ("MAX_CELLS", "1.5,2\n" * 51, "102 cells, and the limit is 100"),
    ],
)
def test_limits(read, monkeypatch, limit, content, message):
    monkeypatch.setattr(f"permclust.tables.limits.{limit}", 100)
    with pytest.raises(ValueError, match=f"data: .*{message}"):
        read(content)


def test_utf8_is_never_taken_for_windows_1252(read):
    rows = "".join(f"Adelie,Torgersen,−{i}.5,female\n" for i in range(14))
    assert read("species,island,price,sex\n" + rows).points[:2].tolist() == [[-0.5], [-1.5]]


def test_a_wide_table(read):
    X = np.random.default_rng(0).normal(size=(3, 2000))
    np.testing.assert_array_equal(read(pd.DataFrame(X).add_prefix("g").to_csv()).points, X)
