import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import permclust as pc
from permclust import metrics
from permclust._support.labels import as_labels
from permclust.columns import Columns, as_new_rows, as_points, frames
from permclust.columns.points import whole

DAYS = [datetime.date(2020, 1, day) for day in (1, 2, 3)]
HIDDEN = np.ma.masked_equal([[1, 2], [3, -9999]], -9999)


def as_table(data, **options):
    found = whole(frames.typed(data), **options)
    return found.points, Columns.of(found.layout)


@pytest.fixture(params=["pandas", "polars", "pyarrow"])
def frame(request):
    library = pytest.importorskip(request.param)
    return library.table if request.param == "pyarrow" else library.DataFrame


@pytest.mark.parametrize(
    "data",
    [
        [[1, 2], [3, np.nan]],
        [[1, 2], [3, None]],
        [[Decimal(1), 2], [3, pd.NA]],
        HIDDEN,
        list(HIDDEN),
        np.ma.masked_array(np.array([[1, 2], [3, "?"]], dtype=object), HIDDEN.mask),
        pd.DataFrame([[1, 2], [3, None]], dtype="Int64"),
    ],
)
def test_every_kind_of_missing_cell_is_nan_or_refused(data):
    np.testing.assert_array_equal(as_table(data, missing=True)[0], [[1, 2], [3, np.nan]])
    with pytest.raises(ValueError, match='row 1, column 1.*"gower".*"auto"'):
        as_points(data)


def test_infinity_is_not_a_missing_value():
    with pytest.raises(ValueError, match="infinity at row 0, column 1"):
        as_table([[np.nan, np.inf]], missing=True)


@pytest.mark.parametrize(
    "times", [DAYS, [datetime.datetime(2020, 1, 1)] * 3, [datetime.timedelta(1)] * 3, [datetime.time(1)] * 3]
)
@pytest.mark.parametrize("categories", [None, ()])
def test_dates_are_not_numbers(frame, times, categories):
    with pytest.raises(ValueError, match="date or time at row 0, column 'when'"):
        as_table(frame({"a": [1.0, 2.0, 3.0], "when": times}), categories=categories)


def test_frames_of_every_library_give_the_same_table(frame):
    cells = {"size": [1, None, 3], "kind": ["y", "x", None], "sold": [True, None, False], "zone": [7, 2, 7]}
    values, columns = as_table(frame(cells), missing=True, categories=["zone"])
    np.testing.assert_array_equal(values, [[1, 1, 1, 1], [np.nan, 0, np.nan, 0], [3, np.nan, 0, 1]])
    assert columns.names == ("size", "kind", "sold", "zone")
    assert columns.levels == {1: ("x", "y"), 2: ("False", "True"), 3: ("2", "7")}
    new = frame({"zone": [7.0, None], "sold": [False, True], "kind": ["w", "x"], "size": [5, 6]})
    np.testing.assert_array_equal(as_new_rows(new, columns, missing=True), [[5, 2, 0, 1], [6, 0, 1, np.nan]])


def test_a_category_type_makes_numbers_categories():
    table = pd.DataFrame({"code": pd.Categorical([5, 9, 5]), "size": [5, 9, 5]})
    assert as_table(table, categories=())[1].levels == {0: ("5", "9")}


def test_numbers_never_pass_for_categories():
    rows = [[1.5, "a"], [2.5, "b"]]
    assert as_table(rows, categories=())[0].tolist() == [[1.5, 0], [2.5, 1]]
    with pytest.raises(ValueError, match="the text '1.5' at row 0, column 0"):
        as_table(np.array(rows), categories=())
    with pytest.raises(ValueError, match="the text '2,5' at row 1, column 0"):
        as_table([[1.5], ["2,5"]], categories=())


def test_new_rows_are_matched_by_name_or_refused(frame):
    _, columns = as_table(frame({"a": [1, 2], "b": [3, 4]}))
    assert as_new_rows(frame({"day": DAYS[:1], "b": [8], "a": [7]}), columns).tolist() == [[7, 8]]
    assert as_new_rows(pd.Series({"b": 8, "a": 7}), columns).tolist() == [[7, 8]]
    assert as_new_rows([7, 8], columns).tolist() == [[7, 8]]
    with pytest.raises(ValueError, match="no column named 'b', but has 'B'"):
        as_new_rows(frame({"a": [7], "B": [8]}), columns)
    with pytest.raises(ValueError, match="several are named 'a'"):
        as_new_rows(pd.DataFrame([[1, 2, 3]], columns=["a", "b", "a"]), columns)
    with pytest.raises(ValueError, match="3 columns, and need 2"):
        as_new_rows([[1, 2, 3]], columns)


def test_counted_columns_are_matched_too():
    table = pd.DataFrame([[1, 2]])
    assert as_new_rows(table[[1, 0]], as_table(table)[1]).tolist() == [[1, 2]]


def test_a_sparse_matrix_is_tidied_in_a_copy():
    given = sparse.csr_array(([1.0, 2.0, 0.0, 4.0], [2, 2, 1, 0], [0, 4]), shape=(1, 3))
    matrix = metrics.checked(given, "cosine").values
    assert (matrix.indices.tolist(), matrix.data.tolist()) == ([0, 2], [4, 3])
    assert given.indices.tolist() == [2, 2, 1, 0]
    with pytest.raises(ValueError, match="NaN at row 1, column 2"):
        metrics.checked(sparse.coo_matrix([[0, 0, 0], [0, 1, np.nan]]), "cosine")


def test_a_table_that_cannot_fit_is_refused_before_it_is_copied():
    with pytest.raises(MemoryError, match="10,000,000 rows and 1,000,000 columns"):
        as_points(np.broadcast_to(np.int8(1), (10**7, 10**6)))


@pytest.mark.parametrize(
    "labels",
    [
        ["a", "b", np.nan],
        ["a", "b", None],
        [0, 1, np.nan],
        pd.Series(["a", "b", None], dtype="string"),
        pd.Categorical(["a", "b", None]),
        np.ma.masked_equal([0, 1, 2], 2),
    ],
)
def test_a_missing_label_is_refused_by_row(labels):
    with pytest.raises(ValueError, match="missing value or NaN at row 2"):
        pc.silhouette_score([0, 1, 2], labels)
    with pytest.raises(ValueError, match="missing value or NaN at row 2"):
        pc.Problem([0, 1, 2]).score(labels)


def test_minus_one_among_text_labels_leaves_the_row_out():
    numbers, k = as_labels(["b", -1, "a", 3], 4)
    assert (numbers.tolist(), k) == ([2, -1, 1, 0], 3)
