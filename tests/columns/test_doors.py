"""The estimator and the command agree on what each column is."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import permclust as pc
from permclust.cli.app import app
from permclust.tables import ReadOptions, read_table

pytest.importorskip("pyarrow")
N = 60
GROUPS = np.arange(N) % 3


@pytest.fixture
def frame():
    noise = np.random.default_rng(0).normal(size=(N, 2))
    return pd.DataFrame(noise + 12 * np.eye(3)[GROUPS, :2], columns=["height", "mass"])


def command(*words):
    ended = CliRunner().invoke(app, [*map(str, words), "--json"])
    assert ended.exit_code == 0, ended.output
    return json.loads(ended.stdout)


def stored(frame, tmp_path, name="table.parquet"):
    frame.to_parquet(tmp_path / name) if name.endswith("parquet") else frame.to_csv(
        tmp_path / name, index=False
    )
    return tmp_path / name


@pytest.mark.parametrize("name", ["table.csv", "table.parquet"])
@pytest.mark.parametrize(
    "column", ["id", "account_no", "orderNumber", "customer_key", "ACCOUNTNO", "rownames", "name", "opened"]
)
def test_what_names_a_row_is_left_out_by_both(frame, tmp_path, column, name):
    cells = {"name": [f"shop {i}" for i in range(N)], "opened": pd.date_range("2020-01-01", periods=N)}
    table = frame.copy()
    table.insert(0, column, cells.get(column, 37 * np.arange(N) ** 2))
    model, found = pc.PermutationClustering().fit(table), command("cluster", stored(table, tmp_path, name))
    assert model.labels_.tolist() == found["labels"] == pc.PermutationClustering().fit(frame).labels_.tolist()
    assert list(found["left_out"]) == [column]
    assert f"Left out {column!r}" in model.result_.notes[0]
    assert model.feature_names_in_.tolist() == list(table)
    assert np.isnan(model.cluster_centers_).all(axis=0).tolist() == [True, False, False]
    for new in (table, frame[["mass", "height"]], table.to_numpy()):
        np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).predict(new), model.labels_)


@pytest.mark.parametrize("name", [None, "station"])
def test_an_index_of_pandas_is_no_measurement(frame, tmp_path, name):
    import pyarrow as pa

    frame.index = pd.Index(np.random.default_rng(1).normal(0, 999, N), name=name)
    assert read_table(stored(frame, tmp_path)).left_out == {name or "__index_level_0__": "an index"}
    table = pa.Table.from_pandas(frame)
    assert "(an index)" in pc.PermutationClustering().fit(table).result_.notes[0]
    assert pc.Problem(table).columns.names == ("height", "mass")


@pytest.mark.parametrize("names", [["lon", "lat"], ["pickup_longitude", "pickup_latitude"]])
def test_places_are_recognised_by_both_in_either_order(tmp_path, names):
    noise = np.random.default_rng(0).uniform(-1, 1, (N, 2))
    table = pd.DataFrame(
        {names[0]: (360 + noise[:, 0] + 70 * GROUPS) % 360 - 180, names[1]: 40 + noise[:, 1]}
    )
    model, found = pc.PermutationClustering().fit(table), command("cluster", stored(table, tmp_path))
    assert (model.labels_.tolist(), model.n_clusters_) == (found["labels"], 3)
    assert model.result_.metric == found["metric"] == "haversine"
    assert model.result_.notes[0] == found["notes"][0]
    np.testing.assert_allclose(model.cluster_centers_[:, 1], 40, atol=1)
    np.testing.assert_array_equal(model.predict(table.to_numpy()), model.labels_)
    assert model.predict([[np.nan, 40]]).tolist() == [-1]
    named = pc.Problem(table, metric="haversine")
    assert named.score(GROUPS) == pc.Problem(table.to_numpy()[:, ::-1], metric="haversine").score(GROUPS)


@pytest.mark.parametrize(
    ("cells", "levels", "is_noted"),
    [
        ("EU NA APAC", ["APAC", "EU", "NA"], False),
        ("red NA blue", ["blue", "red"], True),
        ("YES NA NO", ["NO", "YES"], True),
    ],
)
def test_na_is_a_level_only_among_codes_like_it(tmp_path, cells, levels, is_noted):
    table = pd.DataFrame({"x": [1.5, 2, 4], "region": cells.split()})
    options = ReadOptions(columns=["x,region"])
    found = read_table(stored(table, tmp_path, "table.csv"), options)
    assert found.categories == {"region": levels}
    assert found.notes == ["Took 'NA' in column 'region' as missing."] * is_noted
    assert np.isnan(read_table(stored(table[1:2], tmp_path, "new.csv"), like=found).points).any() == is_noted
    assert "NA" in read_table(stored(table, tmp_path), options).categories["region"]


def test_numbers_may_be_categories(frame, tmp_path):
    frame["rooms"] = np.array(["1", "2", "3+"])[GROUPS]
    frame["code"] = pd.Categorical(np.array([1, 2, 90])[GROUPS])
    expected = {"rooms": ["1", "2", "3+"], "code": ["1", "2", "90"]}
    assert read_table(stored(frame, tmp_path)).left_out == {"rooms": "text", "code": "a category"}
    assert read_table(stored(frame, tmp_path), ReadOptions(columns=["rooms,code"])).categories == expected
    text = stored(frame, tmp_path, "table.csv")
    with pytest.raises(ValueError, match="line 4, column 'rooms'.*--categories"):
        read_table(text, ReadOptions(columns=["rooms"]))
    found = command("cluster", text, "--categories", "rooms,code")
    assert (found["columns"], found["labels"]) == (
        list(frame),
        pc.PermutationClustering().fit(frame).labels_.tolist(),
    )


@pytest.mark.parametrize(
    ("fitted", "later"),
    [
        ([10, 20], [10.0, 20.0]),
        ([10, 20], ["10.0", "20.0"]),
        ([False, True], ["false", "TRUE"]),
        ([False, True], [0, 1]),
    ],
)
def test_levels_are_matched_by_value(tmp_path, fitted, later):
    model = pc.PermutationClustering(2).fit(pd.DataFrame({"kind": pd.Categorical(fitted * 10)}))
    new = pd.DataFrame({"kind": later})
    assert model.predict(new).tolist() == model.labels_[:2].tolist() != model.labels_[1:3].tolist()
    model.save(tmp_path / "model")
    found = command("assign", tmp_path / "model", stored(new, tmp_path, "new.csv"))
    assert (found["labels"], [note for note in found["notes"] if "levels" in note]) == (
        model.labels_[:2].tolist(),
        [],
    )


def test_an_ordered_category_is_its_positions(frame, tmp_path):
    table = frame.assign(
        size=pd.Categorical.from_codes(2 * GROUPS, ["s", "m", "l", "xl", "xxl"], ordered=True)
    )
    model, expected = (
        pc.PermutationClustering().fit(table),
        pc.PermutationClustering().fit(frame.assign(size=2 * GROUPS)),
    )
    np.testing.assert_array_equal(model.cluster_centers_, expected.cluster_centers_)
    assert read_table(stored(table, tmp_path), ReadOptions(columns=["size"])).points[:3, 0].tolist() == [
        0,
        2,
        4,
    ]
    model.save(tmp_path / "model")
    assert (
        command("assign", tmp_path / "model", stored(table, tmp_path, "new.csv"))["labels"]
        == model.labels_.tolist()
    )
    with pytest.raises(ValueError, match="'huge', which has no place.*column 'size'"):
        model.predict(frame.assign(size="huge"))
    cut = pc.PermutationClustering(2).fit(pd.DataFrame({"band": pd.cut(np.repeat([1, 2, 9, 10], 5), 10)}))
    assert sorted(cut.cluster_centers_[:, 0]) == [0.5, 8.5]


@pytest.mark.parametrize("library", ["pandas", "polars", "pyarrow"])
def test_vectors_are_the_columns(frame, tmp_path, library):
    module = pytest.importorskip(library)
    make = module.table if library == "pyarrow" else module.DataFrame
    vectors = frame.to_numpy().tolist()
    model = pc.PermutationClustering().fit(make({"embedding": vectors}))
    np.testing.assert_array_equal(
        model.cluster_centers_, pc.PermutationClustering().fit(frame).cluster_centers_
    )
    np.testing.assert_array_equal(model.predict(make({"embedding": vectors})), model.labels_)
    path = stored(pd.DataFrame({"embedding": vectors, "tags": [list(range(g)) for g in GROUPS]}), tmp_path)
    found = command("cluster", path, "--save", tmp_path / "model", "--plot", tmp_path / "plot.png")
    assert (found["columns"], found["left_out"]) == (
        ["embedding[0]", "embedding[1]"],
        {"tags": "lists or records"},
    )
    assert command("assign", tmp_path / "model", path)["labels"] == found["labels"] == model.labels_.tolist()
    with pytest.raises(ValueError, match="row 60, column 'embedding': it is ragged"):
        model.fit(make({"embedding": [*vectors, [1.5]]}))
