import pytest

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
    with pytest.raises(ValueError, match="line 2, column 'name'"):
        read(TEXT, columns=["name"])


def test_names_that_only_resemble_ids_are_used(read):
    assert read("acid,NO,index,a,a\n1,0.5,3,1,2\n7,0.7,3,5,9\n").used == [0, 1, 2, 3, 4]


def test_a_matrix_keeps_a_column_that_counts(read):
    assert read("0,1,2,3\n1,0,1,2\n2,1,0,1\n3,2,1,0\n", header=False, matrix=True).points.shape == (4, 4)


def test_new_points_take_the_same_columns(read):
    like = read(TEXT)
    assert read("mass,age,height\n61,30,1.55\n", like=like).points.tolist() == [[1.55, 61]]
    assert read("1.55,61\n", like=like).points.tolist() == [[1.55, 61]]
    with pytest.raises(ValueError, match="no column 'height'"):
        read("mass,age\n61,30\n", like=like)
    with pytest.raises(ValueError, match="3 numeric columns"):
        read("1.5,61,4\n", like=like)


def test_serial_dates_are_pointed_out(read):
    assert "'opened' may hold dates" in read("opened,x\n43835,1.5\n44001,2\n").notes[0]
