import dataclasses
import json

import numpy as np
import pytest

from permclust.tables import Layout

TEXT = """CustomerID,name,rank,height,mass,cluster,spare
17,a,1,1.5,60,0,
4,b,2,1.6,70,1,
9,c,3,1.7,65,1,
30,d,4,1.9,80,0,
"""


def test_every_column_is_accounted_for(read):
    table = read(TEXT)
    assert table.columns == ["height", "mass"]
    assert table.left_out == {
        "CustomerID": "an id",
        "name": "text",
        "rank": "counts the rows",
        "cluster": "labels",
        "spare": "empty",
    }


def test_chosen_columns_override_the_guesses(read):
    assert read(TEXT, columns=["Mass,3"]).points[0].tolist() == [60, 1]
    assert read(TEXT, exclude=["mass"]).columns == ["height"]
    with pytest.raises(ValueError, match="no column 'age'. The columns are CustomerID, name"):
        read(TEXT, columns=["age"])


def test_a_chosen_column_of_text_is_a_category(read):
    table = read("sex,x\nmale,1.5\n female ,2\nNA,3\nNone,4\n,5\n", columns=["x", "sex"])
    assert table.categories == {"sex": ["None", "female", "male"]}
    np.testing.assert_array_equal(table.points.T, [[1.5, 2, 3, 4, 5], [2, 1, np.nan, 0, np.nan]])


def test_a_table_of_categories_alone(read):
    text = "Survey\ncolour;size\nred;very big\nblue;small\nred;small\n"
    assert read(text, columns=["colour,size"]).points.tolist() == [[1, 1], [0, 0], [1, 0]]
    with pytest.raises(ValueError, match=r"colour \(text\), size \(text\). Choose some with --columns"):
        read(text)
    like = read("red,big\nblue,small\n", columns=["1,2"], header=False)
    assert read("blue,big\nred,big\n", like=like).points.tolist() == [[0, 0], [1, 0]]


def test_a_stored_layout_gives_the_same_codes(read):
    first = read("kind,x,y\nb,1.5,1\nd,2,7\n", columns=["kind,x"])
    like = Layout(**json.loads(json.dumps(dataclasses.asdict(first.layout))))
    new = read("X,Kind\n3,d\n4,a\n,b\n", like=like)
    np.testing.assert_array_equal(new.points, [[1, 3], [2, 4], [0, np.nan]])
    assert new.categories == {"Kind": ["b", "d", "a"]}
    assert like == first.layout
    assert read("d,3.5\n", like=like).points.tolist() == [[1, 3.5]]
    np.testing.assert_array_equal(read("kind,x\nd,\n", like=like).points, [[1, np.nan]])
    with pytest.raises(ValueError, match="line 2, column 'x'"):
        read("kind,x\nd,tall\n", like=like)


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("IDNumber", "842302 8510426 855133 842302", "an id"),
        ("userid", "7 3 9 3", "an id"),
        ("patient_id", "17 17b 4 NA", "an id"),
        ("Account No.", "40012 51177 40013 99120", "an id"),
        ("postcode", "2800 10115 80331 2800", "a postcode"),
        ("ZIP Code", "02800 10115 80331-1234 02800", "a postcode"),
        ("area", "10115 02800 NA 80331", "a code"),
        ("Home phone", "5551234567 5559876543 555-1234 5550001111", "a phone number"),
        ("reach", "+4915112345678 +4915187654321 +441511112222 NA", "a code"),
        ("Start date", "45294 45303 45312 45000", "dates"),
        ("NO2", "31 17 45 22", None),
        ("paid", "31000 17000 45000 22000", None),
        ("phone", "0 1 1 0", None),
        ("hour", "07 09 13 23", None),
        ("cell number", "120 4500 87 31000", None),
        ("population", "1411750000 1380004385 1200000000 1100000001", None),
    ],
)
def test_numbers_that_are_not_quantities(read, name, cells, reason):
    table = read(f"x,{name}\n" + "".join(f"1.5,{cell}\n" for cell in cells.split()))
    assert table.left_out.get(name) == reason


def test_other_columns_that_are_left_out(read):
    table = read("x,mass,\n1.5,5 kg,\n2,7.5 kg,99\n3,6 kg,\n")
    assert table.left_out == {"mass": "numbers with a unit", "column 3": "stray cells"}


def test_names_that_only_resemble_ids_are_used(read):
    assert read("acid,NO,index,a,a\n1,0.5,3,1,2\n7,0.7,3,5,9\n").layout.used == [0, 1, 2, 3, 4]


def test_a_matrix_keeps_a_column_that_counts(read):
    assert read("0,1,2,3\n1,0,1,2\n2,1,0,1\n3,2,1,0\n", header=False, matrix=True).points.shape == (4, 4)


def test_new_points_take_the_same_columns(read):
    like = read(TEXT)
    assert read("mass,age,height\n61,30,1.55\n", like=like).points.tolist() == [[1.55, 61]]
    assert read("1.55,61\n", like=like).points.tolist() == [[1.55, 61]]
    with pytest.raises(ValueError, match="no column named 'height'"):
        read("mass,age\n61,30\n", like=like)
    with pytest.raises(ValueError, match="3 columns, and need 2"):
        read("1.5,61,4\n", like=like)


def test_serial_dates_are_pointed_out(read):
    assert "'opened' may hold dates" in read("opened,x\n43835,1.5\n44001,2\n").notes[0]
